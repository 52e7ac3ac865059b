use mcp_toolconfig::Patterns;
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::support::*;

/// What comes back when a tool with no output schema returns `result`.
async fn pruned(result: Value, fields: &str) -> CallToolResult {
    let server = Scripted::new([tool("get", json!({}))]).returning(result);
    let client = connect(Toolkit::new().fields().wrap(server)).await;
    call(&client, "get", json!({ "fields": fields })).await
}

fn text(text: impl ToString) -> Value {
    json!({ "type": "text", "text": text.to_string() })
}

#[tokio::test]
async fn both_copies_shrink_agree_and_fit_the_advertised_schema() {
    for link in Link::ALL {
        let toolkit = Toolkit::new().fields();
        let client = link.connect((), move || toolkit.wrap(Tracker)).await;
        let result = call(
            &client,
            "list_issues",
            json!({ "fields": "number,user.login" }),
        )
        .await;
        let row = |number| json!({ "number": number, "user": { "login": "ana" } });
        let expected = json!({ "total": 2, "items": [row(1), row(2)] });
        assert_eq!(result.content.len(), 1);
        assert_eq!(first_json(&result), expected);
        assert_eq!(result.structured_content.as_ref(), Some(&expected));
        let schema = listed(&client, "list_issues").await.output_schema.unwrap();
        assert!(satisfies(&schema, &expected));
        assert!(!satisfies(&schema, &json!({ "total": "two" })));
    }
}

#[tokio::test]
async fn every_tool_gains_a_small_optional_parameter() {
    let client = connect(Toolkit::new().fields().wrap(Tracker)).await;
    let tools = client.list_all_tools().await.unwrap();
    assert_eq!(tools.len(), 5);
    for tool in tools {
        let added = json!({ "fields": tool.input_schema["properties"]["fields"] });
        assert_eq!(added["fields"]["type"], "string", "{}", tool.name);
        assert!(added.to_string().len() < 250);
        assert!(
            !json!(tool.input_schema.get("required"))
                .to_string()
                .contains("fields")
        );
    }
}

#[tokio::test]
async fn a_string_an_array_and_an_array_in_a_string_mean_the_same() {
    let client = connect(Toolkit::new().fields().wrap(Tracker)).await;
    for fields in [
        json!("number, title"),
        json!(["title", "number"]),
        json!(r#"["number","title"]"#),
    ] {
        let result = call(
            &client,
            "get_issue",
            json!({ "number": 4, "fields": fields }),
        )
        .await;
        assert_eq!(
            first_json(&result),
            json!({ "number": 4, "title": "Issue 4" })
        );
    }
}

#[tokio::test]
async fn null_or_blank_selects_everything_and_is_still_removed() {
    let client = connect(Toolkit::new().fields().wrap(Tracker)).await;
    let whole = call(&connect(Tracker).await, "get_issue", json!({ "number": 4 })).await;
    for fields in [json!(null), json!(""), json!(" , "), json!([])] {
        assert_eq!(
            call(
                &client,
                "get_issue",
                json!({ "number": 4, "fields": fields })
            )
            .await,
            whole
        );
    }
}

#[tokio::test]
async fn a_name_that_the_schema_rules_out_stops_the_call() {
    let output = object(
        json!({ "type": "object", "properties": { "id": { "type": "integer" }, "title": { "type": "string" } } }),
    );
    let server = Scripted::new([tool("get", json!({})).with_raw_output_schema(output.into())]);
    let client = connect(Toolkit::new().fields().wrap(server.clone())).await;
    let result = call(&client, "get", json!({ "fields": ["titel"] })).await;
    let (message, hint) = refusal(&result).split_once('\n').unwrap();
    assert_eq!(
        message,
        "unknown field(s): titel. Selectable fields for this resource: id, title"
    );
    assert!(hint.contains("title"), "{hint}");
    assert!(server.calls().is_empty());
}

#[tokio::test]
async fn a_malformed_or_oversized_selection_stops_the_call() {
    let server = Scripted::new([tool("get", json!({}))]);
    let client = connect(Toolkit::new().fields().wrap(server.clone())).await;
    let many: Vec<_> = (0..1001).map(|n| format!("n{n}")).collect();
    for (fields, cause) in [(json!(7), "a number"), (json!(many), "1000")] {
        let result = call(&client, "get", json!({ "fields": fields })).await;
        assert!(refusal(&result).contains(cause), "{result:?}");
    }
    assert!(server.calls().is_empty());
}

#[tokio::test]
async fn a_tool_with_its_own_fields_keeps_them_and_its_schemas() {
    let output = object(json!({ "type": "object", "properties": { "a": {} }, "required": ["a"] }));
    let own = tool("get", json!({ "fields": { "type": "integer" } }))
        .with_raw_output_schema(output.into());
    let server =
        Scripted::new([own.clone()]).returning(json!({ "content": [text(r#"{"a": 1, "b": 2}"#)] }));
    let client = connect(Toolkit::new().fields().wrap(server.clone())).await;
    assert_eq!(listed(&client, "get").await, own);
    let result = call(&client, "get", json!({ "fields": "a" })).await;
    assert_eq!(texts(&result), [r#"{"a": 1, "b": 2}"#]);
    assert_eq!(server.last_arguments(), json!({ "fields": "a" }));
}

#[tokio::test]
async fn patterns_narrow_where_it_is_offered() {
    let client = connect(
        Toolkit::new()
            .fields_for(Patterns::new(["list_*"]).unwrap())
            .wrap(Tracker),
    )
    .await;
    assert!(
        listed(&client, "list_issues").await.input_schema["properties"]
            .get("fields")
            .is_some()
    );
    assert_eq!(
        listed(&client, "get_issue").await,
        listed(&connect(Tracker).await, "get_issue").await
    );
}

#[tokio::test]
async fn a_handler_can_read_the_selection() {
    let client = connect(Toolkit::new().fields().wrap(Tracker)).await;
    assert_eq!(
        texts(&call(&client, "selection", json!({ "fields": "a, b.c" })).await)[0],
        "asked for [a,b.c]"
    );
    assert_eq!(
        texts(&call(&client, "selection", json!({})).await),
        ["asked for []"]
    );
}

#[tokio::test]
async fn a_name_that_matched_nothing_adds_one_note_after_the_data() {
    let result = pruned(
        json!({ "content": [text(r#"{"id":1,"title":"t"}"#)] }),
        "id,titel",
    )
    .await;
    let [data, note] = texts(&result)[..] else {
        panic!("{result:?}")
    };
    assert_eq!(data, r#"{"id":1}"#);
    assert!(note.contains("titel") && note.contains("title"), "{note}");
    assert_ne!(result.is_error, Some(true));
}

#[tokio::test]
async fn a_result_comes_back_whole_if_nothing_matched_or_it_is_not_json() {
    for data in [
        r#"{ "id": 1, "title": "t" }"#,
        "Three files changed",
        r#"{"id": 1"#,
    ] {
        let result = pruned(json!({ "content": [text(data)] }), "ghost").await;
        let [whole, note] = texts(&result)[..] else {
            panic!("{result:?}")
        };
        assert_eq!(whole, data);
        assert!(note.starts_with("fields not applied"), "{note}");
    }
}

#[tokio::test]
async fn an_error_result_is_not_pruned() {
    let error = json!({ "code": 7, "id": 1 });
    let result = pruned(
        json!({ "content": [text(&error)], "structuredContent": error, "isError": true }),
        "id",
    )
    .await;
    assert_eq!(texts(&result), [error.to_string()]);
    assert_eq!(result.structured_content, Some(error));
}

#[tokio::test]
async fn a_wrapper_on_one_copy_or_around_a_string_is_seen_through() {
    let (rows, kept) = (json!([{ "id": 1, "x": 0 }]), json!([{ "id": 1 }]));
    for (structured, expected) in [
        (json!({ "result": rows }), json!({ "result": kept })),
        (
            json!({ "content": rows.to_string() }),
            json!({ "content": kept.to_string() }),
        ),
    ] {
        let result = pruned(
            json!({ "content": [text(&rows)], "structuredContent": structured }),
            "id",
        )
        .await;
        assert_eq!(texts(&result), [kept.to_string()]);
        assert_eq!(result.structured_content, Some(expected));
    }
}

#[tokio::test]
async fn other_blocks_and_the_digits_of_numbers_survive() {
    let image = json!({ "type": "image", "data": "AAAA", "mimeType": "image/png" });
    let data = text(r#"{"id": 123456789012345678901234567890, "price": 1.10, "x": 0}"#);
    let result = pruned(
        json!({ "content": [text("Found:"), image, data] }),
        "id,price",
    )
    .await;
    let kept = text(r#"{"id":123456789012345678901234567890,"price":1.10}"#);
    assert_eq!(json!(result.content), json!([text("Found:"), image, kept]));
}
