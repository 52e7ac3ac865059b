//! What all handles on a toolbox share: its servers, and the rules that are in force.

mod reporter;

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, Once},
    time::Duration,
};

use futures_util::future::join_all;
use mcp_registry::Entry;
use mcp_roots::Root;
use rmcp::model::{InitializeRequestParams, ProtocolVersion};
use serde_json::json;
use tokio::{sync::watch, time::Instant};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::reporter::Reporter;
use super::{
    Member, Rules, ToolboxBuilder,
    builder::{StatusCallback, own_name},
    catalog::Exposure,
    link_owners::LinkOwners,
    names::Namespace,
    recursion::{self, Lineage},
    subscribers::{Subscribers, TOOLS_CHANGED},
};
use crate::client::{
    Error,
    bridge::{Bridge, usable_capabilities},
    sync::locked,
    upstream::{Launch, Server, SignInSettings, Status, Timeouts, supervise},
    wire::Object,
};

const DEFAULT_STARTUP_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a slow server may hold up the others by default. Codex gives up on a server after 10 s.
const SLOW_START_WAIT: Duration = Duration::from_secs(8);
/// Beyond this, adding a wait to the clock could overflow.
const LONGEST_WAIT: Duration = Duration::from_secs(u32::MAX as u64);

/// The rules at one moment, and the servers that run under them.
#[derive(Default)]
pub(super) struct Snapshot {
    pub rules: Rules,
    /// Every entry of the registry.
    pub members: Vec<Arc<Member>>,
    pub running: Vec<Arc<Member>>,
    /// Until when a list waits for servers that are starting.
    pub list_deadline: Option<Instant>,
    pub warned: WarnOnce,
}

/// Lets rules that match nothing be logged once.
pub(super) struct WarnOnce(pub Once);

impl Default for WarnOnce {
    fn default() -> Self {
        Self(Once::new())
    }
}

pub(super) struct Fleet {
    pub subscribers: Subscribers,
    pub link_owners: LinkOwners,
    pub on_status: Option<StatusCallback>,
    pub stop: CancellationToken,
    pub supervisors: TaskTracker,
    snapshot: Mutex<Arc<Snapshot>>,
    entries: Vec<(Entry, Arc<Exposure>)>,
    lineage: Lineage,
    config_file: Option<PathBuf>,
    sign_in: SignInSettings,
    timeouts: Timeouts,
    slow_start_wait: Duration,
    /// How the toolbox introduces itself to its servers.
    client: InitializeRequestParams,
    sent_roots: Option<Arc<[Root]>>,
    paused: Option<watch::Receiver<bool>>,
    runtime: Option<tokio::runtime::Handle>,
}

fn default_client() -> InitializeRequestParams {
    let capabilities = json!({ "elicitation": { "form": {}, "url": {} }, "sampling": {}, "roots": { "listChanged": true } });
    let capabilities = serde_json::from_value(capabilities).expect("these are client capabilities");
    InitializeRequestParams::new(capabilities, own_name())
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
}

impl Fleet {
    pub fn start(builder: ToolboxBuilder) -> Result<Arc<Self>, Error> {
        let ids: Vec<_> = builder.registry.ids().collect();
        let namespaces = Namespace::for_servers(&ids, builder.name_limit);
        let entries = builder
            .registry
            .into_iter()
            .zip(namespaces)
            .map(|(entry, namespace)| {
                let exposure = Exposure::new(&entry, (!builder.is_lone).then_some(namespace));
                (entry, Arc::new(exposure))
            });
        let mut client = builder.client.unwrap_or_else(default_client);
        let is_gateway = builder.paused.is_some();
        let subscribers = Subscribers::new(is_gateway && client.protocol_version.has_initialize());
        if builder.rules.lock.is_some() {
            client.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        }
        let fleet = Arc::new(Self {
            subscribers,
            link_owners: LinkOwners::default(),
            on_status: builder.on_status,
            stop: CancellationToken::new(),
            supervisors: TaskTracker::new(),
            snapshot: Mutex::default(),
            entries: entries.collect(),
            lineage: Lineage::new(builder.config_file.as_deref()),
            config_file: builder.config_file,
            sign_in: builder.sign_in,
            timeouts: Timeouts {
                startup: builder.startup_timeout.unwrap_or(DEFAULT_STARTUP_TIMEOUT),
                call: builder.call_timeout,
            },
            slow_start_wait: builder
                .startup_timeout
                .unwrap_or(SLOW_START_WAIT)
                .min(LONGEST_WAIT),
            client,
            sent_roots: builder.sent_roots.map(Into::into),
            paused: builder.paused,
            runtime: tokio::runtime::Handle::try_current().ok(),
        });
        fleet.supervisors.close();
        fleet.apply(builder.rules)?;
        Ok(fleet)
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        locked(&self.snapshot).clone()
    }

    /// Puts rules in force, starts the servers that they newly allow, and retires the others.
    pub fn apply(self: &Arc<Self>, rules: Rules) -> Result<(), Error> {
        let subjects = || self.entries.iter().map(|(_, exposure)| exposure.subject());
        for policy in rules.toolkit.pipeline().policies() {
            policy.for_servers(subjects())?;
        }
        let policy = rules
            .servers
            .as_ref()
            .map(|policy| policy.for_servers(subjects()))
            .transpose()?;
        let mut current = locked(&self.snapshot);
        let (mut members, mut fresh, mut retired) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (entry, exposure)) in self.entries.iter().enumerate() {
            let off = match policy
                .as_ref()
                .map(|policy| policy.decide_server(exposure.subject()))
            {
                _ if !entry.is_enabled() => Some(Status::Disabled),
                Some(decision) if !decision.is_allowed() => Some(Status::Excluded {
                    reason: decision.to_string(),
                }),
                _ => self.lineage.repeats(entry).then_some(Status::Recursive),
            };
            let member = match current.members.get(index) {
                Some(old) if old.off == off => old.clone(),
                old => {
                    retired.extend(old.filter(|old| old.off.is_none()).cloned());
                    let member = self.new_member(entry, exposure, off);
                    fresh.extend(member.off.is_none().then(|| member.clone()));
                    member
                }
            };
            if member.off.is_none() {
                member.set_rules(rules.of_server(entry.id()));
            }
            members.push(member);
        }
        let running: Vec<_> = members
            .iter()
            .filter(|member| member.off.is_none())
            .cloned()
            .collect();
        for member in fresh {
            self.launch(member, running.len() == 1);
        }
        for member in retired {
            self.spawn(async move {
                member.requests.close();
                member
                    .stop
                    .run_until_cancelled(member.requests.wait())
                    .await;
                member.stop.cancel();
            });
        }
        let list_deadline = current
            .list_deadline
            .or_else(|| Some(Instant::now() + self.slow_start_wait));
        *current = Arc::new(Snapshot {
            rules,
            members,
            running,
            list_deadline,
            warned: WarnOnce::default(),
        });
        Ok(())
    }

    /// Works from any thread, since rules may be replaced outside the runtime.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let runtime = self
            .runtime
            .clone()
            .unwrap_or_else(tokio::runtime::Handle::current);
        self.supervisors.spawn_on(work, &runtime);
    }

    pub fn announce_tools(&self, is_first_list: bool) {
        self.subscribers.tool_changes.send_replace(());
        if is_first_list {
            self.announce_if_listed(TOOLS_CHANGED);
        } else {
            self.announce(TOOLS_CHANGED);
        }
    }

    /// That a server has started is no news to clients that have not read the list yet.
    pub fn announce_if_listed(&self, notification: &'static str) {
        if self.subscribers.was_listed(notification) {
            self.announce(notification);
        }
    }

    fn announce(&self, notification: &'static str) {
        let (subscribers, stop) = (self.subscribers.all(), self.stop.clone());
        self.spawn(async move {
            let params = Object::default();
            let deliveries = subscribers
                .iter()
                .map(|subscriber| subscriber.deliver(None, notification, &params));
            stop.run_until_cancelled(join_all(deliveries)).await;
        });
    }

    fn new_member(
        &self,
        entry: &Entry,
        exposure: &Arc<Exposure>,
        off: Option<Status>,
    ) -> Arc<Member> {
        Arc::new(Member {
            server: Arc::new(Server::new(entry.clone(), self.timeouts, off.clone())),
            exposure: exposure.clone(),
            bridge: Arc::new(Bridge::new(self.paused.is_some())),
            listings: Default::default(),
            watch_counts: Default::default(),
            off,
            requests: TaskTracker::new(),
            stop: self.stop.child_token(),
            sent_roots: self.sent_roots.clone(),
            was_missed: false.into(),
            exposed: Mutex::default(),
        })
    }

    fn launch(self: &Arc<Self>, member: Arc<Member>, is_only_server: bool) {
        let mut client = self.client.clone();
        let capabilities = Object::of(&client.capabilities);
        let capabilities =
            usable_capabilities(capabilities, self.sent_roots.is_some(), is_only_server);
        client.capabilities = capabilities.decode().unwrap_or_default();
        let launch = Launch {
            client,
            variable: (recursion::VARIABLE, self.lineage.for_children()),
            stop: member.stop.clone(),
            authorizer: self
                .sign_in
                .authorizer(&member.entry, self.config_file.as_deref()),
            paused: self
                .paused
                .clone()
                .unwrap_or_else(|| watch::channel(false).1),
        };
        let server = member.server.clone();
        self.spawn(supervise(
            server,
            launch,
            Arc::new(Reporter::new(self.clone(), member)),
        ));
    }
}
