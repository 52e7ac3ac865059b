use std::{fs, path::Path};

use mcp_roots::{Root, Roots};
use mcp_toolkit_rmcp::server::Toolkit;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

/// A guard on the folder `inside`, which holds `project` and stands beside `outside`.
fn guard() -> (Roots, TempDir) {
    let top = tempfile::tempdir().unwrap();
    fs::create_dir_all(top.path().join("inside/project")).unwrap();
    fs::create_dir(top.path().join("outside")).unwrap();
    (Roots::new([top.path().join("inside")]).unwrap(), top)
}

fn uri(top: &TempDir, folder: impl AsRef<Path>) -> String {
    let real = Roots::new([top.path().join(folder)]).unwrap();
    real.to_roots()[0].uri().to_owned()
}

fn question() -> Value {
    json!({ "method": "roots/list" })
}

#[tokio::test]
async fn a_clients_roots_are_narrowed_to_the_guard() {
    let (guard, top) = guard();
    let offered = json!({ "roots": [
        { "uri": uri(&top, "inside/project"), "name": "work" },
        { "uri": uri(&top, "outside") },
        { "uri": "vscode-remote://box/w" },
        { "uri": uri(&top, "") },
    ] });
    let narrowed = json!({ "roots": [{ "uri": uri(&top, "inside/project"), "name": "work" }, { "uri": uri(&top, "inside") }] });
    for (client_era, server_era) in ERA_PAIRS {
        let servers = || lone(&["--era", server_era]);
        for (servers, expected) in [
            (servers(), &offered),
            (servers().guard_roots(guard.clone()), &narrowed),
        ] {
            let mut client =
                Client::with(servers, Toolkit::new(), client_era, json!({ "roots": {} })).await;
            let (_, result) = client
                .call_answering("ask", question(), offered.clone())
                .await;
            assert_eq!(
                result["structuredContent"], *expected,
                "{client_era} to {server_era}"
            );
        }
    }
}

#[tokio::test]
async fn roots_that_only_guard_are_never_sent() {
    let (guard, _top) = guard();
    let mut client = Client::of(lone(&[]).guard_roots(guard), "legacy").await;
    assert_eq!(
        client.call("about", json!({})).await["structuredContent"]["client"]["capabilities"],
        json!({})
    );
    assert_eq!(
        client.call("ask", question()).await["structuredContent"],
        json!({ "roots": [] })
    );
}

#[tokio::test]
async fn the_hosts_roots_go_to_every_server_that_asks() {
    let root = Root::new("file:///projects/atlas").unwrap();
    for (client_era, server_era) in ERA_PAIRS {
        let servers =
            several([mock("a", &["--era", server_era]), mock("b", &[])]).send_roots([root.clone()]);
        let mut client = Client::of(servers, client_era).await;
        assert_eq!(
            client.call("a__ask", question()).await["structuredContent"],
            json!({ "roots": [root] })
        );
    }
}

#[tokio::test]
async fn a_server_that_asks_for_roots_as_it_starts_gets_the_clients() {
    let roots = json!({ "roots": [{ "uri": "file:///projects/atlas" }] });
    let connect = |era| {
        Client::with(
            lone(&["--ask-roots"]),
            Toolkit::new(),
            era,
            json!({ "roots": { "listChanged": true } }),
        )
    };

    let mut client = connect("legacy").await;
    for _ in ["at start", "after a change"] {
        let asked = client.incoming("roots/list").await;
        client
            .send(json!({ "id": asked["id"], "result": roots }))
            .await;
        eventually(async || {
            client.call("about", json!({})).await["structuredContent"]["roots"] == roots["roots"]
        })
        .await;
        client
            .send(json!({ "method": "notifications/roots/list_changed" }))
            .await;
    }

    let (_, result) = connect("modern")
        .await
        .call_answering("about", json!({}), roots.clone())
        .await;
    assert_eq!(result["structuredContent"]["roots"], roots["roots"]);
}

#[tokio::test]
async fn file_resources_outside_the_guard_are_refused_and_unlisted() {
    let (guard, top) = guard();
    let mut client = Client::of(lone(&[]).guard_roots(guard), "legacy").await;
    let (inside, outside) = (uri(&top, "inside/project"), uri(&top, "outside"));
    for allowed in [&*inside, "memo://today"] {
        assert_eq!(
            client
                .result("resources/read", json!({ "uri": allowed }))
                .await["contents"][0]["uri"],
            allowed
        );
    }
    for refused in [
        outside.clone(),
        outside.replace("file:", "FILE:"),
        format!("{inside}/%2e%2e/%2e%2e/outside"),
    ] {
        for method in ["resources/read", "resources/subscribe"] {
            assert_eq!(
                client.request(method, json!({ "uri": refused })).await["error"]["code"],
                -32002,
                "{refused}"
            );
        }
    }
    let listed = client.result("resources/list", json!({})).await;
    assert_eq!(listed["resources"].as_array().unwrap().len(), 1, "{listed}");
}
