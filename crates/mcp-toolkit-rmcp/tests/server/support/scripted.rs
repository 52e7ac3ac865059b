//! A manually implemented handler: it pages its list, has no `get_tool`, and records its calls.

use std::sync::{Arc, Mutex};

use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use serde_json::{Value, json};

type Context = RequestContext<RoleServer>;
type Answer =
    dyn Fn(&CallToolRequestParams, &Context) -> Result<CallToolResponse, ErrorData> + Send + Sync;

const PAGE: usize = 2;

#[derive(Clone)]
pub struct Scripted {
    tools: Arc<Mutex<Vec<Tool>>>,
    calls: Arc<Mutex<Vec<CallToolRequestParams>>>,
    answer: Arc<Answer>,
    /// The result of every task.
    task_result: Value,
}

impl Scripted {
    pub fn new(tools: impl IntoIterator<Item = Tool>) -> Self {
        Self {
            tools: Arc::new(Mutex::new(tools.into_iter().collect())),
            calls: Arc::default(),
            answer: Arc::new(|_, _| {
                Ok(CallToolResult::success(vec![ContentBlock::text("done")]).into())
            }),
            task_result: json!({}),
        }
    }

    pub fn answering(
        self,
        answer: impl Fn(&CallToolRequestParams, &Context) -> Result<CallToolResponse, ErrorData>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self {
            answer: Arc::new(answer),
            ..self
        }
    }

    pub fn returning(self, result: Value) -> Self {
        let result: CallToolResult = serde_json::from_value(result).unwrap();
        self.answering(move |_, _| Ok(result.clone().into()))
    }

    pub fn returning_later(self, task_result: Value) -> Self {
        Self {
            task_result,
            ..self
        }
        .answering(|_, _| Ok(CreateTaskResult::new(task()).into()))
    }

    pub fn set_tools(&self, tools: impl IntoIterator<Item = Tool>) {
        *self.tools.lock().unwrap() = tools.into_iter().collect();
    }

    pub fn calls(&self) -> Vec<CallToolRequestParams> {
        self.calls.lock().unwrap().clone()
    }

    pub fn last_arguments(&self) -> Value {
        json!(self.calls().pop().expect("the tool ran").arguments)
    }
}

fn task() -> Task {
    Task::new(
        "task-1",
        TaskStatus::Working,
        "2027-01-01T00:00:00Z",
        "2027-01-01T00:00:00Z",
    )
}

impl ServerHandler for Scripted {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_tools()
                .enable_tasks()
                .build(),
        )
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let start = request
            .and_then(|request| request.cursor)
            .map_or(0, |cursor| cursor.parse().unwrap());
        let tools = self.tools.lock().unwrap();
        Ok(ListToolsResult {
            tools: tools.iter().skip(start).take(PAGE).cloned().collect(),
            next_cursor: (start + PAGE < tools.len()).then(|| (start + PAGE).to_string()),
            ..Default::default()
        })
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        self.calls.lock().unwrap().push(request.clone());
        (self.answer)(&request, &context)
    }

    async fn get_task(&self, _: GetTaskParams, _: Context) -> Result<GetTaskResult, ErrorData> {
        let result = super::object(self.task_result.clone());
        Ok(GetTaskResult::new(DetailedTask::new(
            task(),
            TaskPayload::Completed { result },
        )))
    }
}
