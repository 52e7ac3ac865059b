//! The toolbox as a plain `ServerHandler`, under rmcp's own transports.

use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::{client::Toolbox, server::Toolkit};
use rmcp::ServiceExt;
use serde_json::{Value, json};

use crate::support::*;

async fn served(toolbox: &Toolbox, era: &str, capabilities: Value) -> Client {
    let (near, far) = tokio::io::duplex(1 << 16);
    let server = Toolkit::new().fields().wrap(toolbox.clone());
    tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
    let (input, output) = tokio::io::split(near);
    Client::over(input, output, era, capabilities).await
}

fn elicitation() -> Value {
    json!({ "method": "elicitation/create", "params": { "message": "Who?", "requestedSchema": { "type": "object", "properties": {} } } })
}

#[tokio::test]
async fn it_serves_typed_results_in_any_two_eras() {
    for (client_era, server_era) in ERA_PAIRS {
        let toolbox = lone(&["--era", server_era]).connect().await.unwrap();
        let mut client = served(&toolbox, client_era, json!({ "elicitation": {} })).await;
        let pruned = client
            .call("echo", json!({ "a": 1, "b": 2, "fields": "a" }))
            .await;
        assert_eq!(pruned["structuredContent"], json!({ "a": 1 }));
        assert_eq!(
            client.result("prompts/list", json!({})).await["prompts"],
            json!([{ "name": "greet" }])
        );
        assert_eq!(
            client
                .result("resources/read", json!({ "uri": "memo://today" }))
                .await["contents"][0]["text"],
            "A note."
        );
        let (_, result) = client
            .call_answering("ask", elicitation(), json!({ "action": "decline" }))
            .await;
        assert_eq!(result["structuredContent"], json!({ "action": "decline" }));
    }
}

#[tokio::test]
async fn a_block_of_an_unknown_type_is_kept_as_text() {
    let mut client = served(&lone(&[]).connect().await.unwrap(), "legacy", json!({})).await;
    let result = client
        .call(
            "reply",
            json!({ "result": r#"{"content":[{"type":"hologram"}]}"# }),
        )
        .await;
    assert_eq!(
        result["content"],
        json!([{ "type": "text", "text": r#"{"type":"hologram"}"# }])
    );
}

#[tokio::test]
async fn one_caller_never_gets_anothers_progress_or_questions() {
    let (journal, _folder) = journal();
    let toolbox = lone(&["--journal", journal.path()])
        .connect()
        .await
        .unwrap();
    let mut waiting = served(&toolbox, "legacy", json!({ "elicitation": {} })).await;
    let mut working = served(&toolbox, "legacy", json!({ "elicitation": {} })).await;
    waiting
        .begin(
            "tools/call",
            json!({ "name": "hang", "_meta": { "progressToken": 1 } }),
        )
        .await;
    eventually(async || !journal.received("tools/call").is_empty()).await;

    working.result("tools/call", json!({ "name": "progress", "arguments": { "count": 1 }, "_meta": { "progressToken": 1 } })).await;
    assert_eq!(
        working.unread.pop_front().unwrap()["params"]["progressToken"],
        1
    );
    assert_eq!(
        working.call("ask", elicitation()).await["structuredContent"]["code"],
        -32603
    );
    waiting.result("ping", json!({})).await;
    assert!(waiting.unread.is_empty());
}

#[tokio::test]
async fn a_wrappers_policy_leaves_out_a_servers_prompts_and_instructions_too() {
    let toolbox = several([mock("a", &[]), mock("b", &[])])
        .connect()
        .await
        .unwrap();
    let policy = Policy::new(Base::All).with_level("run", Level::new().servers(["a"]).unwrap());
    let fixed = Toolkit::new().policy(policy.clone());
    let chosen = Toolkit::new().policy_per_request(move |_| Ok::<_, String>(policy.clone()));
    for (toolkit, era) in [(fixed, "legacy"), (chosen, "modern")] {
        let (near, far) = tokio::io::duplex(1 << 16);
        let server = toolkit.wrap(toolbox.clone());
        tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
        let (input, output) = tokio::io::split(near);
        let mut client = Client::over(input, output, era, json!({})).await;
        assert_eq!(
            client.introduction["instructions"]
                .to_string()
                .matches("Handle with care.")
                .count(),
            1
        );
        assert_eq!(
            client.result("prompts/list", json!({})).await["prompts"],
            json!([{ "name": "a__greet" }])
        );
        let read = client
            .request(
                "resources/read",
                json!({ "uri": "mcp-toolkit://b/memo://today" }),
            )
            .await;
        assert!(read["error"].is_object(), "{read}");
    }
}

#[tokio::test]
async fn a_subscription_hears_nothing_of_a_server_that_a_wrappers_policy_leaves_out() {
    let toolbox = several([mock("a", &[]), mock("b", &[])]);
    let toolbox = toolbox.connect().await.unwrap();
    let policy = Policy::new(Base::All).with_level("run", Level::new().servers(["a"]).unwrap());
    let inner = Toolkit::new().fields().wrap(toolbox.clone());
    let server = Toolkit::new().policy(policy).wrap(inner);
    let (near, far) = tokio::io::duplex(1 << 16);
    tokio::spawn(async { server.serve(far).await.unwrap().waiting().await });
    let (input, output) = tokio::io::split(near);
    let mut client = Client::over(input, output, "modern", json!({})).await;
    let lists = json!({ "promptsListChanged": true, "resourcesListChanged": true });
    client.listen(lists).await;

    for (tool, list) in [("b__notify", "resources"), ("a__notify", "prompts")] {
        let method = format!("notifications/{list}/list_changed");
        let change = json!({ "method": method });
        toolbox.call(tool, change).await.unwrap();
    }
    client.incoming("notifications/prompts/list_changed").await;
    client.tool_names().await;
    assert!(client.unread.is_empty(), "{:?}", client.unread);
}
