//! A request to a modern server, which asks for input by ending the request.

use std::time::Duration;

use tokio::time::sleep;

use super::{Route, questions, usable_capabilities};
use crate::client::{
    upstream::{Event, Failure, Request, Session},
    wire::{
        Object,
        era::{self, Era},
    },
};

const MAX_ROUNDS: u32 = 32;
/// The pause before retrying a request that needs time rather than input.
const RETRY_PAUSE: Duration = Duration::from_millis(50);

impl Route<'_> {
    pub(super) async fn run_modern(
        &self,
        session: &Session,
        mut request: Request,
    ) -> Result<Object, Failure> {
        let capabilities = usable_capabilities(
            self.caller.capabilities(),
            self.roots.sent.is_some(),
            self.passes_tasks,
        );
        let mut meta = request.params.meta();
        meta.set(era::CLIENT_CAPABILITIES, capabilities.to_json());
        if self.caller.era() == Some(Era::Legacy) && session.info.capabilities.logging.is_some() {
            meta.set_default(
                era::LOG_LEVEL,
                self.server
                    .client_settings()
                    .log_level
                    .as_deref()
                    .unwrap_or("info"),
            );
        }
        request.params.set_meta(&meta);
        for round in 0..MAX_ROUNDS {
            let mut pending = session.send(request.clone(), self.caller.owner);
            let result = loop {
                match pending.next().await {
                    Event::Reply(outcome) => break outcome?,
                    Event::Notification { method, params } => {
                        self.notify(&method, params, &request).await
                    }
                    // This era has no requests from servers; dropping one refuses it.
                    Event::Question(_) => {}
                }
            };
            if !result.has_text("resultType", "input_required") {
                return Ok(result);
            }
            let wanted = result.object("inputRequests");
            let wanted: Vec<_> = wanted
                .iter()
                .map(|(key, asked)| (key, asked.members().unwrap_or_default()))
                .collect();
            let host_answers = self.roots.sent.is_some()
                && !wanted.is_empty()
                && wanted
                    .iter()
                    .all(|(_, asked)| asked.has_text("method", "roots/list"));
            if self.caller.is_modern() && !host_answers {
                return Ok(result);
            }
            questions::take_answers(&mut request.params);
            if wanted.is_empty() {
                sleep(RETRY_PAUSE * (round + 1)).await;
            } else {
                request.params.set(
                    "inputResponses",
                    Box::pin(self.gather(&wanted)).await?.to_json(),
                );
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
            let mut params = asked.object("params");
            if params.has_text("mode", "url") {
                params.set_default("elicitationId", &uuid::Uuid::new_v4().to_string());
            }
            let answer = questions::ask(self.caller, &self.roots, &method, params).await;
            let answer = answer.map_err(|error| Failure::NoInput {
                reason: error.message.into_owned(),
            })?;
            answers.push(((*key).to_owned(), answer.to_json()));
        }
        Ok(answers.into_iter().collect())
    }
}
