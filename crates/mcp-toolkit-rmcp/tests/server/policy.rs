use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::{
    ClientHandler, ServerHandler,
    model::{CacheScope, ClientConfig, Implementation},
};
use serde_json::json;

use crate::support::*;

fn policy(level: Level) -> Policy {
    Policy::new(Base::All).with_level("test", level)
}

fn denying(pattern: &str) -> Policy {
    policy(Level::new().deny([pattern]).unwrap())
}

fn caller(name: &str) -> impl ClientHandler + use<> {
    ClientConfig::new(Default::default(), Implementation::new(name, "1"))
}

/// Names stand in for credentials, as they reach a handler on every link.
fn per_caller() -> Toolkit {
    Toolkit::new().policy_per_request(|request| {
        match request.client_info().unwrap().name.as_str() {
            "admin" => Ok(Policy::new(Base::All)),
            "reader" => Ok(policy(Level::new().read_only(true))),
            "crash" => panic!("the directory is down"),
            _ => Err("unknown caller"),
        }
    })
}

#[tokio::test]
async fn a_hidden_tool_answers_like_a_missing_one() {
    for link in Link::ALL {
        let toolkit = Toolkit::new().policy(denying("delete_*"));
        let client = link.connect((), move || toolkit.wrap(Tracker)).await;
        let missing = call_error(&link.connect((), || Tracker).await, "ghost", json!({})).await;
        assert_eq!(
            call_error(&client, "delete_issue", json!({ "number": 1 })).await,
            missing
        );
        assert_eq!(call_error(&client, "ghost", json!({})).await, missing);
        assert_eq!(
            names(&client).await,
            ["assign", "get_issue", "list_issues", "selection"]
        );
    }
}

#[tokio::test]
async fn a_manual_handler_never_runs_a_hidden_or_unlisted_tool() {
    for link in Link::ALL {
        let server = Scripted::new(
            ["delete_a", "delete_b", "read", "delete_c", "write"].map(|name| tool(name, json!({}))),
        );
        let (toolkit, inner) = (Toolkit::new().policy(denying("delete_*")), server.clone());
        let client = link.connect((), move || toolkit.wrap(inner.clone())).await;
        for name in ["delete_c", "DELETE_C"] {
            assert_eq!(
                call_error(&client, name, json!({})).await.message,
                "tool not found"
            );
        }
        assert!(server.calls().is_empty());
        assert_eq!(names(&client).await, ["read", "write"]);
        assert_eq!(texts(&call(&client, "write", json!({})).await), ["done"]);
    }
}

#[test]
fn get_tool_hides_and_advertises_as_the_list_does() {
    let server = Toolkit::new()
        .fields()
        .policy(denying("delete_*"))
        .wrap(Tracker);
    assert_eq!(server.get_tool("delete_issue"), None);
    assert!(
        server.get_tool("get_issue").unwrap().input_schema["properties"]
            .get("fields")
            .is_some()
    );
}

#[tokio::test]
async fn an_empty_allow_list_gives_no_tools() {
    let nothing = policy(Level::new().allow([""; 0]).unwrap());
    let client = connect(Toolkit::new().policy(nothing).wrap(Tracker)).await;
    assert_eq!(names(&client).await, [""; 0]);
    assert_eq!(
        call_error(&client, "list_issues", json!({})).await.message,
        "tool not found"
    );
}

#[tokio::test]
async fn each_caller_gets_its_own_list_and_call_check() {
    for link in Link::ALL {
        let toolkit = per_caller();
        let server = move || toolkit.wrap(Tracker);
        let admin = link.connect(caller("admin"), server.clone()).await;
        let reader = link.connect(caller("reader"), server).await;
        assert_eq!(names(&admin).await.len(), 5);
        assert_eq!(names(&reader).await, ["get_issue", "list_issues"]);
        assert_eq!(
            texts(&call(&admin, "delete_issue", json!({ "number": 1 })).await),
            ["deleted 1"]
        );
        assert_eq!(
            call_error(&reader, "delete_issue", json!({ "number": 1 }))
                .await
                .message,
            "tool not found"
        );
    }
}

#[tokio::test]
async fn only_a_list_that_depends_on_the_caller_turns_private() {
    let fixed = Toolkit::new().policy(denying("assign"));
    for (toolkit, scope) in [
        (fixed, CacheScope::Public),
        (per_caller(), CacheScope::Private),
    ] {
        let client = Link::MODERN
            .connect(caller("admin"), move || toolkit.wrap(Tracker))
            .await;
        let page = client.list_tools(None).await.unwrap();
        assert_eq!((page.cache_scope, page.ttl_ms), (Some(scope), Some(0)));
    }
}

#[tokio::test]
async fn a_policy_that_fails_or_panics_leaves_no_tools() {
    for name in ["stranger", "crash"] {
        let client = Link::MODERN
            .connect(caller(name), || per_caller().wrap(Tracker))
            .await;
        assert_eq!(names(&client).await, [""; 0]);
        assert_eq!(
            call_error(&client, "list_issues", json!({})).await.message,
            "tool not found"
        );
    }
}

#[tokio::test]
async fn a_later_policy_never_lifts_an_earlier_one() {
    let toolkit = per_caller()
        .policy(denying("get_*"))
        .policy(denying("assign"));
    let client = Link::MODERN
        .connect(caller("admin"), move || toolkit.wrap(Tracker))
        .await;
    assert_eq!(
        names(&client).await,
        ["delete_issue", "list_issues", "selection"]
    );
}

#[test]
fn a_rule_that_matches_no_tool_is_reported_with_the_nearest_name() {
    let unmatched = Toolkit::new()
        .policy(denying("get_docs"))
        .unmatched_rules(&[tool("query_docs", json!({}))]);
    assert_eq!(unmatched.len(), 1);
    assert_eq!(
        (unmatched[0].rule.as_str(), &unmatched[0].nearest[..]),
        ("get_docs", &["query_docs".to_owned()][..])
    );
}
