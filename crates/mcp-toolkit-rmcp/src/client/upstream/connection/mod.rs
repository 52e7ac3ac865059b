//! A JSON-RPC peer: pairs replies with requests, and routes everything else that a server sends.

mod budget;
mod handles;
mod ids;
mod outbox;
mod routing;
mod unclaimed;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};

use rmcp::model::ProtocolVersion;
use tokio::sync::{Notify, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use budget::{Budget, Charge};
pub(crate) use handles::{Events, Pending, Question};
use ids::canonical;
pub(super) use ids::request_number;
pub(super) use outbox::{Outbox, Outgoing};
use outbox::{Queue, Ticket};
use unclaimed::Unclaimed;

use crate::client::{
    Failure,
    sync::locked,
    wire::{Json, MAX_MESSAGE, Message, Object},
};

/// The bytes of events that may wait for a slow client. Past it, the server is no longer read.
const EVENT_BACKLOG: usize = 1 << 20;
/// The bytes of requests that may wait for a server to read them. Past it, new ones fail.
const REQUEST_BACKLOG: usize = 2 * MAX_MESSAGE;

pub(crate) enum Event {
    Reply(Result<Object, Failure>),
    Notification { method: String, params: Object },
    Question(Question),
}

/// An event in a queue. It counts against the backlog unless its call is parked.
type Queued = (Event, Option<Charge>);

/// Whom a request was made for. What a server says during one caller's request is never shown to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    /// The toolbox itself, which takes no events.
    Toolbox,
    /// A subscription of the toolbox's, which takes only its acknowledgement.
    Subscription,
    Caller(usize),
    /// A caller that cannot be recognised from one request to the next.
    Anonymous,
}

struct Call {
    owner: Owner,
    /// Whether the protocol lets it be cancelled.
    is_cancellable: bool,
    ticket: Ticket,
    /// Whether nobody is reading its events for now.
    is_parked: bool,
    /// Whether it has a question already. A modern caller takes one at a time, and may never come back.
    is_asked: bool,
    progress_token: Option<Json>,
    events: Option<mpsc::UnboundedSender<Queued>>,
    reply: oneshot::Sender<Result<Object, Failure>>,
}

#[derive(Default)]
struct Table {
    last_id: u64,
    calls: HashMap<u64, Call>,
    progress_tokens: HashMap<Json, u64>,
    questions: HashMap<Json, CancellationToken>,
    unsent: Queue,
    unclaimed: Unclaimed,
    tool_call_refusal: Option<Failure>,
    failure: Option<Failure>,
}

impl Table {
    fn remove(&mut self, id: u64) -> Option<Call> {
        let call = self.calls.remove(&id)?;
        if let Some(token) = &call.progress_token {
            self.progress_tokens.remove(token);
        }
        Some(call)
    }

    /// A call to report an event to when the transport does not say which it belongs to.
    /// `Err` if calls of several callers are in flight.
    fn likely_call(&self) -> Result<Option<u64>, ()> {
        let mut calls = self
            .calls
            .iter()
            .filter(|(_, call)| !matches!(call.owner, Owner::Toolbox | Owner::Subscription));
        let Some((&id, first)) = calls.next() else {
            return Ok(None);
        };
        let best = calls.try_fold((!first.is_asked, id), |best, (&id, call)| {
            let same = call.owner == first.owner && call.owner != Owner::Anonymous;
            same.then_some(best.max((!call.is_asked, id))).ok_or(())
        });
        best.map(|(_, id)| Some(id))
    }
}

pub(super) struct Connection {
    table: Mutex<Table>,
    outbox_changed: Notify,
    unrouted: mpsc::UnboundedSender<Queued>,
    untaken_events: Arc<Budget>,
    unsent_requests: Arc<Budget>,
    unsent_answers: Arc<Budget>,
    open_questions: Arc<Budget>,
    /// Set while the client is behind with its reading. The server is then not read either.
    paused: watch::Receiver<bool>,
    /// Fires when what is left of the server's output must be read, whatever waits.
    draining: CancellationToken,
    /// Held, shared, while a large message is parsed on another thread.
    parsing: tokio::sync::RwLock<()>,
    closed: CancellationToken,
    /// Set by the handshake.
    pub version: OnceLock<ProtocolVersion>,
    /// Announcements of changed tools, counted as they are read so that no later call overtakes one.
    pub tool_changes: watch::Sender<u64>,
}

impl Connection {
    /// Also returns what the transport is to send, and the events that belong to no request.
    pub fn new(paused: watch::Receiver<bool>) -> (Arc<Self>, Outbox, Events) {
        let (unrouted, events) = mpsc::unbounded_channel();
        let connection = Arc::new(Self {
            table: Mutex::default(),
            outbox_changed: Notify::new(),
            unrouted,
            untaken_events: Budget::new(EVENT_BACKLOG),
            unsent_requests: Budget::new(REQUEST_BACKLOG),
            unsent_answers: Budget::new(MAX_MESSAGE),
            open_questions: Budget::new(MAX_MESSAGE),
            paused,
            draining: CancellationToken::new(),
            parsing: tokio::sync::RwLock::default(),
            closed: CancellationToken::new(),
            version: OnceLock::new(),
            tool_changes: watch::Sender::new(0),
        });
        (connection.clone(), Outbox(connection), Events(events))
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        locked(&self.table)
    }

    /// Queues a message that gets no reply.
    fn send(&self, message: Message, budget: &Arc<Budget>) {
        let table = &mut *self.table();
        if table.failure.is_none() {
            let (charge, headers) = (budget.charge(message.size()), Vec::new());
            table.unsent.push(Outgoing { message, headers }, charge);
            table.unclaimed.note_notification(table.last_id);
            self.outbox_changed.notify_one();
        }
    }

    /// A server that has long stopped reading misses notifications, but never a cancellation.
    pub fn notify(&self, method: &str, params: Object) {
        if !self.unsent_requests.is_spent() || method == "notifications/cancelled" {
            let method = method.to_owned();
            self.send(
                Message::Notification { method, params },
                &self.unsent_requests,
            );
        }
    }

    pub fn request(
        self: &Arc<Self>,
        method: &str,
        mut params: Object,
        headers: Vec<(String, String)>,
        owner: Owner,
    ) -> Pending {
        let (reply, replied) = oneshot::channel();
        let (events, received) = (owner != Owner::Toolbox)
            .then(mpsc::unbounded_channel)
            .unzip();
        let mut table = self.table();
        table.last_id += 1;
        let id = table.last_id;
        let refusal = table
            .tool_call_refusal
            .as_ref()
            .filter(|_| method == "tools/call");
        if let Some(failure) = table.failure.as_ref().or(refusal) {
            let _ = reply.send(Err(failure.clone()));
        } else if self.unsent_requests.is_spent() {
            let _ = reply.send(Err(Failure::NotReading));
        } else {
            let mut meta = params.meta();
            let mut progress_token = meta.get("progressToken").and_then(canonical);
            if let Some(token) = &mut progress_token {
                if table.progress_tokens.contains_key(token) {
                    *token = Json::of(&format!("mcp-toolkit-{id}"));
                    meta.set("progressToken", token.clone());
                    params.set_meta(&meta);
                }
                table.progress_tokens.insert(token.clone(), id);
            }
            let message = Message::Request {
                id: Json::of(&id),
                method: method.to_owned(),
                params,
            };
            let charge = self.unsent_requests.charge(message.size());
            let call = Call {
                owner,
                is_cancellable: !matches!(method, "initialize" | "server/discover" | "ping"),
                ticket: table.unsent.push(Outgoing { message, headers }, charge),
                is_parked: false,
                is_asked: false,
                progress_token,
                events,
                reply,
            };
            table.calls.insert(id, call);
            self.outbox_changed.notify_one();
        }
        Pending {
            id,
            connection: self.clone(),
            events: received.map(Events),
            kept_questions: Vec::new(),
            is_parked: false,
            reply: replied,
        }
    }

    /// Makes new tool calls fail without being sent, or lets them through again.
    pub fn refuse_tool_calls(&self, failure: Option<Failure>) {
        self.table().tool_call_refusal = failure;
    }

    pub fn is_pending(&self, id: u64) -> bool {
        self.table().calls.contains_key(&id)
    }

    pub fn finish(&self, id: u64, outcome: Result<Object, Failure>) {
        let mut table = self.table();
        table.unclaimed.note_reply(id);
        if let Some(call) = table.remove(id) {
            table.unsent.take_back(call.ticket);
            let _ = call.reply.send(outcome);
        }
    }

    /// Fails every request, now and later. The first cause given stands.
    pub fn close(&self, failure: Failure) {
        let mut table = self.table();
        let failure = table.failure.get_or_insert(failure).clone();
        self.closed.cancel();
        self.outbox_changed.notify_one();
        self.stop_holding_back();
        table.unsent.clear();
        let calls = std::mem::take(&mut table.calls);
        drop(table);
        for call in calls.into_values() {
            let _ = call.reply.send(Err(failure.clone()));
        }
    }

    /// Lets in whatever is left to read from a server that has ended, however slow its clients are.
    pub fn stop_holding_back(&self) {
        self.draining.cancel();
    }

    /// Whether the server's next message has to wait until earlier ones have been taken.
    fn is_holding_back(&self) -> bool {
        let is_paused = *self.paused.borrow() && self.paused.has_changed().is_ok();
        (is_paused || self.untaken_events.is_spent() || self.unsent_answers.is_spent())
            && !self.draining.is_cancelled()
    }

    async fn wait_for_room(&self) {
        while self.is_holding_back() {
            let room = async {
                self.untaken_events.room().await;
                self.unsent_answers.room().await;
                let _ = self.paused.clone().wait_for(|&paused| !paused).await;
            };
            self.draining.run_until_cancelled(room).await;
        }
    }

    /// Waits until the messages that have been received are routed.
    pub async fn caught_up(&self) {
        drop(self.parsing.write().await);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) -> Failure {
        self.closed.cancelled().await;
        self.table().failure.clone().unwrap_or(Failure::Stopped)
    }
}
