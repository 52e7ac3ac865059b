//! Decides where each message from a server goes.

use std::sync::{Arc, MutexGuard};

use bytes::Bytes;
use rmcp::ErrorData;
use tokio_util::sync::CancellationToken;

use super::{Connection, Event, Owner, Question, Table};
use crate::client::{
    Failure,
    wire::{Json, Message, Object, Undecodable, era},
};

impl Connection {
    /// Takes in a message, with the request it came in answer to if the transport knows that.
    /// Returns false for text that is no message at all.
    pub fn receive(self: &Arc<Self>, text: Bytes, related: Option<u64>) -> bool {
        match Message::parse(text.clone()) {
            Ok(Message::Reply { id, outcome }) => self.route_reply(&id, outcome, related),
            Ok(Message::Notification { method, params }) => {
                self.route_notification(method, params, related)
            }
            Ok(Message::Request { id, method, params }) => {
                self.route_request(id, method, params, related)
            }
            Err(Undecodable {
                id: Some(id),
                is_reply: true,
                reason,
                ..
            }) => {
                if let Some(id) = related.or_else(|| request_number(&id)) {
                    self.finish(id, Err(Failure::bad_reply(reason)));
                }
            }
            Err(Undecodable {
                is_reply: true,
                is_json: false,
                reason,
                ..
            }) => self.fail_unidentified(&reason),
            Err(_) => {
                // A byte order mark, or a log message without a line end, may stand before a reply.
                let rest = memchr::memchr(b'{', &text)
                    .filter(|&start| start > 0)
                    .map(|start| text.slice(start..));
                let Some(Ok(Message::Reply { id, outcome })) = rest.map(Message::parse) else {
                    return false;
                };
                self.route_reply(&id, outcome, related);
            }
        }
        true
    }

    pub fn receive_too_long(&self, head: &Bytes) {
        let Undecodable {
            id,
            is_reply,
            reason,
            ..
        } = Undecodable::truncated(head);
        match id.as_ref().and_then(request_number) {
            Some(id) if is_reply => self.finish(id, Err(Failure::bad_reply(reason))),
            _ => self.fail_unidentified(&reason),
        }
    }

    /// A reply is lost and nothing says whose, so whoever may be waiting for it is told.
    fn fail_unidentified(&self, reason: &str) {
        for id in self.awaited() {
            self.finish(id, Err(Failure::bad_reply(reason)));
        }
    }

    /// The requests whose replies are expected soon.
    pub fn awaited(&self) -> Vec<u64> {
        let table = self.table();
        let awaited = table
            .calls
            .iter()
            .filter(|(_, call)| call.owner != Owner::Subscription);
        awaited.map(|(&id, _)| id).collect()
    }

    fn route_reply(&self, id: &Json, outcome: Result<Object, ErrorData>, related: Option<u64>) {
        let id = match request_number(id) {
            // A server that cannot read a request cannot repeat its id.
            None if outcome.is_err() => {
                related.or_else(|| Some(<[u64; 1]>::try_from(self.awaited()).ok()?[0]))
            }
            id => id,
        };
        if let Some(id) = id {
            self.finish(id, outcome.map_err(|error| Failure::Refused(error.into())));
        }
    }

    fn route_notification(&self, method: String, params: Object, related: Option<u64>) {
        let table = self.table();
        let call = match method.as_str() {
            "notifications/tools/list_changed" => {
                return self.tool_changes.send_modify(|count| *count += 1);
            }
            "notifications/cancelled" => {
                let id = params.get("requestId").and_then(canonical);
                return id
                    .and_then(|id| table.questions.get(&id))
                    .into_iter()
                    .for_each(CancellationToken::cancel);
            }
            "notifications/progress" => {
                let token = params.get("progressToken").and_then(canonical);
                Ok(token.and_then(|token| table.progress_tokens.get(&token).copied()))
            }
            "notifications/subscriptions/acknowledged" => {
                let named = params
                    .meta()
                    .get(era::SUBSCRIPTION_ID)
                    .and_then(request_number);
                named.or(related).map(Some).ok_or(())
            }
            "notifications/prompts/list_changed"
            | "notifications/resources/list_changed"
            | "notifications/resources/updated" => Ok(None),
            _ => related.map_or_else(|| table.likely_call(), |id| Ok(Some(id))),
        };
        if let Ok(call) = call {
            self.deliver(table, call, Event::Notification { method, params });
        }
    }

    fn route_request(
        self: &Arc<Self>,
        id: Json,
        method: String,
        params: Object,
        related: Option<u64>,
    ) {
        let withdrawn = self.closed.child_token();
        let mut table = self.table();
        table
            .questions
            .extend(canonical(&id).map(|id| (id, withdrawn.clone())));
        let call = related.map_or_else(|| table.likely_call(), |id| Ok(Some(id)));
        if let Some(call) = call
            .ok()
            .flatten()
            .and_then(|id| table.calls.get_mut(&id))
            .filter(|_| method != "ping")
        {
            call.is_asked = true;
        }
        let question = Question {
            method,
            params,
            withdrawn,
            id,
            connection: self.clone(),
            outcome: None,
        };
        match call {
            Ok(call) if question.method != "ping" => {
                self.deliver(table, call, Event::Question(question))
            }
            _ => self.deliver_unowned(table, question),
        }
    }

    /// Handles a question that must not go to any one caller.
    fn deliver_unowned(&self, table: MutexGuard<'_, Table>, question: Question) {
        if question.method == "roots/list" {
            return self.deliver(table, None, Event::Question(question));
        }
        drop(table);
        let outcome = match question.method.as_str() {
            "ping" => Ok(Object::default()),
            _ => Err(ErrorData::internal_error(
                "several callers are waiting, and it is unclear which to ask",
                None,
            )),
        };
        question.answer(outcome);
    }

    fn deliver(&self, table: MutexGuard<'_, Table>, call: Option<u64>, event: Event) {
        let events = call.and_then(|id| table.calls.get(&id)?.events.clone());
        // A question that is dropped answers itself, which takes the lock.
        drop(table);
        let _ = events.as_ref().unwrap_or(&self.unrouted).try_send(event);
    }
}

/// One spelling for ids and tokens that are equal.
pub(super) fn canonical(id: &Json) -> Option<Json> {
    id.decode::<serde_json::Value>()
        .ok()
        .filter(|id| !id.is_null())
        .map(|id| Json::of(&id))
}

/// The number of one of our requests. Some servers echo it as a string.
pub fn request_number(id: &Json) -> Option<u64> {
    id.decode()
        .ok()
        .or_else(|| id.decode::<String>().ok()?.parse().ok())
}
