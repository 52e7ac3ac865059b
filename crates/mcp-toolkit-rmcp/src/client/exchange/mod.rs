//! One request from a caller to a server, with all that passes between them until its result.
//!
//! A legacy server asks for input with requests of its own, and a modern one with an
//! `input_required` result that the caller retries. Each is translated for a caller of the other era.

mod early_roots;
mod parked;

use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, sleep, timeout_at};

pub(crate) use self::parked::Parked;
use super::{
    Failure,
    caller::{self, Context},
    hub::{Hub, unsupported},
    upstream::{Event, Owner, Pending, Question, Request, Server, Session},
    wire::{
        Json, Object,
        era::{self, Era},
    },
};

const MAX_ROUNDS: u32 = 32;
/// The pause before retrying a request that needs time rather than input.
const POLL: Duration = Duration::from_millis(50);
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

/// A request that a server is working on.
struct Exchange {
    session: Arc<Session>,
    pending: Pending,
    deadline: Instant,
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

    async fn run_modern(&self, session: &Session, mut request: Request) -> Result<Object, Failure> {
        let capabilities = self
            .context
            .and_then(Context::client_capabilities)
            .unwrap_or_default();
        let mut meta = request
            .params
            .meta()
            .with(era::CLIENT_CAPABILITIES, &self.hub.relayed(capabilities));
        if self.era() == Some(Era::Legacy)
            && self.hub.is_lone
            && session.info.capabilities.logging.is_some()
        {
            meta.set_default(
                era::LOG_LEVEL,
                self.hub.audience.log_level().as_deref().unwrap_or("info"),
            );
        }
        request.params.set_meta(&meta);
        for round in 0..MAX_ROUNDS {
            let mut pending = session.send(request.clone(), caller::owner_of(self.context));
            let result = loop {
                match pending.next().await {
                    Event::Reply(outcome) => break outcome?,
                    Event::Notification { method, params } => {
                        self.notify(&method, params, &request).await
                    }
                    Event::Question(question) => self.ask_aside(question),
                }
            };
            if !result.has_text("resultType", "input_required") {
                return Ok(result);
            }
            let wanted = result
                .get("inputRequests")
                .and_then(Json::members)
                .unwrap_or_default();
            let wanted: Vec<_> = wanted
                .iter()
                .map(|(key, asked)| (key, asked.members().unwrap_or_default()))
                .collect();
            let host_answers = self.hub.roots.sent.is_some()
                && !wanted.is_empty()
                && wanted
                    .iter()
                    .all(|(_, asked)| asked.has_text("method", "roots/list"));
            if self.era() == Some(Era::Modern) && !host_answers {
                return Ok(result);
            }
            request
                .params
                .retain(|key| !matches!(key, "inputResponses" | "requestState"));
            if wanted.is_empty() {
                sleep(POLL * (round + 1)).await;
            } else {
                request
                    .params
                    .set("inputResponses", self.gather(&wanted).await?.to_json());
            }
            if let Some(state) = result.get("requestState") {
                request.params.set("requestState", state.clone());
            }
        }
        Err(Failure::NoInput {
            reason: format!("it was still asking after {MAX_ROUNDS} rounds"),
        })
    }

    /// Puts a modern server's questions to a legacy caller, one after another.
    async fn gather(&self, wanted: &[(&str, Object)]) -> Result<Object, Failure> {
        let mut answers = Vec::new();
        for (key, asked) in wanted {
            let method = asked.read::<String>("method").unwrap_or_default();
            let mut params = asked
                .get("params")
                .and_then(Json::members)
                .unwrap_or_default();
            if params.has_text("mode", "url") {
                params.set_default("elicitationId", &uuid::Uuid::new_v4().to_string());
            }
            let answer = self
                .hub
                .ask(self.context.map(|context| &context.peer), &method, &params)
                .await;
            let answer = answer.map_err(|error| Failure::NoInput {
                reason: error.message.into_owned(),
            })?;
            answers.push(((*key).to_owned(), answer.to_json()));
        }
        Ok(answers.into_iter().collect())
    }

    async fn run_legacy(
        &self,
        session: Arc<Session>,
        mut request: Request,
        deadline: Instant,
    ) -> Result<Object, Failure> {
        let owner = caller::owner_of(self.context);
        let mut exchange = match self.hub.parked.resume(&request)? {
            Some((exchange, question)) => {
                if let Some(answer) = parked::answer_in(&request) {
                    question.answer(Ok(answer));
                }
                exchange
            }
            None => {
                self.raise_log_level(&session, &request).await;
                if self.runs_task {
                    request.params.set("task", Object::default().to_json());
                }
                Exchange {
                    pending: session.send(request.clone(), owner),
                    session,
                    deadline,
                }
            }
        };
        let mut task = None;
        loop {
            let event = timeout_at(exchange.deadline, exchange.pending.next()).await;
            match event.map_err(|_| Failure::Timeout {
                after: self.server.timeouts.call,
            })? {
                Event::Notification { method, params } => {
                    self.notify(&method, params, &request).await
                }
                Event::Question(question) if self.must_park(&question) => {
                    task.take().map(RunningTask::release);
                    return Ok(self.hub.parked.park(&request, exchange, question));
                }
                Event::Question(question) => self.ask_aside(question),
                Event::Reply(outcome) => {
                    task.take().map(RunningTask::release);
                    let result = outcome?;
                    let Some(id) = result
                        .get("task")
                        .and_then(|task| task.members()?.read::<String>("taskId"))
                        .filter(|_| self.runs_task)
                    else {
                        return Ok(result);
                    };
                    let params = Object::default().with("taskId", &id);
                    exchange.pending = exchange
                        .session
                        .send(Request::new("tasks/result", params.clone()), owner);
                    task = Some(RunningTask(Some((exchange.session.clone(), params))));
                }
            }
        }
    }

    /// Whether the question is for a modern caller, who can only be asked by ending its request.
    fn must_park(&self, question: &Question) -> bool {
        let is_for_host = question.method == "roots/list" && self.hub.roots.sent.is_some();
        let capabilities = self
            .context
            .and_then(Context::client_capabilities)
            .unwrap_or_default();
        self.era() == Some(Era::Modern)
            && !is_for_host
            && caller::takes(&self.hub.relayed(capabilities), &question.method) == Some(true)
    }

    /// Answers in a task of its own, since a question may outlast the request it came with.
    fn ask_aside(&self, question: Question) {
        let client = self
            .context
            .filter(|_| self.era() == Some(Era::Legacy))
            .map(|context| context.peer.clone());
        if client.is_some() || question.method == "roots/list" {
            tokio::spawn(self.hub.clone().answer(question, client));
        } else {
            let refusal = unsupported(&question.method);
            question.answer(Err(refusal));
        }
    }

    /// A legacy server has one log level for all requests, where a modern caller gives one with each.
    async fn raise_log_level(&self, session: &Session, request: &Request) {
        let logs = self.hub.is_lone && session.info.capabilities.logging.is_some();
        if logs
            && request.params.meta().get(era::LOG_LEVEL).is_some()
            && self.hub.audience.set_log_level("debug")
        {
            let mut pending = session.send(
                Request::new("logging/setLevel", Object::default().with("level", "debug")),
                Owner::Toolbox,
            );
            let _ = pending.reply().await;
        }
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

/// A legacy task that the toolbox began. Dropping it cancels the task.
struct RunningTask(Option<(Arc<Session>, Object)>);

impl RunningTask {
    fn release(mut self) {
        self.0 = None;
    }
}

impl Drop for RunningTask {
    fn drop(&mut self) {
        if let (Some((session, params)), Ok(runtime)) =
            (self.0.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move {
                tokio::time::timeout(
                    Duration::from_secs(5),
                    session.request("tasks/cancel", params),
                )
                .await
            });
        }
    }
}
