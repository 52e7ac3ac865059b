//! The servers as one: their names, their tools, prompts and resources, and the way to each.

mod builder;
mod call;
mod catalog;
mod client_roots;
mod fleet;
mod hidden;
mod info;
mod items;
mod link_owners;
mod links;
mod listings;
mod member;
mod names;
mod recursion;
mod report;
mod requests;
mod resources;
mod rules;
mod subscribers;
pub(crate) mod typed;
mod view;
mod watches;

use std::{
    fmt,
    sync::{Arc, Mutex},
};

use futures_util::future::join_all;
use mcp_registry::Lock;
use mcp_toolconfig::Policy;
use mcp_toolkit_pipeline::Pipeline;
use rmcp::{
    RoleServer,
    model::{CallToolResult, Tool},
    service::RequestContext,
};
use serde_json::Value;
use tokio_util::sync::DropGuard;

pub use self::{
    builder::ToolboxBuilder,
    hidden::Hidden,
    report::{ServerReport, ToolReport},
    rules::Rules,
    subscribers::ToolChanges,
};
pub(crate) use self::{
    builder::own_name,
    listings::Kind,
    member::Member,
    requests::{method_not_found, refuse_cursor},
    subscribers::{RESOURCE_UPDATED, Subscriber, Subscribers, TOOLS_CHANGED},
    watches::Watch,
};
use self::{
    fleet::{Fleet, WarnOnce},
    view::View,
};
use super::{
    Error,
    bridge::Caller,
    upstream::{Failure, Status},
    wire::Object,
};
use crate::server::{Toolkit, convert::from_pipeline, origins};

/// The servers of a registry, running and callable as one.
///
/// Clones share the servers. Dropping the last one stops them in the background, and
/// [`shutdown`](Self::shutdown) waits for that.
///
/// ```no_run
/// use mcp_registry::{Entry, Registry};
/// use mcp_toolkit_rmcp::{client::Toolbox, server::Toolkit};
/// use serde_json::json;
///
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let registry = Registry::from(Entry::stdio("git", ["uvx", "mcp-server-git"])?);
/// let toolbox = Toolbox::builder(registry).toolkit(Toolkit::new().fields()).connect().await?;
/// let status = toolbox.call("git__git_status", json!({ "repo_path": "." })).await?;
/// println!("{:?}", status.content);
/// toolbox.shutdown().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Toolbox(Arc<Handle>);

struct Handle {
    fleet: Arc<Fleet>,
    /// Shared by all handles. The last to go stops the servers.
    stop: Arc<DropGuard>,
    is_derived: bool,
    /// What this handle adds to the rules.
    toolkit: Toolkit,
    view: Mutex<Option<Arc<View>>>,
    warned: WarnOnce,
}

impl Toolbox {
    fn start(mut builder: ToolboxBuilder) -> Result<Self, Error> {
        let toolkit = std::mem::take(&mut builder.toolkit);
        let fleet = Fleet::start(builder)?;
        Ok(Self(Arc::new(Handle {
            stop: Arc::new(fleet.stop.clone().drop_guard()),
            fleet,
            is_derived: false,
            toolkit,
            view: Mutex::default(),
            warned: WarnOnce::default(),
        })))
    }

    /// Waits until the first attempt to start each server has ended, either way.
    pub async fn settled(&self) {
        let snapshot = self.0.fleet.snapshot();
        join_all(snapshot.running.iter().map(|member| member.settled())).await;
    }

    /// Every entry of the registry, in order, started or not.
    pub fn servers(&self) -> Vec<ServerReport> {
        let snapshot = self.0.fleet.snapshot();
        snapshot
            .members
            .iter()
            .map(|member| ServerReport::new(member))
            .collect()
    }

    /// The tools to show a model: those that the rules allow, with the parameters that they add.
    pub fn tools(&self) -> Vec<Tool> {
        self.current_tools(None)
            .into_iter()
            .map(from_pipeline)
            .collect()
    }

    /// Tells when the [`tools`](Self::tools) may have changed from what they are now.
    pub fn tool_changes(&self) -> ToolChanges {
        ToolChanges {
            changes: self.subscribers().tool_changes.subscribe(),
            stop: self.0.fleet.stop.clone(),
        }
    }

    /// Calls a tool by its exposed name, under every rule. Dropping the future cancels the call.
    ///
    /// A tool's own failure, or a refused path, is a result with `is_error` set. A server that asks
    /// for elicitation or sampling during this call is refused; to answer it, serve the toolbox to
    /// an rmcp client. If the call changes the tools, [`tools`](Self::tools) has the new ones.
    ///
    /// # Errors
    ///
    /// If no such tool is shown, `arguments` is neither an object nor null, or the server fails or
    /// refuses the request.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<CallToolResult, Error> {
        let params = Object::default()
            .with("name", name)
            .with("arguments", &arguments);
        drop(arguments);
        let called = self.run_call(params, &Caller::HOST, None).await?;
        if let Some(member) = called.member.as_ref().filter(|member| member.is_stale()) {
            member.refresh().await;
        }
        typed::call_result(&called.result).map_err(|failure| called.blame(failure))
    }

    /// Every tool that the servers last listed, whatever hides it and whatever a policy says.
    pub fn inventory(&self) -> Vec<ToolReport> {
        let mut reports = Vec::new();
        for member in &self.0.fleet.snapshot().running {
            reports.extend(
                member
                    .catalog()
                    .tools
                    .iter()
                    .map(|listed| ToolReport::new(member.id(), listed)),
            );
        }
        reports
    }

    /// The rules in the servers' own entries that match none of their tools. Each is logged too.
    pub fn unmatched_entry_rules(&self) -> Vec<mcp_toolconfig::Unmatched> {
        let running = &self.0.fleet.snapshot().running;
        let rules = running
            .iter()
            .map(|member| member.catalog().unmatched_rules.clone());
        rules.flatten().collect()
    }

    /// A line for each rule, guard or setting that matches none of the tools, as a misspelt name does.
    ///
    /// They are also logged as `tracing` warnings, once every server has started or failed.
    pub fn warnings(&self) -> Vec<String> {
        self.pipeline().warnings(&self.all_definitions())
    }

    /// The rules that this handle applies now. It can [`explain`](Pipeline::explain) each tool.
    pub fn pipeline(&self) -> Pipeline {
        self.view().toolkit.pipeline().clone()
    }

    /// A handle on the same servers that shows and calls only the tools that the policy allows.
    /// Restrictions add up, so a restricted handle can be narrowed further but never widened.
    ///
    /// # Errors
    ///
    /// If a deny rule names a server that is not in the registry.
    pub fn restricted_to(&self, policy: &Policy) -> Result<Self, Error> {
        let own = self.0.toolkit.pipeline();
        let pipeline = Pipeline::new().policy(self.fit(policy)?).continuing(own);
        let restricted = self.with_toolkit(pipeline.into());
        restricted.warn_once(&restricted.view());
        Ok(restricted)
    }

    /// A handle on the same servers that applies this toolkit too, for example for one agent.
    #[must_use]
    pub fn with_toolkit(&self, toolkit: Toolkit) -> Self {
        Self(Arc::new(Handle {
            fleet: self.0.fleet.clone(),
            stop: self.0.stop.clone(),
            is_derived: true,
            toolkit: toolkit.and(&self.0.toolkit),
            view: Mutex::default(),
            warned: WarnOnce::default(),
        }))
    }

    /// Replaces the rules, for every handle, and announces that the lists have changed.
    ///
    /// A call in flight finishes under the old rules. A server that is now allowed is started, and
    /// one that no longer is stops after its calls.
    ///
    /// # Errors
    ///
    /// If a deny rule names a server that is not in the registry. The old rules then stay.
    pub fn set_rules(&self, rules: Rules) -> Result<(), Error> {
        let fleet = &self.0.fleet;
        fleet.apply(rules)?;
        fleet.announce_tools(false);
        for kind in [Kind::Prompts, Kind::Resources] {
            fleet.announce_if_listed(kind.notification());
        }
        Ok(())
    }

    /// The policy, checked against these servers and knowing them. Give this one to a [`Toolkit`].
    ///
    /// # Errors
    ///
    /// If a deny rule names a server that is not in the registry, and is not the whole name of
    /// a tool of a lone command that is ready.
    pub fn fit(&self, policy: &Policy) -> Result<Policy, mcp_toolconfig::Error> {
        let members = &self.0.fleet.snapshot().members;
        let policy = policy.for_servers(members.iter().map(|member| member.exposure.subject()))?;
        if let [member] = &members[..]
            && member.exposure.prefix().is_none()
            && member.status() == Status::Ready
        {
            policy.check_lone(self.all_definitions().iter().map(|tool| tool.subject()))?;
        }
        Ok(policy)
    }

    /// Records in `lock` the tools and instructions that each started server offers now. Other
    /// servers keep what they have.
    ///
    /// # Errors
    ///
    /// If a server that was started is not ready. The lock is then unchanged.
    pub fn pin(&self, lock: &mut Lock) -> Result<(), Error> {
        let running = &self.0.fleet.snapshot().running;
        for member in running {
            let failure = match member.status() {
                Status::Ready => continue,
                Status::Failed(failure) => failure,
                _ => Failure::launch("it is not running yet, or any more"),
            };
            return Err(failure.of(member.id()));
        }
        for member in running {
            lock.pin(
                member.id(),
                member.catalog().tools.iter().map(|listed| &listed.digest),
            );
            let info = member.info();
            lock.pin_instructions(
                member.id(),
                info.as_ref().and_then(|info| info.instructions.as_deref()),
            );
        }
        Ok(())
    }

    /// Stops every server and waits until its processes are gone. Calls in flight fail.
    ///
    /// On a handle from [`restricted_to`](Self::restricted_to) or [`with_toolkit`](Self::with_toolkit)
    /// this does nothing while any other handle exists, so one agent cannot stop another's servers.
    pub async fn shutdown(&self) {
        if !self.0.is_derived || Arc::strong_count(&self.0.stop) == 1 {
            self.0.fleet.stop.cancel();
            self.0.fleet.supervisors.wait().await;
        }
    }

    /// A handle for one rmcp request, which leaves out the servers that its policies do.
    pub(super) fn for_request(&self, request: &RequestContext<RoleServer>) -> Self {
        let view = self.view();
        let policies =
            origins::policies(request).chain(view.toolkit.chosen_policies(Some(request)));
        let policies = Vec::from_iter(policies);
        if policies.is_empty() {
            return self.clone();
        }
        let pipeline = policies.into_iter().fold(Pipeline::new(), Pipeline::policy);
        self.with_toolkit(pipeline.continuing(self.0.toolkit.pipeline()).into())
    }

    pub(crate) async fn stopped(&self) {
        self.0.fleet.stop.cancelled().await;
    }

    pub(super) fn subscribers(&self) -> &Subscribers {
        &self.0.fleet.subscribers
    }

    /// The policies that this handle adds to the rules.
    pub(super) fn own_policies(&self) -> &[Policy] {
        self.0.toolkit.pipeline().policies()
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("servers", &self.servers())
            .finish_non_exhaustive()
    }
}
