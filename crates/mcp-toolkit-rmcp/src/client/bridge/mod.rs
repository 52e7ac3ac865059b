//! One request from a caller to a server, with all that passes between them until its result.
//!
//! A legacy server asks for input with requests of its own, and a modern one with an
//! `input_required` result that the caller retries. Each is translated for a caller of the other era.

mod caller;
mod early_roots;
mod exchange;
mod legacy;
mod modern;
mod parked;
mod questions;
mod roots;
mod url_elicitation;

use std::sync::Arc;

use rmcp::model::TASKS_EXTENSION_ID;
use tokio::time::{Instant, timeout_at};

pub(crate) use self::{
    caller::{Caller, Client},
    questions::add_question,
    roots::RootRules,
};
use self::{early_roots::EarlyRoots, parked::Parked};
use super::{
    upstream::{Failure, Request, Server, Session},
    wire::{
        Json, Object,
        era::{self, Era},
        offload,
    },
};

pub(crate) const LOG_LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

/// What is kept between the requests to one server.
#[derive(Default)]
pub(crate) struct Bridge {
    parked: Parked,
    pub early_roots: EarlyRoots,
}

/// Everything about a request that stays the same while it is served.
pub(crate) struct Route<'a> {
    pub server: &'a Server,
    pub bridge: &'a Arc<Bridge>,
    pub caller: &'a Caller,
    pub roots: RootRules,
    /// Whether the caller's requests about tasks would reach this server.
    pub passes_tasks: bool,
    /// Whether the tool only runs as a legacy task, which the caller did not ask for.
    pub runs_task: bool,
}

/// The part of a client's capabilities that a server can use through the toolbox.
pub(crate) fn usable_capabilities(
    mut capabilities: Object,
    sends_roots: bool,
    passes_tasks: bool,
) -> Object {
    if sends_roots {
        capabilities.set("roots", Object::default().to_json());
    }
    if !passes_tasks {
        capabilities.remove("tasks");
        if let Some(mut extensions) = capabilities.get("extensions").and_then(Json::members) {
            extensions.remove(TASKS_EXTENSION_ID);
            capabilities.set("extensions", extensions.to_json());
        }
    }
    capabilities
}

/// Where a log level stands, from 0 for `debug`.
pub(crate) fn log_rank(level: &str) -> Option<usize> {
    LOG_LEVELS.iter().position(|known| *known == level)
}

impl Route<'_> {
    /// The result, in the form of the caller's era. Dropping the future cancels the request.
    pub async fn forward(
        &self,
        session: Arc<Session>,
        mut request: Request,
    ) -> Result<Object, Failure> {
        let (method, server_era) = (request.method.clone(), session.era);
        let after = self.server.timeouts.call;
        let deadline = Instant::now() + after;
        let exchange = async {
            if request.params.get("inputResponses").is_some() {
                Box::pin(self.roots.narrow_responses(&mut request.params)).await;
            }
            match server_era {
                Era::Modern => self.run_modern(&session, request).await,
                Era::Legacy if self.caller.is_modern() => {
                    Box::pin(self.run_legacy_for_modern(session, request, deadline)).await
                }
                Era::Legacy => self.run_legacy(session, request, deadline).await,
            }
        };
        let outcome = timeout_at(deadline, exchange)
            .await
            .unwrap_or(Err(Failure::Timeout { after }));
        if matches!(outcome, Ok(_) | Err(Failure::Refused(_))) {
            self.server.note_served();
        }
        let mut result = outcome?;
        let Some(era) = self.caller.era().filter(|&era| era != server_era) else {
            return Ok(result);
        };
        let size = result.size();
        let adopted = move || {
            era.adopt(&method, &mut result);
            result
        };
        Ok(offload(size, adopted).await)
    }

    async fn run_legacy_for_modern(
        &self,
        session: Arc<Session>,
        mut request: Request,
        deadline: Instant,
    ) -> Result<Object, Failure> {
        if let Some(input_required) = self.fetch_roots_first(&session, &mut request).await {
            return Ok(input_required);
        }
        url_elicitation::take_consent(&mut request.params)?;
        self.raise_log_level(&session, &request).await;
        let outcome = self.run_legacy(session, request, deadline).await;
        outcome.or_else(|failure| url_elicitation::translate(failure, self.caller))
    }

    /// A legacy server has one log level for all requests, where a modern caller gives one with each.
    async fn raise_log_level(&self, session: &Session, request: &Request) {
        if session.info.capabilities.logging.is_some()
            && request.params.meta().get(era::LOG_LEVEL).is_some()
        {
            let old = self
                .server
                .client_settings()
                .log_level
                .replace("debug".to_owned());
            if old.as_deref() != Some("debug") {
                let level = Object::default().with("level", "debug");
                let _ = session.request("logging/setLevel", level).await;
            }
        }
    }

    async fn notify(&self, method: &str, mut params: Object, request: &Request) {
        let meta = request.params.meta();
        let rank = |level: Option<String>| log_rank(&level?);
        match method {
            "notifications/progress" => match meta.get("progressToken") {
                Some(token) => params.set("progressToken", token.clone()),
                None => return,
            },
            "notifications/message" if self.caller.is_modern() => {
                let least = rank(meta.read(era::LOG_LEVEL));
                if least.is_none() || rank(params.read("level")) < least {
                    return;
                }
            }
            _ => {}
        }
        self.caller.notify(method, params).await;
    }
}
