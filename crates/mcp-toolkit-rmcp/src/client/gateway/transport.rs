//! An rmcp transport that decodes only what the wrapper looks at, and sends the servers' own bytes.

use std::{
    collections::{HashMap, VecDeque},
    io,
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequest, CallToolRequestParams, ClientJsonRpcMessage, ClientNotification,
        ClientRequest, ClientResult, CustomRequest, GetMeta, JsonRpcMessage, ListToolsResult,
        RequestId, ServerJsonRpcMessage, ServerNotification, ServerRequest, ServerResult,
    },
    transport::Transport,
};
use tokio::sync::{mpsc, oneshot};

use super::{Input, Toolbox};
use crate::{
    client::{
        results,
        wire::{Json, Line, LineReader, Message, Object, Undecodable, era},
    },
    server::{origin::Origin, relay::Relay},
};

/// Requests that rmcp or the wrapper must understand. Any other goes on as it is.
const DECODED: [&str; 8] = [
    "initialize",
    "logging/setLevel",
    "ping",
    "resources/subscribe",
    "resources/unsubscribe",
    "server/discover",
    "subscriptions/listen",
    "tools/list",
];

/// A line for the client. Its sender learns when the writer has taken it up.
pub(super) struct Outgoing(Vec<u8>, Option<oneshot::Sender<()>>);

impl From<Outgoing> for Vec<u8> {
    fn from(Outgoing(line, taken): Outgoing) -> Self {
        drop(taken);
        line
    }
}

pub(super) struct Downstream {
    pub toolbox: Toolbox,
    /// What was read while the servers were starting.
    pub read_ahead: VecDeque<Line>,
    pub input: LineReader<Input>,
    pub output: mpsc::UnboundedSender<Outgoing>,
    pub relays: HashMap<RequestId, Relay>,
    /// The requests that the client has yet to answer, and whether each is a server's.
    pub asked: HashMap<RequestId, bool>,
}

impl Downstream {
    fn refuse(&self, id: Option<Json>, error: ErrorData) {
        let reply = Message::Reply {
            id: id.unwrap_or_else(|| Json::of(&())),
            outcome: Err(error),
        };
        let _ = self.output.send(Outgoing(reply.to_line(), None));
    }

    fn decode(&mut self, line: Line) -> Option<ClientJsonRpcMessage> {
        let message = match line {
            Line::Whole(text) => Message::parse(text),
            Line::TooLong(head) => Err(Undecodable::truncated(&head)),
        };
        match message {
            Ok(Message::Request { id, method, params }) => self
                .decode_request(&id, method, params)
                .inspect_err(|error| self.refuse(Some(id), error.clone()))
                .ok(),
            Ok(Message::Notification { method, params }) => {
                let notification = decode_typed(&method, &params).ok()?;
                if let ClientNotification::CancelledNotification(cancelled) = &notification {
                    self.relays.remove(cancelled.params.request_id.as_ref()?);
                }
                Some(JsonRpcMessage::notification(notification))
            }
            Ok(Message::Reply { id, outcome }) => self.decode_reply(&id, outcome),
            Err(Undecodable {
                id: Some(id),
                is_reply: true,
                reason,
                ..
            }) if id.decode().is_ok_and(|id| self.asked.contains_key(&id)) => {
                self.decode_reply(&id, Err(ErrorData::parse_error(reason, None)))
            }
            Err(Undecodable {
                id,
                is_json,
                reason,
                ..
            }) => {
                let error = if is_json {
                    ErrorData::invalid_request
                } else {
                    ErrorData::parse_error
                };
                self.refuse(
                    id,
                    error(format!("cannot read the message: {reason}"), None),
                );
                None
            }
        }
    }

    fn decode_reply(
        &mut self,
        id: &Json,
        outcome: Result<Object, ErrorData>,
    ) -> Option<ClientJsonRpcMessage> {
        let id = id.decode().ok()?;
        let is_relayed = self.asked.remove(&id)?;
        let outcome = outcome.and_then(|result| {
            let decoded = if is_relayed {
                result.decode().map(ClientResult::CustomResult)
            } else {
                result.decode()
            };
            decoded.map_err(|error| ErrorData::parse_error(error.to_string(), None))
        });
        Some(match outcome {
            Ok(result) => JsonRpcMessage::response(result, id),
            Err(error) => JsonRpcMessage::error(error, Some(id)),
        })
    }

    fn decode_request(
        &mut self,
        id: &Json,
        method: String,
        params: Object,
    ) -> Result<ClientJsonRpcMessage, ErrorData> {
        let id: RequestId = id.decode().map_err(|_| {
            ErrorData::invalid_request("an id must be a string or an integer", None)
        })?;
        if self.relays.contains_key(&id) {
            return Err(ErrorData::invalid_request(
                "a request with this id is still in flight",
                None,
            ));
        }
        let invalid = |error: serde_json::Error| {
            ErrorData::invalid_params(format!("invalid parameters for {method}: {error}"), None)
        };
        let mut request = if method == "tools/call" {
            let mut call = params.clone();
            call.remove("_meta");
            if call.get("arguments").is_some_and(Json::is_null) {
                call.remove("arguments");
            }
            ClientRequest::CallToolRequest(CallToolRequest::new(
                call.decode::<CallToolRequestParams>().map_err(invalid)?,
            ))
        } else if DECODED.contains(&method.as_str())
            || (method.starts_with("tasks/")
                && self.toolbox.get_info().capabilities.supports_tasks())
        {
            decode_typed(&method, &params).map_err(invalid)?
        } else {
            ClientRequest::CustomRequest(CustomRequest::new(method.clone(), None))
        };
        if let Some(meta) = params.get("_meta").filter(|meta| !meta.is_null()) {
            *request.get_meta_mut() = meta.decode().map_err(invalid)?;
        }
        let relay = Relay::new(params);
        self.relays.insert(id.clone(), relay.clone());
        let mut message = JsonRpcMessage::request(request, id);
        message.insert_extension(relay);
        Ok(message)
    }

    fn encode(&mut self, message: &ServerJsonRpcMessage) -> Vec<u8> {
        match message {
            JsonRpcMessage::Response(response) => {
                let relay = self.relays.remove(&response.id).unwrap_or_default();
                let result = match (&response.result, relay.result()) {
                    (ServerResult::InputRequiredResult(added), Some(original)) => {
                        results::merge_questions(original.clone(), added)
                    }
                    (ServerResult::CallToolResult(edited), Some(original)) => {
                        match relay.undecoded_size() {
                            Some(_) => results::extend(original.clone(), edited),
                            None => results::merge(original.clone(), edited),
                        }
                    }
                    (_, Some(result)) if relay.undecoded_size().is_some() => result.clone(),
                    (ServerResult::ListToolsResult(list), _) => {
                        self.with_unknown_members(list, &relay)
                    }
                    (result, _) => Object::of(result),
                };
                return Message::Reply {
                    id: Json::of(&response.id),
                    outcome: Ok(result),
                }
                .to_line();
            }
            JsonRpcMessage::Error(error) => {
                drop(error.id.as_ref().and_then(|id| self.relays.remove(id)))
            }
            JsonRpcMessage::Request(request) => {
                self.asked.insert(
                    request.id.clone(),
                    matches!(request.request, ServerRequest::CustomRequest(_)),
                );
            }
            JsonRpcMessage::Notification(notification) => {
                if let ServerNotification::CancelledNotification(cancelled) =
                    &notification.notification
                {
                    cancelled
                        .params
                        .request_id
                        .as_ref()
                        .map(|id| self.asked.remove(id));
                }
            }
        }
        [Json::of(message).as_bytes(), b"\n"].concat()
    }

    /// Gives listed tools back the members that rmcp's type has no place for.
    fn with_unknown_members(&self, list: &ListToolsResult, relay: &Relay) -> Object {
        const EDITED: [&str; 7] = [
            "name",
            "title",
            "description",
            "inputSchema",
            "outputSchema",
            "_meta",
            "execution",
        ];
        // Only a legacy client of a lone server can run that server's legacy tasks itself.
        let offers_tasks = self.toolbox.lone_server().is_some()
            && relay
                .params()
                .meta()
                .get(era::CLIENT_CAPABILITIES)
                .is_none();
        let tools = list.tools.iter().cloned().map(|mut tool| {
            Origin::remove_from(&mut tool);
            let original = self
                .toolbox
                .find(&tool.name)
                .map(|(_, original, _)| original);
            // The server may have changed the tool since the wrapper judged it.
            let original = original.filter(|original| {
                (&original.tool.annotations, &original.tool.description)
                    == (&tool.annotations, &tool.description)
            });
            let Some(mut unedited) = original.and_then(|original| original.definition.members())
            else {
                return Json::of(&tool);
            };
            unedited.retain(|key| !EDITED.contains(&key) || (key == "execution" && offers_tasks));
            let mut sent = Object::of(&tool);
            sent.retain(|key| EDITED.contains(&key));
            sent.append(unedited);
            sent.to_json()
        });
        let mut result = Object::of(&ListToolsResult {
            tools: Vec::new(),
            meta: list.meta.clone(),
            next_cursor: list.next_cursor.clone(),
            result_type: list.result_type.clone(),
            ttl_ms: list.ttl_ms,
            cache_scope: list.cache_scope,
        });
        result.set("tools", Json::array(tools));
        result
    }
}

fn decode_typed<T: serde::de::DeserializeOwned>(
    method: &str,
    params: &Object,
) -> serde_json::Result<T> {
    let mut message = Object::default().with("method", method);
    if !params.is_empty() {
        message.set("params", params.to_json());
    }
    message.decode()
}

impl Transport<RoleServer> for Downstream {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (taken, was_taken) = oneshot::channel();
        let line = self.encode(&message);
        let queued = self.output.send(Outgoing(line, Some(taken)));
        let queued = queued.map_err(|_| io::ErrorKind::BrokenPipe.into());
        async move {
            // Waiting here is what holds back a server that talks faster than the client reads.
            let _ = was_taken.await;
            queued
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = match self.read_ahead.pop_front() {
                Some(line) => Some(line),
                None => self.input.next().await,
            };
            let Some(line) = line else {
                self.toolbox.shared.hub.input_ended.cancel();
                return None;
            };
            if let Some(message) = self.decode(line) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        for id in self.relays.keys() {
            let error = ErrorData::internal_error(
                "the gateway's input ended before this request was answered",
                None,
            );
            self.refuse(Some(Json::of(id)), error);
        }
        Ok(())
    }
}
