//! A JSON-RPC peer: pairs replies with requests, and routes everything else that a server sends.

mod handles;
mod routing;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use rmcp::model::ProtocolVersion;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(crate) use handles::{Pending, Question};
use routing::canonical;
pub(super) use routing::request_number;

use crate::client::{
    Failure,
    wire::{Json, Message, Object},
};

/// How many events may wait for a slow client before more are dropped.
const BACKLOG: usize = 16_384;

/// A message for the transport.
pub(super) struct Outgoing {
    pub message: Message,
    /// Arguments that HTTP repeats as headers.
    pub headers: Vec<(String, String)>,
}

impl From<Outgoing> for Vec<u8> {
    fn from(outgoing: Outgoing) -> Self {
        outgoing.message.to_line()
    }
}

pub(crate) enum Event {
    Reply(Result<Object, Failure>),
    Notification { method: String, params: Object },
    Question(Question),
}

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
    method: String,
    /// Whether it has a question already. A modern caller takes one at a time, and may never come back.
    is_asked: bool,
    progress_token: Option<Json>,
    events: Option<mpsc::Sender<Event>>,
    reply: oneshot::Sender<Result<Object, Failure>>,
}

#[derive(Default)]
struct Table {
    last_id: u64,
    calls: HashMap<u64, Call>,
    progress_tokens: HashMap<Json, u64>,
    questions: HashMap<Json, CancellationToken>,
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
    outbox: mpsc::UnboundedSender<Outgoing>,
    unrouted: mpsc::Sender<Event>,
    closed: CancellationToken,
    /// Set by the handshake.
    pub version: OnceLock<ProtocolVersion>,
    /// Announcements of changed tools, counted as they are read so that no later call overtakes one.
    pub tool_changes: watch::Sender<u64>,
}

impl Connection {
    /// Also returns what the transport is to send, and the events that belong to no request.
    pub fn new() -> (
        Arc<Self>,
        mpsc::UnboundedReceiver<Outgoing>,
        mpsc::Receiver<Event>,
    ) {
        let (outbox, outgoing) = mpsc::unbounded_channel();
        let (unrouted, events) = mpsc::channel(BACKLOG);
        let connection = Self {
            table: Mutex::default(),
            outbox,
            unrouted,
            closed: CancellationToken::new(),
            version: OnceLock::new(),
            tool_changes: watch::Sender::new(0),
        };
        (Arc::new(connection), outgoing, events)
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, message: Message, headers: Vec<(String, String)>) {
        // With the transport gone, `close` tells everyone who waits.
        let _ = self.outbox.send(Outgoing { message, headers });
    }

    pub fn notify(&self, method: &str, params: Object) {
        self.send(
            Message::Notification {
                method: method.to_owned(),
                params,
            },
            Vec::new(),
        );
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
            .then(|| mpsc::channel(BACKLOG))
            .unzip();
        let mut table = self.table();
        table.last_id += 1;
        let id = table.last_id;
        if let Some(failure) = &table.failure {
            let _ = reply.send(Err(failure.clone()));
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
            let method = method.to_owned();
            table.calls.insert(
                id,
                Call {
                    owner,
                    method: method.clone(),
                    is_asked: false,
                    progress_token,
                    events,
                    reply,
                },
            );
            self.send(
                Message::Request {
                    id: Json::of(&id),
                    method,
                    params,
                },
                headers,
            );
        }
        Pending {
            id,
            connection: self.clone(),
            events: received,
            reply: replied,
        }
    }

    pub fn is_pending(&self, id: u64) -> bool {
        self.table().calls.contains_key(&id)
    }

    pub fn finish(&self, id: u64, outcome: Result<Object, Failure>) {
        if let Some(call) = self.table().remove(id) {
            let _ = call.reply.send(outcome);
        }
    }

    /// Fails every request, now and later. The first cause given stands.
    pub fn close(&self, failure: Failure) {
        let mut table = self.table();
        let failure = table.failure.get_or_insert(failure).clone();
        self.closed.cancel();
        for (_, call) in table.calls.drain() {
            let _ = call.reply.send(Err(failure.clone()));
        }
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) -> Failure {
        self.closed.cancelled().await;
        self.table().failure.clone().unwrap_or(Failure::Stopped)
    }
}
