use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::server::Toolkit;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn everything_else_passes_through() {
    for (client_era, server_era) in ERA_PAIRS {
        let mut client = Client::of(lone(&["--era", server_era]), client_era).await;
        let is_modern = client_era == "modern";
        assert_eq!(client.introduction["instructions"], "Handle with care.");
        assert_eq!(
            client.introduction["capabilities"]["resources"]["subscribe"],
            true
        );

        let resources = client.result("resources/list", json!({})).await;
        assert_eq!(
            resources["resources"][0],
            json!({ "uri": "memo://today", "name": "today", "x-shelf": 4 })
        );
        for member in ["resultType", "ttlMs", "cacheScope"] {
            assert_eq!(resources.get(member).is_some(), is_modern, "{member}");
        }
        assert_eq!(
            client
                .result("resources/read", json!({ "uri": "memo://today" }))
                .await["contents"][0]["text"],
            "A note."
        );
        let missing = client
            .request("resources/read", json!({ "uri": "memo://missing" }))
            .await;
        assert_eq!(
            missing["error"]["code"],
            if is_modern { -32602 } else { -32002 }
        );
        assert_eq!(
            client
                .result("prompts/get", json!({ "name": "greet" }))
                .await["messages"][0]["content"]["text"],
            "Hello."
        );
        assert_eq!(
            client.result("completion/complete", json!({})).await["completion"]["values"],
            json!(["alpha"])
        );
        assert_eq!(
            client.result("mock/echo", json!({ "odd": [1] })).await["params"]["odd"],
            json!([1])
        );
    }
}

#[tokio::test]
async fn logs_reach_a_client_that_wants_them() {
    let log = |level| json!({ "method": "notifications/message", "params": { "level": level, "data": "hello" } });
    for (client_era, server_era) in ERA_PAIRS {
        let (journal, _folder) = journal();
        let mut client = Client::of(
            lone(&["--era", server_era, "--journal", journal.path()]),
            client_era,
        )
        .await;
        if client_era == "legacy" {
            client
                .result("logging/setLevel", json!({ "level": "error" }))
                .await;
        } else {
            client.call("notify", log("error")).await;
            client.meta["io.modelcontextprotocol/logLevel"] = json!("error");
            client.call("notify", log("info")).await;
            assert!(client.unread.is_empty());
        }
        client.call("notify", log("error")).await;
        assert_eq!(
            client.unread.pop_front().unwrap()["params"],
            log("error")["params"]
        );
        if server_era == "modern" {
            assert_eq!(
                journal.received("tools/call").pop().unwrap()["params"]["_meta"]["io.modelcontextprotocol/logLevel"],
                "error"
            );
        } else {
            assert_eq!(journal.received("logging/setLevel").len(), 1);
        }
    }
}

#[tokio::test]
async fn subscriptions_work_between_any_two_eras_and_outlast_a_restart() {
    let update =
        json!({ "method": "notifications/resources/updated", "params": { "uri": "memo://today" } });
    for (client_era, server_era) in ERA_PAIRS {
        let (journal, _folder) = journal();
        let mut client = Client::of(
            lone(&["--era", server_era, "--journal", journal.path()]),
            client_era,
        )
        .await;
        if client_era == "legacy" {
            client
                .result("resources/subscribe", json!({ "uri": "memo://today" }))
                .await;
        } else {
            client.listen(json!({ "resourceSubscriptions": ["memo://today"], "promptsListChanged": true })).await;
        }
        let subscriptions = || {
            let requests = [
                journal.received("resources/subscribe"),
                journal.received("subscriptions/listen"),
            ]
            .concat();
            requests
                .iter()
                .filter(|request| request.to_string().contains("memo://today"))
                .count()
        };
        for start in 1..=2 {
            client.call("echo", json!({})).await;
            eventually(async || subscriptions() == start).await;
            client.call("notify", update.clone()).await;
            let note = client.incoming("notifications/resources/updated").await;
            assert_eq!(note["params"]["uri"], "memo://today");
            assert_eq!(
                note["params"].get("_meta").is_some(),
                client_era == "modern"
            );
            client
                .call(
                    "notify",
                    json!({ "method": "notifications/prompts/list_changed" }),
                )
                .await;
            client.incoming("notifications/prompts/list_changed").await;
            client.call_error("crash", json!({})).await;
        }
    }
}

#[tokio::test]
async fn legacy_tasks_pass_through() {
    let mut client = Client::of(lone(&[]), "legacy").await;
    assert!(client.introduction["capabilities"]["tasks"].is_object());
    let created = client
        .result(
            "tools/call",
            json!({ "name": "report", "task": { "ttl": 1000 } }),
        )
        .await;
    let task = json!({ "taskId": created["task"]["taskId"] });
    assert_eq!(
        client.result("tasks/get", task.clone()).await["status"],
        "completed"
    );
    assert_eq!(
        client.result("tasks/result", task).await["structuredContent"],
        json!({ "title": "Findings", "body": "Long." })
    );
}

#[tokio::test]
async fn the_result_of_a_task_is_pruned() {
    let call = json!({ "name": "report", "arguments": { "fields": "title" }, "task": {} });
    let mut client = Client::of(lone(&[]), "legacy").await;
    let created = client.result("tools/call", call.clone()).await;
    let result = client
        .result(
            "tasks/result",
            json!({ "taskId": created["task"]["taskId"] }),
        )
        .await;
    assert_eq!(result["structuredContent"], json!({ "title": "Findings" }));

    let capabilities = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let mut client = Client::with(
        lone(&["--era", "modern"]),
        Toolkit::new().fields(),
        "modern",
        capabilities,
    )
    .await;
    let created = client.result("tools/call", call).await;
    let finished = client
        .result("tasks/get", json!({ "taskId": created["taskId"] }))
        .await;
    assert_eq!(
        finished["result"]["structuredContent"],
        json!({ "title": "Findings" })
    );
}

#[tokio::test]
async fn a_tool_that_needs_a_legacy_task_works_for_a_client_without_them() {
    for (servers, era, name) in [
        (lone(&[]), "modern", "report"),
        (
            several([mock("a", &[]), mock("b", &[])]),
            "legacy",
            "a__report",
        ),
    ] {
        let mut client = Client::of(servers, era).await;
        assert!(
            !client
                .result("tools/list", json!({}))
                .await
                .to_string()
                .contains("taskSupport")
        );
        assert_eq!(
            client.call(name, json!({ "fields": "title" })).await["structuredContent"],
            json!({ "title": "Findings" })
        );
    }
}

#[tokio::test]
async fn passing_through_is_no_way_round_the_policy() {
    let (journal, _folder) = journal();
    let policy = Policy::new(Base::All).with_level("run", Level::new().deny(["crash"]).unwrap());
    let mut client = Client::with(
        lone(&["--journal", journal.path()]),
        Toolkit::new().policy(policy),
        "legacy",
        json!({}),
    )
    .await;
    client
        .send(json!({ "method": "tools/call", "params": { "name": "crash" } }))
        .await;
    assert_eq!(
        client
            .request("Tools/Call", json!({ "name": "crash" }))
            .await["error"]["code"],
        -32601
    );
    assert!(
        client
            .request("tools/list", json!({ "cursor": 5 }))
            .await
            .to_string()
            .find("crash")
            .is_none()
    );
    client
        .result(
            "tools/call",
            json!({ "name": "echo", "Name": "crash", "argumentſ": { "x": "crash" } }),
        )
        .await;
    assert!(
        !std::fs::read_to_string(&journal.0)
            .unwrap()
            .contains("crash")
    );
}
