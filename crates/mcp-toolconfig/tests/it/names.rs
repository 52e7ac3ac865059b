//! Server parts, exposed names, and names that hold the separator themselves.

use mcp_toolconfig::{Policy, Server, Tool};
use serde_json::json;

use crate::{allows_on, policy};

fn allowing(rule: &str) -> Policy {
    policy(json!({ "allow": [rule] }))
}

fn denying(rule: &str) -> Policy {
    policy(json!({ "deny": [rule] }))
}

fn among(policy: Policy, servers: &[&str]) -> Policy {
    policy
        .for_servers(servers.iter().copied().map(Server::new))
        .unwrap()
}

#[test]
fn a_rule_without_a_server_part_matches_own_names_on_every_server() {
    assert!(allows_on(&allowing("read_*"), "files", "read_file"));
    assert!(!allows_on(&allowing("files*"), "files", "read_file"));
    assert!(!allows_on(&denying("delete_*"), "files", "delete_file"));
    assert!(allows_on(&denying("git_*"), "git", "status"));
}

#[test]
fn a_server_part_matches_the_id_or_the_prefix() {
    let server = Server::new("io.example/maps").with_prefix("maps");
    let tool = Tool::new("pin.add")
        .on_server(server)
        .exposed_as("maps__pin_add");
    for rule in [
        "io.example/maps__pin.add",
        "maps__pin.add",
        "maps__pin_add",
        "io.*__pin*",
        "*__*",
    ] {
        assert!(allowing(rule).allows(tool), "{rule}");
        assert!(!denying(rule).allows(tool), "{rule}");
    }
}

#[test]
fn a_server_cannot_name_its_way_into_anothers_allow_rule() {
    for rule in [
        "tracker__*",
        "tracker__read",
        "track*__read",
        "*tracker__read",
        "*er__*",
    ] {
        assert!(allows_on(&allowing(rule), "tracker", "read"), "{rule}");
        for name in ["tracker__read", "_tracker__read", "read"] {
            assert!(!allows_on(&allowing(rule), "evil", name), "{rule} {name}");
        }
    }
}

#[test]
fn a_star_does_not_span_the_separator() {
    assert!(!allows_on(&allowing("*__read"), "evil", "wipe__read"));
    assert!(!allows_on(&allowing("tracker*read"), "tracker", "read"));
}

#[test]
fn an_id_that_extends_anothers_is_out_of_that_servers_reach() {
    for (rule, longer_id, pose) in [("a__b__*", "a__b", "b__x"), ("a___*", "a_", "_x")] {
        for policy in [allowing(rule), among(allowing(rule), &["a", longer_id])] {
            assert!(allows_on(&policy, longer_id, "x"), "{rule}");
            assert!(!allows_on(&policy, "a", pose), "{rule}");
        }
        assert!(!allows_on(&allowing("a__*"), longer_id, "x"));
        assert!(allows_on(&denying("a__*"), longer_id, "x"));
    }
}

#[test]
fn an_exposed_name_cannot_take_a_rule_about_another_known_server() {
    let policy = among(allowing("a__b__x"), &["a", "a__b"]);
    assert!(allows_on(&policy, "a__b", "x"));
    assert!(!allows_on(&policy, "a", "b__x"));
}

#[test]
fn tools_of_a_nested_gateway_can_be_allowed() {
    assert!(allows_on(&allowing("gw__git__log"), "gw", "git__log"));
    let policy = among(allowing("gw__git__*"), &["gw", "git"]);
    assert!(allows_on(&policy, "gw", "git__log"));
    assert!(!allows_on(&policy, "git", "log"));
}

#[test]
fn a_deny_takes_every_reading() {
    let policy = denying("a__b__*");
    assert!(!allows_on(&policy, "a__b", "x"));
    assert!(!allows_on(&policy, "a", "b__x"));
    assert!(!allows_on(&policy, "gw", "a__b__x"));
    assert!(allows_on(&policy, "a", "x"));
}

#[test]
fn a_renamed_tool_is_denied_under_either_name() {
    let tool = Tool::new("list").exposed_as("index");
    for rule in ["list", "index", "li*", "ind*"] {
        assert!(!denying(rule).allows(tool), "{rule}");
    }
    let tool = tool.on_server(Server::new("db")).exposed_as("db__index");
    for rule in ["list", "index", "db__list", "db__index", "db__ind*"] {
        assert!(!denying(rule).allows(tool), "{rule}");
    }
}

#[test]
fn an_exposed_name_is_allowed_only_when_spelt_exactly() {
    let tool = Tool::new("list").exposed_as("index");
    assert!(allowing("index").allows(tool));
    assert!(!allowing("ind*").allows(tool));
}

#[test]
fn a_lone_servers_names_match_whole_even_with_the_separator() {
    let tool = Tool::new("git__log");
    for tool in [tool, tool.on_server(Server::lone("gw"))] {
        for rule in ["git__log", "git__*", "git*log", "*__log"] {
            assert!(allowing(rule).allows(tool), "{rule}");
            assert!(!denying(rule).allows(tool), "{rule}");
        }
        assert!(!allowing("log").allows(tool));
    }
}

#[test]
fn a_rule_written_for_several_servers_still_holds_for_one() {
    assert!(!denying("files__write").allows(Tool::new("write").on_server(Server::lone("files"))));
    assert!(!denying("*__write").allows(Tool::new("write")));
}

#[test]
fn a_separator_at_either_end_is_part_of_the_name() {
    assert!(allows_on(&allowing("__init__"), "py", "__init__"));
    assert!(!allows_on(
        &among(denying("__*"), &["py"]),
        "py",
        "__init__"
    ));
}
