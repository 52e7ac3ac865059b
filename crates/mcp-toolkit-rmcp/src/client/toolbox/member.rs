//! One server of a toolbox, with what it offers as that is exposed.

use std::{
    collections::HashMap,
    ops::Deref,
    sync::{Arc, Mutex, atomic::AtomicBool},
};

use mcp_registry::{ToolStatus, Transport};
use mcp_roots::Root;
use mcp_toolconfig::Policy;
use tokio::time::timeout;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    catalog::{Catalog, Exposure},
    listings::Listings,
    rules::ServerRules,
};
use crate::client::{
    bridge::{Bridge, Caller, RootRules, Route},
    sync::locked,
    upstream::{Failure, Server, Session, Status},
    wire::Json,
};

pub(crate) struct Member {
    pub(super) server: Arc<Server>,
    pub(super) exposure: Arc<Exposure>,
    pub(super) bridge: Arc<Bridge>,
    pub(super) listings: Listings,
    /// How many subscriptions there are to each of its URIs.
    pub(super) watch_counts: Mutex<HashMap<String, usize>>,
    /// Why it was never started.
    pub(super) off: Option<Status>,
    /// The requests in flight. A server that new rules leave out is stopped after them.
    pub(super) requests: TaskTracker,
    pub(super) stop: CancellationToken,
    pub(super) sent_roots: Option<Arc<[Root]>>,
    /// Whether people have been told that a list lacked its tools.
    pub(super) was_missed: AtomicBool,
    pub(super) exposed: Mutex<Exposed>,
}

#[derive(Default)]
pub(super) struct Exposed {
    rules: ServerRules,
    catalog: Arc<Catalog>,
    /// The definitions that the catalog was made from, if it was made under these rules.
    made_from: Option<Arc<[Json]>>,
}

impl Member {
    pub(super) fn set_rules(&self, rules: ServerRules) {
        let folders = |rules: &ServerRules| rules.roots.as_ref().map(|roots| roots.to_roots());
        let mut exposed = locked(&self.exposed);
        let has_other_roots = folders(&exposed.rules) != folders(&rules);
        (exposed.rules, exposed.made_from) = (rules, None);
        drop(exposed);
        if has_other_roots {
            self.renew_roots();
        }
    }

    pub(super) fn catalog(&self) -> Arc<Catalog> {
        let exposed = &mut *locked(&self.exposed);
        let listed = self.server.tools();
        if !exposed
            .made_from
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(known, &listed))
        {
            let mirrors_arguments = matches!(self.entry.transport(), Transport::Http(_))
                && self
                    .info()
                    .is_some_and(|info| !info.protocol_version.has_initialize());
            exposed.catalog = Arc::new(self.exposure.catalog(
                &listed,
                &exposed.rules,
                mirrors_arguments,
                &exposed.catalog,
            ));
            exposed.made_from = Some(listed);
        }
        exposed.catalog.clone()
    }

    /// Its instructions, unless they differ from the lock's.
    pub(super) fn instructions(&self) -> Option<String> {
        let text = self.info()?.instructions.clone()?;
        let lock = locked(&self.exposed).rules.lock.clone();
        let is_approved =
            lock.is_none_or(|lock| lock.check_instructions(self.id(), &text) == ToolStatus::Pinned);
        is_approved.then_some(text)
    }

    /// Whether callers under these policies get its prompts, resources, instructions and logs.
    pub fn is_allowed_by(&self, policies: &[Policy]) -> bool {
        let server = self.exposure.subject();
        // Under `allow = ["a__*"]` nobody expects anything of server `b`.
        let allows = |policy: &Policy| match server.prefix() {
            Some(_) => policy.could_allow_tools_of(server),
            None => policy.allows_server(server),
        };
        policies.iter().all(allows)
    }

    pub(super) fn roots(&self) -> RootRules {
        RootRules {
            sent: self.sent_roots.clone(),
            guard: locked(&self.exposed).rules.roots.clone(),
        }
    }

    /// Makes a legacy server ask for the client's roots again.
    pub(super) fn renew_roots(&self) {
        if self.sent_roots.is_none() {
            self.bridge.early_roots.renew(self.session().as_deref());
        }
    }

    /// A live session. Starting the server has its own time-out, so it is not taken from the call's.
    pub(super) async fn live_session(&self) -> Result<Arc<Session>, Failure> {
        let after = self.timeouts.call;
        let ready = timeout(self.timeouts.startup + after, self.ready()).await;
        ready.unwrap_or(Err(Failure::Timeout { after }))
    }

    pub(super) fn route<'a>(&'a self, caller: &'a Caller, passes_tasks: bool) -> Route<'a> {
        Route {
            server: &self.server,
            bridge: &self.bridge,
            caller,
            roots: self.roots(),
            passes_tasks,
            runs_task: false,
        }
    }
}

impl Deref for Member {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}
