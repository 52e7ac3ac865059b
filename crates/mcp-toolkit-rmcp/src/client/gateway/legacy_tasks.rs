//! Shows the wrapper a task of protocol 2025-11-25, which rmcp does not know, as one that it does.
//! The task's result is then pruned and observed like any other.

use std::borrow::Cow;

use rmcp::{
    ErrorData, RoleServer, ServerHandler, Service,
    model::{
        ClientNotification, ClientRequest, CustomResult, DetailedTask, GetTaskParams,
        GetTaskResult, JsonObject, ProtocolVersion, ServerConfig, ServerResult, Task, TaskPayload,
        TaskStatus,
    },
    service::NotificationContext,
};

use crate::{
    client::{
        Toolbox,
        caller::{Context, era_of},
        wire::{Object, era::Era},
    },
    server::{Wrapped, relay::Relay},
};

/// Marks a `get_task` that stands for `tasks/result`, and holds that request's parameters.
#[derive(Clone)]
pub(crate) struct Fetch(pub Object);

/// The task that a legacy result announces.
pub(crate) fn created(result: &Object) -> Option<Task> {
    let id: String = result.get("task")?.members()?.read("taskId")?;
    result
        .get("content")
        .is_none()
        .then(|| Task::new(id, TaskStatus::Working, "", ""))
}

pub(crate) fn completed(id: String, result: JsonObject) -> GetTaskResult {
    GetTaskResult::new(DetailedTask::new(
        Task::new(id, TaskStatus::Completed, "", ""),
        TaskPayload::Completed { result },
    ))
}

/// The wrapped toolbox, reached without rmcp's check that both sides have the modern tasks extension.
pub(super) struct WithLegacyTasks(pub Wrapped<Toolbox>);

impl Service<RoleServer> for WithLegacyTasks {
    async fn handle_request(
        &self,
        request: ClientRequest,
        mut context: Context,
    ) -> Result<ServerResult, ErrorData> {
        let relay = context
            .extensions
            .get::<Relay>()
            .filter(|_| era_of(&context) == Era::Legacy)
            .cloned()
            .unwrap_or_default();
        match (request, relay.params().read::<String>("taskId")) {
            (ClientRequest::CallToolRequest(call), _) if relay.params().get("task").is_some() => {
                let mut result = ServerResult::from(self.0.call_tool(call.params, context).await?);
                result.strip_result_type_for_legacy_peer();
                Ok(result)
            }
            (ClientRequest::CustomRequest(request), Some(id))
                if request.method == "tasks/result" =>
            {
                context.extensions.insert(Fetch(relay.params().clone()));
                match self
                    .0
                    .get_task(GetTaskParams::new(id), context)
                    .await?
                    .task
                    .payload
                {
                    TaskPayload::Completed { result } => {
                        Ok(ServerResult::CustomResult(CustomResult::new(result.into())))
                    }
                    _ => Err(ErrorData::internal_error("the task has no result", None)),
                }
            }
            (request, _) => self.0.handle_request(request, context).await,
        }
    }

    async fn handle_notification(
        &self,
        notification: ClientNotification,
        context: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.0.handle_notification(notification, context).await
    }

    fn get_info(&self) -> ServerConfig {
        ServerHandler::get_info(&self.0)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        ServerHandler::supported_protocol_versions(&self.0)
    }
}
