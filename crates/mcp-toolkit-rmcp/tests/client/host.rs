//! A host that lists and calls by itself, with no client in between.

use mcp_registry::{Lock, Registry};
use mcp_roots::Roots;
use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::{
    client::{Error, Rules, Status},
    policy_file::{PolicyFile, Run},
    server::{PathGuard, Toolkit},
};
use serde_json::json;

use crate::support::*;

const FILE_TOOLS: &str = r#"[{"name":"read","inputSchema":{"properties":{"path":{"type":"string"}}}},{"name":"write_file","inputSchema":{}}]"#;

fn policy(level: Result<Level, mcp_toolconfig::Error>) -> Policy {
    Policy::new(Base::All).with_level("run", level.unwrap())
}

#[tokio::test]
async fn a_hosts_own_call_is_held_to_the_policy_file_and_to_guard_roots() {
    let folder = tempfile::tempdir().unwrap();
    let files = || mock("files", &["--tools", FILE_TOOLS]);
    let file = format!(
        "deny = ['write_*']\nserver.files.roots = ['{}']",
        folder.path().display()
    );
    let setup = file
        .parse::<PolicyFile>()
        .unwrap()
        .apply(Registry::from(files()), Run::new())
        .unwrap();
    let guarded = several([files()]).guard_roots(Roots::new([folder.path()]).unwrap());
    for (builder, can_write) in [(setup.toolbox(), false), (guarded, true)] {
        let toolbox = builder
            .toolkit(Toolkit::new().fields())
            .connect()
            .await
            .unwrap();
        assert!(toolbox.tools()[0].input_schema["properties"]["fields"].is_object());
        let read = async |path| {
            toolbox
                .call(
                    "files__read",
                    json!({ "path": path, "n": 1, "fields": "n" }),
                )
                .await
                .unwrap()
        };
        assert_eq!(read("../outside").await.is_error, Some(true));
        assert_eq!(
            read("inside").await.structured_content,
            Some(json!({ "n": 1 }))
        );
        assert_eq!(
            toolbox.call("files__write_file", json!(null)).await.is_ok(),
            can_write
        );
        assert!(matches!(
            toolbox.call("files__read", json!([1])).await,
            Err(Error::InvalidCall { .. })
        ));
    }
}

#[tokio::test]
async fn a_misspelt_rule_or_guard_is_reported() {
    let guard = PathGuard::new(Roots::new(["."]).unwrap()).for_server("typo");
    let toolbox = several([mock("files", &["--tools", FILE_TOOLS])])
        .connect()
        .await
        .unwrap();
    assert!(toolbox.warnings().is_empty());
    let agent = toolbox
        .restricted_to(&policy(Level::new().deny(["files__wirte_file"])))
        .unwrap();
    let warnings = agent.with_toolkit(Toolkit::new().guard(guard)).warnings();
    assert!(
        warnings.len() == 2
            && warnings[0].contains("files__write_file")
            && warnings[1].contains("typo"),
        "{warnings:?}"
    );
}

#[tokio::test]
async fn one_agent_cannot_stop_the_servers_of_another() {
    let toolbox = lone(&[]).connect().await.unwrap();
    let agent = toolbox.restricted_to(&Policy::new(Base::All)).unwrap();
    agent.shutdown().await;
    assert_eq!(about(&toolbox, "about").await["era"], "legacy");
    drop(toolbox);
    agent.shutdown().await;
    assert_eq!(agent.servers()[0].status, Status::Stopped);
}

#[tokio::test]
async fn a_tool_that_is_announced_during_a_call_is_listed_after_it_and_the_host_is_told() {
    let toolbox = several([mock("a", &[])]).connect().await.unwrap();
    let mut changes = toolbox.tool_changes();
    toolbox
        .call("a__set_tools", json!({ "tools": [{ "name": "fresh" }] }))
        .await
        .unwrap();
    assert_eq!(names(&toolbox), ["a__fresh"]);
    assert!(soon(changes.changed()).await);
    toolbox.shutdown().await;
    assert!(!soon(changes.changed()).await);
}

#[tokio::test]
async fn instructions_are_given_unless_they_differ_from_the_lock() {
    let servers = || several([mock("a", &[]), mock("b", &[])]);
    let mut lock = Lock::new();
    servers().connect().await.unwrap().pin(&mut lock).unwrap();
    lock.pin_instructions("b", Some("What it said when it was approved."));
    let toolbox = servers().lock(lock).connect().await.unwrap();
    let each: Vec<_> = toolbox
        .servers()
        .into_iter()
        .map(|server| server.instructions)
        .collect();
    assert_eq!(each, [Some("Handle with care.".to_owned()), None]);
    assert_eq!(
        toolbox.instructions().unwrap(),
        "# a__* tools\n\nHandle with care."
    );
}

#[tokio::test]
async fn new_rules_hold_for_every_handle_and_faulty_ones_change_nothing() {
    let toolbox = several([mock("files", &["--tools", FILE_TOOLS])])
        .connect()
        .await
        .unwrap();
    let agent = toolbox.restricted_to(&Policy::new(Base::All)).unwrap();
    let mut changes = agent.tool_changes();
    let denying =
        |rule| Rules::new().toolkit(Toolkit::new().policy(policy(Level::new().deny([rule]))));
    toolbox.set_rules(denying("write_*")).unwrap();
    assert!(soon(changes.changed()).await);
    assert!(matches!(
        toolbox.set_rules(denying("flies__read")),
        Err(Error::Policy(_))
    ));
    assert_eq!(names(&agent), ["files__read"]);
    toolbox.set_rules(Rules::new().lock(Lock::new())).unwrap();
    assert!(names(&agent).is_empty());
    toolbox.set_rules(Rules::new()).unwrap();
    assert_eq!(names(&agent).len(), 2);
}

#[tokio::test]
async fn a_server_that_new_rules_leave_out_stops_after_its_call_and_another_starts() {
    let (journal, _folder) = journal();
    let only = |id| policy(Level::new().servers([id]));
    let entries = [
        mock("old", &["--journal", journal.path()]),
        mock("new", &["--tools", &tools_named(&["work"])]),
    ];
    let (mut client, toolbox) = Client::with_toolbox(
        several(entries).servers_allowed_by(only("old")),
        json!({ "elicitation": {} }),
    )
    .await;
    let call = client
        .begin_call("old__ask", json!({ "method": "elicitation/create" }))
        .await;
    let question = client.incoming("elicitation/create").await;

    toolbox
        .set_rules(Rules::new().servers_allowed_by(only("new")))
        .unwrap();
    client.incoming("notifications/tools/list_changed").await;
    assert_eq!(client.tool_names().await, ["new__work"]);
    assert_eq!(
        client.call_error("old__echo", json!({})).await,
        "tool not found"
    );

    client
        .send(json!({ "id": question["id"], "result": { "action": "decline" } }))
        .await;
    assert_eq!(
        client.reply(call).await["result"]["structuredContent"]["action"],
        "decline"
    );
    #[cfg(unix)]
    eventually(async || journal.survivors().is_empty()).await;
}

#[tokio::test]
async fn many_entries_that_are_switched_off_cost_no_more_than_their_number() {
    // If this took quadratic time, it would not end within the deadline.
    let entries = (0..50_000).map(|number| {
        mcp_registry::Entry::stdio(format!("server {number}"), ["never-started"])
            .unwrap()
            .disabled()
    });
    let registry = Registry::from_entries(entries).unwrap();
    let (done, count) = tokio::sync::oneshot::channel();
    std::thread::spawn(|| {
        let setup = PolicyFile::default().apply(registry, Run::new()).unwrap();
        let toolbox = setup.toolbox().start().unwrap();
        setup.check(&toolbox).unwrap();
        done.send(toolbox.servers().len())
    });
    assert_eq!(soon(count).await.unwrap(), 50_000);
}

#[tokio::test]
async fn a_path_is_checked_off_the_runtimes_thread() {
    let (folder, (sender, threads)) = (tempfile::tempdir().unwrap(), std::sync::mpsc::channel());
    // A refusal is reported from where it is decided.
    let toolkit = Toolkit::new()
        .guard_paths(Roots::new([folder.path()]).unwrap(), ["path"])
        .on_call(move |_| sender.send(std::thread::current().id()).unwrap());
    let toolbox = lone(&["--tools", FILE_TOOLS]).toolkit(toolkit);
    let toolbox = toolbox.connect().await.unwrap();
    let refused = toolbox.call("read", json!({ "path": "../outside" })).await;
    assert_eq!(refused.unwrap().is_error, Some(true));
    assert_ne!(threads.try_recv().unwrap(), std::thread::current().id());
}
