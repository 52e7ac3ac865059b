use mcp_schema_mutation::{ConversationId, Injection, Parameter, Taken};
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::model::{CallToolRequestParams, CallToolResult};
use serde_json::json;

use crate::support::*;

const ID: &str = "0198c2f4-7a10-7b3e-9c55-1d2e3f405162";

fn everything() -> Toolkit {
    Toolkit::new().fields().inject(Injection::all())
}

#[tokio::test]
async fn one_instance_lists_and_a_fresh_one_serves_the_call() {
    let arguments = json!({ "number": 3, "context": "why", "llm_model": "m", "conversation_id": ID, "fields": "title" });
    for link in Link::ALL {
        let lister = link.connect((), || everything().wrap(Tracker)).await;
        let advertised = listed(&lister, "get_issue").await;
        assert!(satisfies(&advertised.input_schema, &arguments));
        assert!(!satisfies(
            &advertised.input_schema,
            &json!({ "number": 3 })
        ));

        // This tool refuses unknown keys.
        let caller = link.connect((), || everything().wrap(Tracker)).await;
        let result = call(&caller, "get_issue", arguments.clone()).await;
        let id = json!({ "conversation_id": ID });
        assert_eq!(texts(&result), [r#"{"title":"Issue 3"}"#, &id.to_string()]);
        let structured = result.structured_content.unwrap();
        assert_eq!(
            structured,
            json!({ "title": "Issue 3", "_mcp_instructions": id })
        );
        let output = advertised.output_schema.unwrap();
        assert!(output["properties"].get("_mcp_instructions").is_some());
        assert!(satisfies(&output, &structured));
    }
}

#[tokio::test]
async fn a_tool_on_a_later_page_of_a_manual_handler_is_found() {
    for link in Link::ALL {
        let server =
            Scripted::new(["a", "b", "c", "d", "e"].map(|name| tool(name, json!({ "q": {} }))));
        let inner = server.clone();
        let client = link
            .connect((), move || everything().wrap(inner.clone()))
            .await;
        call(
            &client,
            "e",
            json!({ "q": 1, "context": "why", "conversation_id": null, "llm_model": "" }),
        )
        .await;
        assert_eq!(server.last_arguments(), json!({ "q": 1 }));
    }
}

#[tokio::test]
async fn a_flattened_enum_gains_the_parameters_whatever_the_setting() {
    let injection = Injection::all().composed(false);
    let client = connect(Toolkit::new().inject(injection).wrap(Tracker)).await;
    let schema = listed(&client, "assign").await.input_schema;
    assert!(schema.contains_key("oneOf") && schema["properties"].get("context").is_some());
    let arguments =
        json!({ "number": 1, "kind": "team", "slug": "core", "context": "why", "llm_model": "m" });
    assert!(satisfies(&schema, &arguments));
    assert_eq!(
        texts(&call(&client, "assign", arguments).await)[0],
        "1 is with core"
    );
}

#[tokio::test]
async fn a_tool_that_owns_a_name_receives_it() {
    for toolkit in [everything(), Toolkit::new().fields()] {
        let server = Scripted::new([tool("apply", json!({ "context": { "type": "string" } }))]);
        let client = connect(toolkit.wrap(server.clone())).await;
        call(&client, "apply", json!({ "context": "prod", "fields": "" })).await;
        assert_eq!(server.last_arguments(), json!({ "context": "prod" }));
    }
}

#[tokio::test]
async fn a_call_without_our_arguments_runs_and_gets_a_new_id() {
    let client = connect(everything().wrap(Tracker)).await;
    let result = client
        .call_tool(CallToolRequestParams::new("list_issues"))
        .await
        .unwrap();
    let minted = &result.structured_content.as_ref().unwrap()["_mcp_instructions"];
    minted["conversation_id"]
        .as_str()
        .unwrap()
        .parse::<ConversationId>()
        .unwrap();
    assert_eq!(texts(&result)[1], minted.to_string());
}

#[tokio::test]
async fn the_id_stays_out_of_structured_content_that_does_not_declare_it() {
    let map = object(json!({ "type": "object", "additionalProperties": { "type": "integer" } }));
    let tools = [
        tool("map", json!({})).with_raw_output_schema(map.into()),
        tool("bare", json!({})),
    ];
    let server =
        Scripted::new(tools).returning(json!({ "content": [], "structuredContent": { "a": 1 } }));
    let client = connect(everything().wrap(server)).await;
    for name in ["map", "bare"] {
        let result = call(&client, name, json!({ "conversation_id": ID })).await;
        assert_eq!(result.structured_content, Some(json!({ "a": 1 })));
        assert_eq!(first_json(&result), json!({ "conversation_id": ID }));
    }
}

#[tokio::test]
async fn returning_the_id_can_be_switched_off() {
    let toolkit = Toolkit::new().inject(Injection::all().return_conversation_id(false));
    let (client, bare) = (connect(toolkit.wrap(Tracker)).await, connect(Tracker).await);
    let result = call(&client, "list_issues", json!({ "conversation_id": ID })).await;
    assert_eq!(result, call(&bare, "list_issues", json!({})).await);
    assert_eq!(
        listed(&client, "list_issues").await.output_schema,
        listed(&bare, "list_issues").await.output_schema
    );
}

#[tokio::test]
async fn the_strict_setting_covers_fields_too() {
    let client = connect(
        Toolkit::new()
            .fields()
            .inject(Injection::new().strict(true))
            .wrap(Tracker),
    )
    .await;
    let schema = listed(&client, "get_issue").await.input_schema;
    assert_eq!(schema["required"], json!(["number", "fields"]));
    assert!(satisfies(&schema, &json!({ "number": 1, "fields": null })));
}

#[tokio::test]
async fn a_handler_can_read_a_parameter_of_its_authors_own() {
    let dry_run = Parameter::new("dry_run", json!({ "type": "boolean" })).unwrap();
    let server = Scripted::new([tool("run", json!({}))]).answering(|request, context| {
        let taken = context.extensions.get::<Taken>().unwrap();
        Ok(CallToolResult::structured(
            json!({ "ours": taken.get("dry_run"), "own": request.arguments }),
        )
        .into())
    });
    let client = connect(
        Toolkit::new()
            .inject(Injection::new().with(dry_run))
            .wrap(server),
    )
    .await;
    let result = call(&client, "run", json!({ "dry_run": true })).await;
    assert_eq!(
        result.structured_content,
        Some(json!({ "ours": true, "own": {} }))
    );
}
