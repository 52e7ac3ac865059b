//! The child process: one server on stdio, bare or wrapped.

use std::collections::HashMap;

use mcp_toolkit::{
    schema_mutation::Injection,
    server::Toolkit,
    toolconfig::{Base, Level, Policy},
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, model::*, service::RequestContext};
use serde_json::{Value, json};

use crate::data;

struct Handler {
    tools: Vec<Tool>,
    /// Empty for a handler that has no `get_tool`.
    by_name: HashMap<String, Tool>,
    answer: Box<dyn Fn() -> CallToolResult + Send + Sync>,
}

impl ServerHandler for Handler {
    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.by_name.get(name).cloned()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok((self.answer)().into())
    }
}

/// `spec` says which tools to offer, what to answer, and whether to wrap.
pub async fn serve(spec: Value) {
    let tools = match spec["tools"].as_u64() {
        Some(count) => (0..count as usize).map(data::small_tool).collect(),
        None => data::listed_tools(),
    };
    let page = data::large_page();
    let answer: Box<dyn Fn() -> CallToolResult + Send + Sync> = match spec["answer"].as_str() {
        Some("text") => {
            Box::new(move || CallToolResult::success(vec![ContentBlock::text(page.to_string())]))
        }
        Some("both") => Box::new(move || CallToolResult::structured(page.clone())),
        _ => Box::new(|| {
            CallToolResult::success(vec![ContentBlock::text(
                json!({ "id": 1, "ok": true }).to_string(),
            )])
        }),
    };
    let indexed = tools.iter().filter(|_| spec["get_tool"] != false);
    let by_name = indexed
        .map(|tool| (tool.name.to_string(), tool.clone()))
        .collect();
    let handler = Handler {
        tools,
        by_name,
        answer,
    };

    let policy = Policy::new(Base::All)
        .with_level("global", Level::new().deny(["drop_*", "shutdown"]).unwrap());
    let toolkit = Toolkit::new()
        .fields()
        .inject(Injection::all())
        .policy(policy);
    match spec["mode"].as_str() {
        Some("wrapped") => run(toolkit.wrap(handler)).await,
        Some("same list") => {
            let names: Vec<_> = handler.tools.iter().map(|tool| tool.name.clone()).collect();
            let wrapped = toolkit.wrap(handler);
            let tools = names
                .iter()
                .filter_map(|name| wrapped.get_tool(name))
                .collect();
            run(Handler {
                tools,
                by_name: HashMap::new(),
                answer: Box::new(CallToolResult::default),
            })
            .await;
        }
        _ => run(handler).await,
    }
}

async fn run(server: impl ServerHandler) {
    let running = server.serve(rmcp::transport::stdio()).await.unwrap();
    running.waiting().await.unwrap();
}
