//! `tools/call`, and the results that tasks deliver later.

use std::{sync::Arc, time::Duration};

use mcp_toolkit_pipeline::{Caller, JsonObject, Outcome, Prepared, Running, Step};
use rmcp::{
    ErrorData, ServerHandler,
    model::{CallToolRequestParams, CallToolResponse, DetailedTask, ErrorCode, Task, TaskPayload},
};

use super::{
    Context, Fields, Wrapped, client_roots,
    convert::{self, Typed},
};

type Response = Result<CallToolResponse, ErrorData>;

impl<H: ServerHandler> Wrapped<H> {
    pub(super) async fn call(
        &self,
        mut request: CallToolRequestParams,
        mut context: Context,
    ) -> Response {
        let caller = self.toolkit.caller(Some(&context));
        let had_arguments = request.arguments.is_some();
        let (mut prepared, is_looked_up) = self.prepare(&mut request, &context, &caller).await?;

        let mut uses_client_roots = false;
        if let Some(deadline) = prepared.client_roots_deadline() {
            let roots = Box::pin(client_roots::obtain(&mut request, &mut context, deadline)).await;
            (prepared, uses_client_roots) = match roots.apply(prepared) {
                Ok(going_on) => going_on,
                Err(question) => return Ok(question.into()),
            };
        }
        let step = if prepared.may_block() {
            let finished = tokio::task::spawn_blocking(|| prepared.finish()).await;
            finished.map_err(|error| ErrorData::internal_error(error.to_string(), None))?
        } else {
            prepared.finish()
        };

        let (call, arguments) = match step {
            Step::Answer(answer) => return Ok(convert::from_answer(answer).into()),
            Step::NotFound(message) => return Err(ErrorData::invalid_params(message, None)),
            Step::Run(call, arguments) => (call, arguments),
        };
        if request.name != call.name() {
            request.name = call.name().to_owned().into();
        }
        request.arguments = (had_arguments || !arguments.is_empty()).then_some(arguments);
        let unchecked = (!is_looked_up).then(|| (request.name.clone(), context.clone()));
        let mut response = self.run(call, request, context).await;
        match (&mut response, unchecked) {
            (Ok(CallToolResponse::InputRequired(question)), _) if uses_client_roots => {
                client_roots::add_question(question);
            }
            (Err(error), Some((name, context))) => {
                Box::pin(self.suggest_a_name(error, &name, &context, &caller)).await;
            }
            _ => {}
        }
        response
    }

    /// Also returns whether the tool's definition was found.
    async fn prepare(
        &self,
        request: &mut CallToolRequestParams,
        context: &Context,
        caller: &Caller,
    ) -> Result<(Prepared<JsonObject>, bool), ErrorData> {
        let (pipeline, name) = (self.toolkit.pipeline(), &*request.name);
        let arguments = request.arguments.take().unwrap_or_default();
        let tools = match pipeline.definition_needed(name, &arguments, caller) {
            Some(needed) => {
                let definitions = &self.definitions;
                let be_fresh = pipeline.needs_fresh_definitions(name, caller);
                (definitions.for_call(&self.inner, &needed, be_fresh, context, pipeline, caller))
                    .await
            }
            None => Ok(Arc::default()),
        };
        let known = tools.as_deref().unwrap_or_default();
        let is_found = known.iter().any(|tool| tool.name == name);
        let prepared = pipeline.prepare(known, name, arguments, caller);
        match tools {
            // The listing's own error says more than that the tool was not found.
            Err(error) => match prepared.finish() {
                Step::NotFound(_) => Err(error),
                step => Ok((step.into(), false)),
            },
            Ok(_) => Ok((prepared, is_found)),
        }
    }

    async fn run(
        &self,
        mut call: Running,
        request: CallToolRequestParams,
        mut context: Context,
    ) -> Response {
        let fields = call.fields().cloned().map(Fields::new);
        if let Some(fields) = &fields {
            context.extensions.insert(fields.clone());
        }
        if let Some(taken) = call.taken() {
            context.extensions.insert(taken.clone());
        }
        let mut response = self.inner.call_tool(request, context).await;
        if let Some(report) = fields.and_then(|fields| fields.take_applied()) {
            call.already_selected(report);
        }
        match &mut response {
            Ok(CallToolResponse::Complete(result)) => call.after(&mut Typed(result)),
            Ok(CallToolResponse::Task(created)) => {
                call.task_started(&created.task.task_id, ttl(&created.task));
            }
            Ok(CallToolResponse::InputRequired(_)) => call.ended(Outcome::InputRequired),
            Ok(_) => call.ended(Outcome::Success),
            Err(_) => call.ended(Outcome::Failed),
        }
        response
    }

    /// Adds the nearest name to the error that rmcp's router gives for an unknown tool.
    async fn suggest_a_name(
        &self,
        error: &mut ErrorData,
        name: &str,
        context: &Context,
        caller: &Caller,
    ) {
        let pipeline = self.toolkit.pipeline();
        let plain_message = pipeline.not_found_message(&[], name, caller);
        if error.code != ErrorCode::INVALID_PARAMS || error.message != plain_message {
            return;
        }
        let definitions = &self.definitions;
        let tools = definitions.for_call(&self.inner, name, true, context, pipeline, caller);
        if let Ok(tools) = tools.await {
            error.message = pipeline.not_found_message(&tools, name, caller).into();
        }
    }

    pub(super) fn follow_task(&self, DetailedTask { task, payload, .. }: &mut DetailedTask) {
        let (pipeline, id) = (self.toolkit.pipeline(), &task.task_id);
        pipeline.task_polled(id, ttl(task));
        match payload {
            TaskPayload::Completed { result } => pipeline.task_completed(id, result),
            TaskPayload::Cancelled => pipeline.task_ended(id, Outcome::Cancelled),
            _ if task.status.is_terminal() => pipeline.task_ended(id, Outcome::Failed),
            _ => {}
        }
    }
}

fn ttl(task: &Task) -> Option<Duration> {
    task.ttl_ms.map(Duration::from_millis)
}
