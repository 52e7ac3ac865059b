//! Decides where each message from a server goes.

use std::sync::{Arc, MutexGuard};

use bytes::Bytes;
use rmcp::ErrorData;
use tokio_util::sync::CancellationToken;

use super::{Connection, Event, Owner, Question, Table, canonical, request_number};
use crate::client::{
    Failure,
    wire::{Json, Message, Object, Undecodable, era, offload},
};

impl Connection {
    /// Takes in a message, with the request it came in answer to if the transport knows that.
    /// Returns false for text that is no message at all.
    ///
    /// It waits while too much of what the server sent earlier is still queued.
    pub async fn receive(self: &Arc<Self>, text: Bytes, related: Option<u64>) -> bool {
        self.wait_for_room().await;
        let _parsing = self.parsing.read().await;
        let parse = match related {
            Some(_) => Message::parse,
            None => Message::parse_among_logs,
        };
        match offload(text.len(), move || parse(text)).await {
            Ok(Message::Reply { id, outcome }) => self.route_reply(&id, outcome, related),
            Ok(Message::Notification { method, params }) => {
                self.route_notification(method, params, related)
            }
            Ok(Message::Request { id, method, params }) => {
                self.route_request(id, method, params, related)
            }
            Err(undecodable) => return self.route_undecodable(undecodable, related),
        }
        true
    }

    /// Takes in the beginning of a line that was too long to keep.
    pub async fn receive_too_long(self: &Arc<Self>, head: Bytes) {
        let is_json = head.starts_with(b"{");
        let mut undecodable = offload(head.len(), move || Undecodable::truncated(&head)).await;
        // Other text may have had a reply at its end.
        undecodable.is_reply |= !is_json;
        self.route_undecodable(undecodable, None);
    }

    fn route_undecodable(self: &Arc<Self>, text: Undecodable, related: Option<u64>) -> bool {
        match text.id {
            Some(id) if text.is_request => {
                let reason = format!("cannot read the request: {}", text.reason);
                let outcome = Err(ErrorData::invalid_request(reason, None));
                self.send(Message::Reply { id, outcome }, &self.unsent_answers);
            }
            _ if !text.is_reply => return false,
            Some(id) => {
                if let Some(id) = related.or_else(|| request_number(&id)) {
                    self.finish(id, Err(Failure::bad_reply(text.reason)));
                }
            }
            None if text.is_json => return false,
            None => match related {
                Some(id) => self.finish(id, Err(Failure::bad_reply(text.reason))),
                None => self.receive_broken_reply(&text.reason),
            },
        }
        true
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

    fn route_reply(
        self: &Arc<Self>,
        id: &Json,
        outcome: Result<Object, ErrorData>,
        related: Option<u64>,
    ) {
        match (request_number(id), related, outcome) {
            (Some(id), _, Ok(result)) => self.finish(id, Ok(result)),
            (Some(id), _, Err(error)) | (None, Some(id), Err(error)) => {
                self.finish(id, Err(Failure::Refused(error.into())))
            }
            (None, None, Err(error)) => self.receive_error_without_id(error),
            (None, _, Ok(_)) => {}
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
            let size = method.len() + params.footprint();
            self.deliver(table, call, Event::Notification { method, params }, size);
        }
    }

    fn route_request(
        self: &Arc<Self>,
        id: Json,
        method: String,
        params: Object,
        related: Option<u64>,
    ) {
        if self.open_questions.is_spent() {
            let reason = "too many of this server's requests are waiting for an answer";
            let outcome = Err(ErrorData::internal_error(reason, None));
            return self.send(Message::Reply { id, outcome }, &self.unsent_answers);
        }
        let size = id.as_bytes().len() + method.len() + params.footprint();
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
            _open: self.open_questions.charge(size),
            outcome: None,
        };
        match call {
            Ok(call) if question.method != "ping" => {
                self.deliver(table, call, Event::Question(question), size)
            }
            _ => self.deliver_unowned(table, question, size),
        }
    }

    /// Handles a question that must not go to any one caller.
    fn deliver_unowned(&self, table: MutexGuard<'_, Table>, question: Question, size: usize) {
        if question.method == "roots/list" {
            return self.deliver(table, None, Event::Question(question), size);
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

    fn deliver(&self, table: MutexGuard<'_, Table>, call: Option<u64>, event: Event, size: usize) {
        let call = call.and_then(|id| table.calls.get(&id));
        let is_parked = call.is_some_and(|call| call.is_parked);
        if is_parked && matches!(event, Event::Notification { .. }) {
            return;
        }
        let events = call.and_then(|call| call.events.as_ref());
        let events = events.filter(|events| !events.is_closed());
        let charge = (!is_parked).then(|| self.untaken_events.charge(size));
        let refused = events.unwrap_or(&self.unrouted).send((event, charge));
        // A question that is dropped answers itself, which takes the lock.
        drop(table);
        drop(refused);
    }
}
