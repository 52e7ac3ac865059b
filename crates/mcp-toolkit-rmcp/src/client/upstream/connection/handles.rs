//! Requests in flight in either direction, which tidy up after themselves when dropped.

use std::sync::Arc;

use rmcp::ErrorData;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::{Call, Connection, Event, canonical};
use crate::client::{
    Failure,
    wire::{Json, Message, Object},
};

/// A request that has been sent. Dropping it early cancels it.
pub(crate) struct Pending {
    pub(super) id: u64,
    pub(super) connection: Arc<Connection>,
    pub(super) events: Option<mpsc::Receiver<Event>>,
    pub(super) reply: oneshot::Receiver<Result<Object, Failure>>,
}

impl Pending {
    /// What the server sent next. Nothing follows the reply. Safe to cancel.
    pub async fn next(&mut self) -> Event {
        // The events end when the reply arrives, since their sender goes with it.
        if let Some(events) = &mut self.events
            && let Some(event) = events.recv().await
        {
            return event;
        }
        Event::Reply(self.reply().await)
    }

    /// Makes the request a first choice again for the server's next question.
    pub fn note_answered(&self) {
        if let Some(call) = self.connection.table().calls.get_mut(&self.id) {
            call.is_asked = false;
        }
    }

    /// The reply. Safe to cancel.
    pub async fn reply(&mut self) -> Result<Object, Failure> {
        (&mut self.reply).await.unwrap_or(Err(Failure::Stopped))
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let call = self.connection.table().remove(self.id);
        let is_handshake = |call: &Call| {
            matches!(
                call.method.as_str(),
                "initialize" | "server/discover" | "ping"
            )
        };
        if call.is_some_and(|call| !is_handshake(&call)) {
            self.connection.notify(
                "notifications/cancelled",
                Object::default().with("requestId", &self.id),
            );
        }
    }
}

/// A request from a server. It is answered exactly once, with an error if it is dropped.
pub(crate) struct Question {
    pub method: String,
    pub params: Object,
    /// Fires when the server no longer wants an answer.
    pub withdrawn: CancellationToken,
    pub(super) id: Json,
    pub(super) connection: Arc<Connection>,
    pub(super) outcome: Option<Result<Object, ErrorData>>,
}

impl Question {
    pub fn answer(mut self, outcome: Result<Object, ErrorData>) {
        self.outcome = Some(outcome);
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        if let Some(id) = canonical(&self.id) {
            self.connection.table().questions.remove(&id);
        }
        if !self.withdrawn.is_cancelled() {
            let unanswered = || Err(ErrorData::internal_error("the client gave no answer", None));
            let outcome = self.outcome.take().unwrap_or_else(unanswered);
            self.connection.send(
                Message::Reply {
                    id: self.id.clone(),
                    outcome,
                },
                Vec::new(),
            );
        }
    }
}
