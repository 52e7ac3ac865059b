//! A connection whose handshake is done, and which speaks the server's era.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use rmcp::model::{InitializeRequestParams, InitializeResult, ProtocolVersion};
use serde_json::json;

use super::connection::{Connection, Event, Owner, Pending};
use crate::client::{
    Failure,
    sync::locked,
    wire::{
        Json, Object,
        era::{self, Era},
    },
};

pub(super) const MODERN: ProtocolVersion = ProtocolVersion::V_2026_07_28;

#[derive(Clone)]
pub(crate) struct Request {
    pub method: String,
    pub params: Object,
    /// Arguments that HTTP repeats as headers.
    pub headers: Vec<(String, String)>,
}

impl Request {
    pub fn new(method: &str, params: Object) -> Self {
        Self {
            method: method.to_owned(),
            params,
            headers: Vec::new(),
        }
    }
}

pub(crate) struct Session {
    pub era: Era,
    pub info: InitializeResult,
    pub(super) connection: Arc<Connection>,
    /// What a modern request says about its client, unless it brings its own.
    context: Object,
    /// A modern server's open streams, by the resource they watch.
    watches: Mutex<HashMap<String, Pending>>,
}

/// The `_meta` with which a modern client introduces itself.
pub(super) fn client_context(client: &InitializeRequestParams) -> Object {
    Object::default()
        .with(era::PROTOCOL_VERSION, &MODERN)
        .with(era::CLIENT_INFO, &client.client_info)
        .with(era::CLIENT_CAPABILITIES, &client.capabilities)
}

impl Session {
    pub(super) fn new(
        connection: Arc<Connection>,
        info: InitializeResult,
        client: &InitializeRequestParams,
    ) -> Self {
        let _ = connection.version.set(info.protocol_version.clone());
        Self {
            era: Era::of(&info.protocol_version),
            info,
            connection,
            context: client_context(client),
            watches: Mutex::default(),
        }
    }

    pub fn send(&self, request: Request, owner: Owner) -> Pending {
        let Request {
            method,
            mut params,
            headers,
        } = request;
        let mut meta = params.meta();
        meta.remove(era::PROTOCOL_VERSION);
        match self.era {
            Era::Legacy => meta.retain(|key| {
                ![era::CLIENT_INFO, era::CLIENT_CAPABILITIES, era::LOG_LEVEL].contains(&key)
            }),
            Era::Modern => {
                for (key, value) in self.context.iter() {
                    if meta.get(key).is_none() {
                        meta.set(key, value.clone());
                    }
                }
            }
        }
        params.set_meta(&meta);
        self.connection.request(&method, params, headers, owner)
    }

    /// A request of the toolbox's own. The caller sets the deadline.
    pub async fn request(&self, method: &str, params: Object) -> Result<Object, Failure> {
        self.send(Request::new(method, params), Owner::Toolbox)
            .reply()
            .await
    }

    pub fn notify(&self, method: &str, params: Object) {
        self.connection.notify(method, params);
    }

    /// Asks to hear of changes to a resource.
    pub async fn watch(&self, uri: &str) -> Result<(), Failure> {
        if self.era == Era::Legacy {
            return self
                .request("resources/subscribe", Object::default().with("uri", uri))
                .await
                .map(drop);
        }
        let stream = self
            .listen(Json::of(&json!({ "resourceSubscriptions": [uri] })))
            .await?;
        locked(&self.watches).insert(uri.to_owned(), stream);
        Ok(())
    }

    pub async fn unwatch(&self, uri: &str) -> Result<(), Failure> {
        if self.era == Era::Legacy {
            return self
                .request("resources/unsubscribe", Object::default().with("uri", uri))
                .await
                .map(drop);
        }
        locked(&self.watches).remove(uri);
        Ok(())
    }

    /// Opens a modern server's stream of notifications, which lasts as long as the request.
    pub(super) async fn listen(&self, filter: Json) -> Result<Pending, Failure> {
        let mut params = Object::default();
        params.set("notifications", filter);
        let mut stream = self.send(
            Request::new("subscriptions/listen", params),
            Owner::Subscription,
        );
        match stream.next().await {
            Event::Reply(outcome) => Err(outcome
                .err()
                .unwrap_or_else(|| Failure::bad_reply("it ended a subscription at once"))),
            _acknowledged => {
                stream.close_events();
                Ok(stream)
            }
        }
    }
}
