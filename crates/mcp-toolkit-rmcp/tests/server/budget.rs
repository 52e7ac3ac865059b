//! The budget, search and settings per tool, through rmcp clients.

use mcp_fields::Shape;
use mcp_toolkit_rmcp::server::{Fields, Toolkit};
use rmcp::model::*;
use serde_json::{Value, json};

use crate::support::*;

fn rows() -> Value {
    json!({ "rows": Vec::from_iter((0..300).map(|n| json!({ "id": n, "square": n * n }))) })
}

/// Five tools on three pages, each with a large result.
fn server() -> Scripted {
    let tools = ["list_rows", "b", "c", "d", "e"].map(|name| tool(name, json!({ "n": {} })));
    Scripted::new(tools).returning(json!(CallToolResult::structured(rows())))
}

fn held_id(result: &Value) -> &Value {
    let id = &result["_meta"]["mcp-toolkit/held"]["result"];
    assert!(id.is_string(), "{result}");
    id
}

#[tokio::test]
async fn a_large_result_is_held_and_read_on_every_link_with_no_listing() {
    for link in Link::ALL {
        let (toolkit, server) = (Toolkit::new().budget(300).unwrap(), server());
        let inner = server.clone();
        let client = link.connect((), move || toolkit.wrap(inner.clone())).await;
        let held = json!(call(&client, "list_rows", json!({})).await);
        assert_eq!(held.get("structuredContent"), None);
        let question = json!({ "result": held_id(&held), "where": "square=144", "fields": "id" });
        let answer = call(&client, "read_result", question).await;
        assert!(texts(&answer)[0].contains(r#"[{"id":12}]"#), "{answer:?}");
        assert_eq!(server.calls().len(), 1);
        let listed = names(&client).await;
        assert_eq!(listed, ["list_rows", "b", "c", "d", "e", "read_result"]);
    }
}

#[tokio::test]
async fn a_tasks_result_is_held() {
    let server = server().returning_later(json!(CallToolResult::structured(rows())));
    let toolkit = Toolkit::new().budget(300).unwrap();
    let capabilities = ClientCapabilities::builder().enable_tasks().build();
    let config = ClientConfig::new(capabilities, Implementation::new("c", "1"));
    let client = Link::MODERN
        .connect(config, move || toolkit.wrap(server.clone()))
        .await;
    client
        .call_tool_once(request("b", json!({})))
        .await
        .unwrap();
    let task = client.get_task(GetTaskParams::new("task-1")).await.unwrap();
    let TaskPayload::Completed { result } = task.task.payload else {
        panic!("{task:?}");
    };
    let question = json!({ "result": held_id(&result.into()), "where": "id=3" });
    let answer = call(&client, "read_result", question).await;
    assert!(texts(&answer)[0].contains(r#""square":9"#), "{answer:?}");
}

#[tokio::test]
async fn search_finds_and_calls_tools_from_every_page_on_every_link() {
    for link in Link::ALL {
        let toolkit = Toolkit::new().fields().search().always(["e"]).unwrap();
        let server = server();
        let inner = server.clone();
        let client = link.connect((), move || toolkit.wrap(inner.clone())).await;
        let found = call(&client, "find_tools", json!({ "query": "show the rows" })).await;
        assert!(texts(&found)[0].starts_with("list_rows("), "{found:?}");

        let arguments = json!({ "name": "d", "arguments": { "n": 1, "fields": "id" } });
        let result = call(&client, "call_tool", arguments).await;
        assert_eq!(first_json(&result)["rows"][7], json!({ "id": 7 }));
        assert_eq!(server.calls()[0].name, "d");
        assert_eq!(server.last_arguments(), json!({ "n": 1 }));
        let listed = names(&client).await;
        assert_eq!(
            listed,
            ["e", "find_tools", "call_tool", "call_read_only_tool"]
        );
    }
}

#[tokio::test]
async fn a_result_that_the_handler_has_selected_is_not_pruned_again() {
    let server = server().answering(|_, context| {
        let page = json!({ "id": "page-1", "label": "x", "items": [{ "id": 1, "body": "b" }] });
        let fields = Fields::of(context);
        Ok(CallToolResult::structured(json!(fields.select(&page, Shape::Collection))).into())
    });
    let client = connect(Toolkit::new().fields().wrap(server)).await;
    let result = call(&client, "b", json!({ "fields": "id,titel" })).await;
    let selected = json!({ "id": "page-1", "label": "x", "items": [{ "id": 1 }] });
    assert_eq!(first_json(&result), selected);
    assert_eq!(result.structured_content.as_ref(), Some(&selected));
    assert!(texts(&result)[1].contains("titel"), "{result:?}");
}

#[tokio::test]
async fn the_note_after_a_handlers_own_selection_names_what_the_handler_saw() {
    let server = server().answering(|request, context| {
        let mut rows = [
            json!({ "id": 1, "title": "t" }),
            json!({ "id": 2, "body": "b" }),
        ];
        let fields = Fields::of(context);
        let selected = match &*request.name {
            "b" => json!(fields.select(&rows[0], Shape::Record)),
            "c" => json!(fields.applied().select(&rows[0], Shape::Record)),
            _ => {
                rows.iter_mut().for_each(|row| _ = fields.prune_record(row));
                json!(rows)
            }
        };
        Ok(CallToolResult::structured(selected).into())
    });
    let client = connect(Toolkit::new().fields().wrap(server)).await;
    let misspelt = Some("no match for field(s): titel. Fields present: id, title");
    for (tool, fields, note) in [
        ("b", "titel", misspelt),
        ("b", "id,titel", misspelt),
        ("b", "title", None),
        ("c", "titel", Some("no match for field(s): titel")),
        ("d", "id,titel", misspelt),
        ("d", "title,body", None),
    ] {
        let result = call(&client, tool, json!({ "fields": fields })).await;
        assert_eq!(texts(&result).get(1).copied(), note, "{tool} {fields}");
    }
}

#[tokio::test]
async fn search_follows_a_long_list_as_it_changes() {
    let list = |last: &str, is_read_only| {
        let names = (0..40)
            .map(|n| format!("tool_{n}"))
            .chain([last.to_owned()]);
        let hints = ToolAnnotations::new().read_only(is_read_only);
        Vec::from_iter(names.map(|name| tool(&name, json!({})).annotate(hints.clone())))
    };
    let server = Scripted::new(list("get_weather", true));
    let client = connect(Toolkit::new().search().wrap(server.clone())).await;
    let read = async |name| call(&client, "call_read_only_tool", json!({ "name": name })).await;
    let find = async || call(&client, "find_tools", json!({ "query": "weather" })).await;
    assert!(texts(&find().await)[0].starts_with("get_weather("));
    assert_eq!(texts(&read("tool_3").await), ["done"]);

    server.set_tools(list("set_weather", false));
    assert!(refusal(&read("tool_3").await).contains("not marked read-only"));
    let result = call(&client, "call_tool", json!({ "name": "set_weather" })).await;
    assert_eq!(texts(&result), ["done"]);
    assert!(texts(&find().await)[0].starts_with("set_weather("));
}

#[tokio::test]
async fn an_unknown_tool_gets_the_nearest_name_even_with_no_policy() {
    let server = server().answering(|_, _| Err(ErrorData::invalid_params("tool not found", None)));
    let client = connect(Toolkit::new().wrap(server)).await;
    let error = call_error(&client, "list_row", json!({})).await;
    assert_eq!(
        error.message,
        r#"tool not found; did you mean "list_rows"?"#
    );
}
