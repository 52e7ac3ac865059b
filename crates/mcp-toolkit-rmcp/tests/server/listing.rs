//! What the wrapper keeps between calls must follow the tool list.

use mcp_schema_mutation::Injection;
use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{ListToolsResult, PaginatedRequestParams, Tool, ToolAnnotations},
    service::RequestContext,
};
use serde_json::json;

use crate::support::*;

fn among(others: usize, subject: Tool) -> impl Iterator<Item = Tool> {
    (0..others)
        .map(|n| tool(&format!("other_{n}"), json!({})))
        .chain([subject])
}

#[tokio::test]
async fn a_tool_that_comes_to_own_a_name_gets_it() {
    for (others, lists_again) in [(3, false), (100, true)] {
        let server = Scripted::new(among(others, tool("apply", json!({}))));
        let client = connect(Toolkit::new().inject(Injection::all()).wrap(server.clone())).await;
        call(&client, "apply", json!({ "context": "why" })).await;
        assert_eq!(server.last_arguments(), json!({}));

        server.set_tools(among(
            others,
            tool("apply", json!({ "context": { "enum": ["prod"] } })),
        ));
        if lists_again {
            assert_eq!(
                listed(&client, "apply").await.input_schema["properties"]["context"],
                json!({ "enum": ["prod"] })
            );
        }
        call(&client, "apply", json!({ "context": "prod" })).await;
        assert_eq!(server.last_arguments(), json!({ "context": "prod" }));
    }
}

#[tokio::test]
async fn a_tool_added_to_a_long_list_can_be_called_at_once() {
    let server = Scripted::new(among(100, tool("old", json!({}))));
    let client = connect(
        Toolkit::new()
            .policy(Policy::new(Base::All))
            .wrap(server.clone()),
    )
    .await;
    call(&client, "old", json!({})).await;
    server.set_tools(among(100, tool("new", json!({}))));
    assert_eq!(texts(&call(&client, "new", json!({})).await), ["done"]);
}

#[tokio::test]
async fn a_tool_that_stops_being_read_only_is_refused_at_once() {
    let hinted = |hint| tool("sync", json!({})).annotate(ToolAnnotations::new().read_only(hint));
    let server = Scripted::new(among(100, hinted(true)));
    let policy = Policy::new(Base::All).with_level("run", Level::new().read_only(true));
    let client = connect(Toolkit::new().policy(policy).wrap(server.clone())).await;
    call(&client, "sync", json!({})).await;
    server.set_tools(among(100, hinted(false)));
    assert_eq!(
        call_error(&client, "sync", json!({})).await.message,
        "tool not found"
    );
}

#[tokio::test]
async fn a_clone_with_other_settings_shares_no_schemas() {
    let plain = Toolkit::new();
    let before = listed(&connect(plain.wrap(Tracker)).await, "get_issue").await;
    let with_fields = listed(
        &connect(plain.clone().fields().wrap(Tracker)).await,
        "get_issue",
    )
    .await;
    assert!(
        with_fields.input_schema["properties"]
            .get("fields")
            .is_some()
    );
    assert_eq!(
        listed(&connect(plain.wrap(Tracker)).await, "get_issue").await,
        before
    );
}

#[tokio::test]
async fn without_rules_an_unlisted_tool_is_the_handlers_to_answer() {
    let server = Scripted::new([]);
    let client = connect(Toolkit::new().fields().wrap(server.clone())).await;
    call(&client, "secret", json!({ "fields": "a" })).await;
    assert_eq!(server.last_arguments(), json!({ "fields": "a" }));
}

/// Lists no tools, on pages without end.
#[derive(Clone)]
struct Endless(fn(String) -> String);

impl ServerHandler for Endless {
    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let cursor = request
            .and_then(|request| request.cursor)
            .unwrap_or_default();
        Ok(ListToolsResult {
            next_cursor: Some(self.0(cursor)),
            ..Default::default()
        })
    }
}

#[tokio::test]
async fn a_list_without_end_fails_the_call_instead_of_hanging() {
    let counting = Endless(|cursor| (cursor.parse().unwrap_or(0) + 1).to_string());
    for (server, cause) in [
        (Endless(|_| "again".into()), "repeats a cursor"),
        (counting, "limit of 10000"),
    ] {
        let client = connect(Toolkit::new().policy(Policy::new(Base::All)).wrap(server)).await;
        let error = call_error(&client, "any", json!({})).await;
        assert!(error.message.contains(cause), "{error}");
    }
}
