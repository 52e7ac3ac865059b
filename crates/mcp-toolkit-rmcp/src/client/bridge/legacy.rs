//! A request to a legacy server, which asks for input with requests of its own.

use std::{mem, sync::Arc};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use tokio::time::{Instant, sleep_until};

use super::{Route, exchange::Exchange, parked};
use crate::client::{
    sync::in_background,
    upstream::{Event, Failure, Question, Request, Session},
    wire::{Json, Object},
};

/// Questions being put to the caller. They are asked from its request's own task, so that over
/// HTTP they travel on that request's stream, and they may outlast the request.
#[derive(Default)]
struct OpenQuestions(FuturesUnordered<BoxFuture<'static, ()>>);

impl Drop for OpenQuestions {
    fn drop(&mut self) {
        if !self.0.is_empty() {
            in_background(mem::take(&mut self.0).count());
        }
    }
}

impl Route<'_> {
    pub(super) async fn run_legacy(
        &self,
        session: Arc<Session>,
        mut request: Request,
        deadline: Instant,
    ) -> Result<Object, Failure> {
        let owner = self.caller.owner;
        let mut exchange =
            if let Some((exchange, question)) = self.bridge.parked.resume(&request)? {
                if let Some(answer) = request
                    .params
                    .object("inputResponses")
                    .get(parked::KEY)
                    .and_then(Json::members)
                {
                    question.answer(Ok(answer));
                }
                exchange
            } else {
                if self.runs_task {
                    request.params.set("task", Object::default().to_json());
                }
                Exchange {
                    pending: session.send(request.clone(), owner),
                    session,
                    deadline,
                    task: None,
                }
            };
        let mut questions = None::<OpenQuestions>;
        loop {
            let event = tokio::select! {
                biased;
                event = exchange.pending.next() => event,
                // A resumed request keeps the deadline that it began with.
                () = sleep_until(exchange.deadline), if exchange.deadline < deadline => {
                    return Err(Failure::Timeout { after: self.server.timeouts.call });
                }
                Some(()) = async { questions.as_mut()?.0.next().await } => continue,
            };
            match event {
                Event::Notification { method, params } => {
                    self.notify(&method, params, &request).await
                }
                Event::Question(question) if self.must_park(&question) => {
                    return Ok(self.bridge.parked.park(&request, exchange, question));
                }
                Event::Question(question) => {
                    questions.get_or_insert_default().0.push(self.ask(question))
                }
                Event::Reply(outcome) => {
                    exchange.task = None;
                    let result = outcome?;
                    let id = result.object("task").read::<String>("taskId");
                    let Some(id) = id.filter(|_| self.runs_task) else {
                        return Ok(result);
                    };
                    let task = exchange.task.insert(Object::default().with("taskId", &id));
                    exchange.pending = exchange
                        .session
                        .send(Request::new("tasks/result", task.clone()), owner);
                }
            }
        }
    }

    /// Whether the question is for a modern caller, who can only be asked by ending its request.
    fn must_park(&self, question: &Question) -> bool {
        let is_for_host = question.method == "roots/list" && self.roots.sent.is_some();
        self.caller.is_modern() && !is_for_host && self.caller.takes(&question.method) == Some(true)
    }

    fn ask(&self, question: Question) -> BoxFuture<'static, ()> {
        let (bridge, caller, roots) =
            (self.bridge.clone(), self.caller.clone(), self.roots.clone());
        async move { bridge.answer(question, &caller, &roots).await }.boxed()
    }
}
