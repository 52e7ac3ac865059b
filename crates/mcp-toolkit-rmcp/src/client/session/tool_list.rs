//! `tools/list`, in the form of a client's era.

use std::sync::Arc;

use mcp_toolkit_pipeline::Tool;
use rmcp::{ErrorData, RoleServer, service::RequestContext};

use crate::client::{
    bridge::Caller,
    toolbox::{Toolbox, refuse_cursor},
    upstream::schema_for_legacy_client,
    wire::{Json, Object},
};

/// The key in `_meta` for the ids of the servers that were still starting.
const STARTING: &str = "mcp-toolkit/starting";

/// The tools, and the result's `_meta`.
pub(crate) async fn list_tools(
    toolbox: &Toolbox,
    params: &Object,
    caller: &Caller,
    request: Option<&RequestContext<RoleServer>>,
) -> Result<(Vec<Tool>, Object), ErrorData> {
    refuse_cursor(params, "every tool")?;
    let (mut tools, starting) = toolbox.fresh_tools(request).await?;
    // Any other client's ordinary call is run as a task for it.
    let can_run_tasks = !caller.is_modern() && toolbox.has_one_server();
    for tool in &mut tools {
        if !can_run_tasks && tool.rest.contains_key("execution") {
            Arc::make_mut(&mut tool.rest).retain(|key, _| key != "execution");
        }
        if !caller.is_modern() {
            fit_for_legacy_client(tool);
        }
    }
    let meta = Object::from_iter(
        (!starting.is_empty()).then(|| (STARTING.to_owned(), Json::of(&starting))),
    );
    Ok((tools, meta))
}

pub(crate) fn tools_result(tools: &[Tool], meta: &Object, caller: &Caller) -> Object {
    let mut result = Object::default().with("tools", tools);
    if caller.is_modern() {
        result = result.with("ttlMs", &0).with("cacheScope", "private");
    }
    result.set_meta(meta);
    result
}

fn fit_for_legacy_client(tool: &mut Tool) {
    if let Some(Some(schema)) = schema_for_legacy_client(&tool.input_schema) {
        tool.input_schema = Arc::new(schema);
    }
    if let Some(schema) = tool
        .output_schema
        .as_deref()
        .and_then(schema_for_legacy_client)
    {
        tool.output_schema = schema.map(Arc::new);
    }
}
