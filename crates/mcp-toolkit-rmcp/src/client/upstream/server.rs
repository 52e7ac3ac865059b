//! One server as its callers see it. Its supervisor is the only writer of its state.

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use mcp_registry::Entry;
use rmcp::model::InitializeResult;
use tokio::{
    sync::{Notify, watch},
    time::{Instant, timeout_at},
};

use super::{Failure, Session, Status, text::Redactor};
use crate::client::{sync::locked, wire::Json};

/// How long a listing waits for a fresh answer before it uses the one it has.
const REFRESH_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a list is taken for current, if no call has been made since.
const LIST_MAX_AGE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(crate) struct Timeouts {
    pub startup: Duration,
    pub call: Duration,
}

#[derive(Clone)]
pub(super) enum Phase {
    Starting,
    Ready(Arc<Session>),
    Failed {
        failure: Failure,
        retry_at: Instant,
    },
    /// Never started, or stopped for good.
    Off(Status),
}

pub(super) struct State {
    pub phase: Phase,
    /// How many times it has been started.
    pub starts: u64,
    /// The last tools it listed. They outlast a crash, so that a call can bring it back.
    pub tools: Arc<[Json]>,
    pub info: Option<Arc<InitializeResult>>,
    /// How many of the session's announcements of changed tools `tools` reflects.
    pub changes_seen: u64,
    pub listed_at: Instant,
    pub listing_since: Option<Instant>,
}

impl State {
    fn is_stale(&self) -> bool {
        matches!(&self.phase, Phase::Ready(session) if *session.connection.tool_changes.borrow() > self.changes_seen)
    }
}

/// What clients have asked of a server, and each new session is asked again.
#[derive(Clone, Default)]
pub(crate) struct ClientSettings {
    pub log_level: Option<String>,
    /// The URIs of the resources that are subscribed to.
    pub watched: HashSet<String>,
}

pub(crate) struct Server {
    pub entry: Entry,
    pub timeouts: Timeouts,
    client_settings: Mutex<ClientSettings>,
    pub(super) redactor: Redactor,
    pub(super) state: watch::Sender<State>,
    /// Asks the supervisor to restart the server if it is down.
    pub(super) wanted: Notify,
    pub(super) relist: Notify,
    pub(super) called_since_listing: AtomicBool,
    /// Whether it has answered a caller since it was last started.
    pub(super) has_served: AtomicBool,
}

impl Server {
    pub fn new(entry: Entry, defaults: Timeouts, off: Option<Status>) -> Self {
        // Beyond this, adding a time-out to the clock could overflow.
        let bounded = |timeout: Duration| timeout.min(Duration::from_secs(u32::MAX.into()));
        Self {
            timeouts: Timeouts {
                startup: bounded(entry.startup_timeout().unwrap_or(defaults.startup)),
                call: bounded(entry.call_timeout().unwrap_or(defaults.call)),
            },
            redactor: Redactor::new(&entry),
            state: watch::Sender::new(State {
                phase: off.map_or(Phase::Starting, Phase::Off),
                starts: 0,
                tools: Arc::default(),
                info: None,
                changes_seen: 0,
                listed_at: Instant::now(),
                listing_since: None,
            }),
            wanted: Notify::new(),
            relist: Notify::new(),
            called_since_listing: AtomicBool::new(false),
            has_served: AtomicBool::new(false),
            entry,
            client_settings: Mutex::default(),
        }
    }

    /// The text without the entry's own values, where a server has repeated them.
    pub fn redact(&self, text: &str) -> String {
        self.redactor.redact(text)
    }

    pub fn id(&self) -> &str {
        self.entry.id()
    }

    /// The definitions that it last listed. The `Arc` stays the same until they change.
    pub fn tools(&self) -> Arc<[Json]> {
        self.state.borrow().tools.clone()
    }

    pub fn client_settings(&self) -> MutexGuard<'_, ClientSettings> {
        locked(&self.client_settings)
    }

    pub fn info(&self) -> Option<Arc<InitializeResult>> {
        self.state.borrow().info.clone()
    }

    /// Whether it has announced a change since its tools were listed.
    pub fn is_stale(&self) -> bool {
        self.state.borrow().is_stale()
    }

    /// Has its tools listed again before the next call, as if it had announced a change.
    pub fn mark_stale(&self) {
        if let Some(session) = self.session() {
            session
                .connection
                .tool_changes
                .send_modify(|count| *count += 1);
        }
    }

    /// Records a new list. Returns whether the tools have changed.
    pub(super) fn publish(&self, tools: Vec<Json>, also: impl FnOnce(&mut State)) -> bool {
        let differs = *self.tools() != *tools;
        self.state.send_modify(|state| {
            if differs {
                state.tools = tools.into();
            }
            state.listed_at = state.listing_since.take().unwrap_or_else(Instant::now);
            also(state);
        });
        differs
    }

    /// The session, if the server is running now.
    pub fn session(&self) -> Option<Arc<Session>> {
        match &self.state.borrow().phase {
            Phase::Ready(session) => Some(session.clone()),
            _ => None,
        }
    }

    pub fn status(&self) -> Status {
        match &self.state.borrow().phase {
            Phase::Starting => Status::Starting,
            Phase::Ready(_) => Status::Ready,
            Phase::Failed { failure, .. } => Status::Failed(failure.clone()),
            Phase::Off(status) => status.clone(),
        }
    }

    /// Its failure, if that is for want of a sign-in.
    pub fn missing_sign_in(&self) -> Option<Failure> {
        match &self.state.borrow().phase {
            Phase::Failed { failure, .. } if matches!(failure, Failure::SignIn { .. }) => {
                Some(failure.clone())
            }
            _ => None,
        }
    }

    pub fn note_served(&self) {
        self.has_served.store(true, Ordering::Relaxed);
        self.called_since_listing.store(true, Ordering::Relaxed);
    }

    /// Waits until the first attempt to start it has ended, either way.
    pub async fn settled(&self) {
        let _ = self
            .state
            .subscribe()
            .wait_for(|state| state.starts > 1 || !matches!(state.phase, Phase::Starting))
            .await;
    }

    /// A live session whose tools are known, restarting the server if need be.
    pub async fn ready(&self) -> Result<Arc<Session>, Failure> {
        let mut states = self.state.subscribe();
        // What was true on arrival, so that a restless server cannot keep a caller waiting.
        let (mut awaited_start, mut awaited_change) = (None, None);
        loop {
            {
                let state = states.borrow_and_update();
                match &state.phase {
                    Phase::Ready(session) if !session.connection.is_closed() => {
                        let announced = (state.starts, *session.connection.tool_changes.borrow());
                        if (state.starts, state.changes_seen)
                            >= *awaited_change.get_or_insert(announced)
                        {
                            return Ok(session.clone());
                        }
                        if state.listing_since.is_none() {
                            self.relist.notify_one();
                        }
                    }
                    Phase::Ready(_) => {}
                    Phase::Starting => awaited_start = awaited_start.or(Some(state.starts)),
                    Phase::Failed { failure, .. }
                        if awaited_start.is_some_and(|start| state.starts >= start) =>
                    {
                        return Err(failure.clone());
                    }
                    Phase::Failed { failure, retry_at } => {
                        let wait = retry_at.saturating_duration_since(Instant::now());
                        if !wait.is_zero() {
                            return Err(Failure::BackingOff {
                                last: Box::new(failure.clone()),
                                wait,
                            });
                        }
                        awaited_start = Some(state.starts + 1);
                        self.wanted.notify_one();
                    }
                    Phase::Off(_) => return Err(Failure::Stopped),
                }
            }
            let _ = states.changed().await;
        }
    }

    /// Brings the tools up to date, as far as that can be done in a moment.
    pub async fn refresh(&self) {
        let mut states = self.state.subscribe();
        let now = Instant::now();
        let deadline = {
            let state = states.borrow();
            let is_fresh = now < state.listed_at + LIST_MAX_AGE
                && !self.called_since_listing.load(Ordering::Relaxed);
            match &state.phase {
                Phase::Ready(_) if state.is_stale() || !is_fresh => self.relist.notify_one(),
                // With no tool to call, being listed is the only use that can bring it back.
                Phase::Failed { retry_at, .. } if state.tools.is_empty() && now >= *retry_at => {
                    return self.wanted.notify_one();
                }
                _ => return,
            }
            state.listing_since.unwrap_or(now) + REFRESH_TIMEOUT
        };
        let is_done =
            |state: &State| state.listed_at >= now || !matches!(state.phase, Phase::Ready(_));
        let _ = timeout_at(deadline, states.wait_for(is_done)).await;
    }
}
