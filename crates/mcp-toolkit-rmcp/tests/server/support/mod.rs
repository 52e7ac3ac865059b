mod link;
mod scripted;
mod tracker;

pub use link::{Client, Link, connect};
use rmcp::{
    ClientHandler, ErrorData, ServiceError,
    model::{CallToolRequestParams, CallToolResult, JsonObject, Tool},
};
pub use scripted::Scripted;
use serde_json::{Value, json};
pub use tracker::Tracker;

pub fn object(value: Value) -> JsonObject {
    serde_json::from_value(value).unwrap()
}

/// A tool with these input properties and no output schema.
pub fn tool(name: &str, properties: Value) -> Tool {
    let schema = object(json!({ "type": "object", "properties": properties }));
    Tool::new(name.to_owned(), "A tool", schema)
}

pub fn request(name: &str, arguments: Value) -> CallToolRequestParams {
    CallToolRequestParams::new(name.to_owned()).with_arguments(object(arguments))
}

pub async fn call(
    client: &Client<impl ClientHandler>,
    name: &str,
    arguments: Value,
) -> CallToolResult {
    client.call_tool(request(name, arguments)).await.unwrap()
}

pub async fn call_error(
    client: &Client<impl ClientHandler>,
    name: &str,
    arguments: Value,
) -> ErrorData {
    match client.call_tool(request(name, arguments)).await {
        Err(ServiceError::McpError(error)) => error,
        other => panic!("expected a protocol error, got {other:?}"),
    }
}

pub async fn names(client: &Client<impl ClientHandler>) -> Vec<String> {
    let tools = client.list_all_tools().await.unwrap();
    tools
        .into_iter()
        .map(|tool| tool.name.into_owned())
        .collect()
}

pub async fn listed(client: &Client<impl ClientHandler>, name: &str) -> Tool {
    let tools = client.list_all_tools().await.unwrap();
    tools.into_iter().find(|tool| tool.name == name).unwrap()
}

pub fn texts(result: &CallToolResult) -> Vec<&str> {
    let blocks = result.content.iter().filter_map(|block| block.as_text());
    blocks.map(|block| block.text.as_str()).collect()
}

pub fn first_json(result: &CallToolResult) -> Value {
    serde_json::from_str(texts(result)[0]).unwrap()
}

/// The text of a result that the wrapper made in place of running the tool.
pub fn refusal(result: &CallToolResult) -> &str {
    assert_eq!(result.is_error, Some(true), "{result:?}");
    assert_eq!(result.structured_content, None);
    texts(result)[0]
}

pub fn satisfies(schema: &JsonObject, instance: &Value) -> bool {
    jsonschema::is_valid(&Value::Object(schema.clone()), instance)
}
