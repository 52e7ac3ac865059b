//! Routes each request to the module that answers it.

#![expect(deprecated, reason = "the legacy era is served too")]

use std::{
    borrow::Cow,
    sync::{Arc, Mutex},
};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    handler::server::router::tool::ToolRouter,
    model::*,
    service::{RequestContext, SubscriptionContext},
    task_manager::TaskManager,
    tool_handler,
};
use serde_json::json;
use tokio::sync::broadcast;

use crate::fixtures::{model, notifications::Changed, prompts, resources};

pub type Context = RequestContext<RoleServer>;
pub type Result<T, E = ErrorData> = std::result::Result<T, E>;

const LATE_TOOL: &str = "added_later";

/// Clones share their state, since a modern HTTP request gets a handler of its own.
#[derive(Clone)]
pub struct Server {
    versions: &'static [ProtocolVersion],
    tools: Arc<Mutex<ToolRouter<Self>>>,
    pub tasks: TaskManager,
    pub changes: broadcast::Sender<Changed>,
}

impl Server {
    pub fn new(versions: &'static [ProtocolVersion]) -> Self {
        let tools = Self::tracker_tools()
            + Self::content_tools()
            + Self::notification_tools()
            + Self::request_tools()
            + Self::round_tools()
            + Self::task_tools();
        Self {
            versions,
            tools: Arc::new(Mutex::new(tools.with_disabled(LATE_TOOL))),
            tasks: TaskManager::new(),
            changes: broadcast::Sender::new(16),
        }
    }

    pub fn toggle_late_tool(&self) {
        let mut tools = self.tools.lock().expect("no holder panics");
        if !tools.enable_route(LATE_TOOL) {
            tools.disable_route(LATE_TOOL);
        }
    }

    fn tools(&self) -> ToolRouter<Self> {
        self.tools.lock().expect("no holder panics").clone()
    }
}

#[tool_handler(router = self.tools())]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(model(json!({
            "completions": {},
            "extensions": { "io.modelcontextprotocol/tasks": {} },
            "logging": {},
            "prompts": { "listChanged": true },
            "resources": { "subscribe": true },
            "tools": { "listChanged": true },
        })))
        .with_server_info(Implementation::new("interop-server", "1"))
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.versions.into()
    }

    async fn set_level(&self, _: SetLevelRequestParams, _: Context) -> Result<()> {
        Ok(())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListPromptsResult> {
        Ok(prompts::list())
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse> {
        prompts::get(request)
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourcesResult> {
        Ok(resources::list())
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListResourceTemplatesResult> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse> {
        resources::read(&request.uri).map(Into::into)
    }

    async fn subscribe(&self, _: SubscribeRequestParams, _: Context) -> Result<()> {
        Ok(())
    }

    async fn unsubscribe(&self, _: UnsubscribeRequestParams, _: Context) -> Result<()> {
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(requested.supported_by(&self.get_info().capabilities))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<()> {
        tokio::select! {
            () = context.cancelled() => {}
            () = self.announce_changes(context.sink()) => {}
        }
        Ok(())
    }

    async fn get_task(&self, request: GetTaskParams, _: Context) -> Result<GetTaskResult> {
        Ok(GetTaskResult::new(self.tasks.get_task(&request.task_id)?))
    }

    async fn update_task(&self, request: UpdateTaskParams, _: Context) -> Result<()> {
        self.tasks
            .update_task(&request.task_id, request.input_responses)
    }

    async fn cancel_task(&self, request: CancelTaskParams, _: Context) -> Result<()> {
        self.tasks.cancel_task(&request.task_id)
    }
}
