use mcp_toolconfig::{Error, Policy, RuleKind, Server, Tool};
use serde_json::json;

use crate::{level, policy};

const FILES: Server = Server::new("files");
const READ: Tool = Tool::new("read").on_server(FILES).exposed_as("files__read");

fn unmatched_rules(policy: &Policy, tools: &[Tool<'_>]) -> Vec<String> {
    policy
        .unmatched(tools.iter().copied())
        .into_iter()
        .map(|found| found.rule)
        .collect()
}

#[test]
fn a_renamed_tools_rules_are_reported_with_the_nearest_names() {
    let tools = ["resolve_library", "get_user", "query_docs", "ping"].map(Tool::new);
    let report =
        policy(json!({ "allow": ["get_docs", "ping"], "deny": ["get_docs"] })).unmatched(tools);
    assert_eq!(
        report.iter().map(|found| found.kind).collect::<Vec<_>>(),
        [RuleKind::Allow, RuleKind::Deny]
    );
    for found in report {
        assert_eq!((&*found.level, &*found.rule), ("global", "get_docs"));
        assert_eq!(found.nearest[..2], ["query_docs", "get_user"]);
    }
}

#[test]
fn a_rule_counts_as_matched_even_where_another_decides() {
    let policy = policy(
        json!({ "allow": ["*", "read", "read", "files__r*", "files__read"], "deny": ["r*", "*d"] }),
    );
    assert_eq!(unmatched_rules(&policy, &[READ]), [""; 0]);
}

#[test]
fn a_replaced_allow_list_is_not_reported() {
    let policy = policy(json!({ "allow": "gone", "deny": "lost" }))
        .with_level("run", level(json!({ "allow": "read" })));
    assert_eq!(unmatched_rules(&policy, &[READ]), ["lost"]);
}

#[test]
fn rules_about_a_server_that_was_not_started_are_not_reported() {
    let policy = policy(
        json!({ "servers": ["files", "web"], "allow": ["web__get", "files__get", "wbe__get"] }),
    );
    let policy = policy.for_servers([FILES, Server::new("web")]).unwrap();
    assert_eq!(
        unmatched_rules(&policy, &[READ]),
        ["files__get", "wbe__get"]
    );
}

#[test]
fn a_listed_server_that_does_not_exist_is_reported() {
    let policy = policy(json!({ "servers": ["file"] }))
        .for_servers([FILES])
        .unwrap();
    let report = policy.unmatched([]);
    assert_eq!(
        report[0].to_string(),
        r#"servers rule "file" at level "global" matches no server; nearest: "files""#
    );
    assert_eq!(
        json!(report),
        json!([{ "level": "global", "kind": "servers", "rule": "file", "nearest": ["files"] }])
    );
}

#[test]
fn a_servers_names_cannot_drive_the_terminal() {
    let report = policy(json!({ "deny": "x" })).unmatched([Tool::new("\u{1b}[2J\n")]);
    assert!(report[0].to_string().ends_with(r#"nearest: "\u{1b}[2J\n""#));
}

#[test]
fn a_deny_about_no_server_is_an_error() {
    let servers = [
        FILES,
        Server::new("io/maps").with_prefix("maps"),
        Server::new("a__b"),
    ];
    let check =
        |rule: &str| policy(json!({ "deny": rule, "allow": "nobody__*" })).for_servers(servers);
    for rule in [
        "write",
        "files__x",
        "files__x__y",
        "f*__x",
        "*__x",
        "maps__x",
        "io/maps__x",
        "a__b__x",
    ] {
        assert!(check(rule).is_ok(), "{rule}");
    }
    for rule in ["file__x", "Files__x", "z*__x", "a__x"] {
        assert!(
            matches!(check(rule), Err(Error::UnknownServer { .. })),
            "{rule}"
        );
    }
    assert_eq!(
        check("file__x").unwrap_err().to_string(),
        r#"deny rule "file__x" at level "global" names no server; correct or remove the part before `__`. Servers: "files", "io/maps", "a__b""#
    );
}

#[test]
fn a_lone_servers_denies_are_checked_against_its_tools() {
    let server = Server::lone("gw");
    let tools = ["git__push", "write"].map(|name| Tool::new(name).on_server(server));
    let check = |rule: &str| {
        policy(json!({ "deny": rule }))
            .for_servers([server])
            .unwrap()
            .check_lone(tools)
    };
    for rule in ["git__push", "git__*", "gw__gone", "*__gone", "gone"] {
        assert_eq!(check(rule), Ok(()), "{rule}");
    }
    assert!(matches!(
        check("files__write"),
        Err(Error::UnknownServer { .. })
    ));
}
