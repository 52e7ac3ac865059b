//! One request from a caller to a server, with all that passes between them until its result.
//!
//! A legacy server asks for input with requests of its own, and a modern one with an
//! `input_required` result that the caller retries. Each is translated for a caller of the other era.

mod early_roots;
mod legacy;
mod modern;
mod parked;

use std::sync::Arc;

use tokio::time::{Instant, timeout_at};

pub(crate) use self::parked::Parked;
use super::{
    Failure,
    caller::{self, Context},
    hub::Hub,
    upstream::{Request, Server, Session},
    wire::{
        Object,
        era::{self, Era},
    },
};

const LOG_LEVELS: [&str; 8] = [
    "debug",
    "info",
    "notice",
    "warning",
    "error",
    "critical",
    "alert",
    "emergency",
];

/// Everything about a request that stays the same while it is served.
pub(crate) struct Route<'a> {
    pub hub: &'a Arc<Hub>,
    pub server: &'a Server,
    /// `None` when the host itself is calling.
    pub context: Option<&'a Context>,
    /// Whether the tool only runs as a legacy task, which the caller did not ask for.
    pub runs_task: bool,
}

impl Route<'_> {
    fn era(&self) -> Option<Era> {
        self.context.map(caller::era_of)
    }

    /// Runs `work` until the caller cancels or the call's time is up.
    pub async fn within<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let timed = timeout_at(deadline, work);
        let outcome = match self.context {
            Some(context) => context
                .ct
                .run_until_cancelled(timed)
                .await
                .ok_or(Failure::Stopped)?,
            None => timed.await,
        };
        outcome.unwrap_or(Err(Failure::Timeout {
            after: self.server.timeouts.call,
        }))
    }

    /// A live session. Starting the server has its own time-out, so it is not taken from the call's.
    pub async fn session(&self) -> Result<Arc<Session>, Failure> {
        let timeouts = self.server.timeouts;
        let allowance = if self.server.session().is_some() {
            timeouts.call
        } else {
            timeouts.startup + timeouts.call
        };
        self.within(Instant::now() + allowance, self.server.ready())
            .await
    }

    /// The result, in the form of the caller's era.
    pub async fn forward(
        &self,
        session: Arc<Session>,
        mut request: Request,
    ) -> Result<Object, Failure> {
        let (method, server_era) = (request.method.clone(), session.era);
        self.hub.roots.narrow_responses(&mut request.params);
        let deadline = Instant::now() + self.server.timeouts.call;
        let outcome = self
            .within(deadline, async {
                match server_era {
                    Era::Modern => self.run_modern(&session, request).await,
                    Era::Legacy => match self.fetch_roots_first(&session, &mut request).await {
                        Some(input_required) => Ok(input_required),
                        None => self.run_legacy(session, request, deadline).await,
                    },
                }
            })
            .await;
        if matches!(outcome, Ok(_) | Err(Failure::Refused(_))) {
            self.server.note_served();
        }
        let mut result = outcome?;
        if let Some(era) = self.era().filter(|&era| era != server_era) {
            era.adopt(&method, &mut result);
        }
        Ok(result)
    }

    async fn notify(&self, method: &str, mut params: Object, request: &Request) {
        let Some(context) = self.context else {
            return;
        };
        let meta = request.params.meta();
        let rank = |level: Option<String>| {
            level.and_then(|level| LOG_LEVELS.iter().position(|known| *known == level))
        };
        let passes = match method {
            "notifications/progress" => meta
                .get("progressToken")
                .map(|token| params.set("progressToken", token.clone()))
                .is_some(),
            "notifications/message" if self.era() == Some(Era::Modern) => {
                self.hub.is_lone
                    && rank(meta.read(era::LOG_LEVEL))
                        .is_some_and(|least| rank(params.read("level")) >= Some(least))
            }
            _ => self.hub.passes(method),
        };
        if passes {
            caller::notify(&context.peer, method, &params).await;
        }
    }
}
