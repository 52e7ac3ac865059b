use std::{
    fmt::{Debug, Write},
    sync::mpsc::{self, Receiver, Sender},
};

use mcp_schema_mutation::Injection;
use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::server::{Call, Outcome, Toolkit};
use serde_json::json;
use tracing::{Event, Metadata, field::Field, span};

use crate::support::*;

fn observed(toolkit: Toolkit) -> (Toolkit, Receiver<Call>) {
    let (sender, calls) = mpsc::channel();
    (
        toolkit.on_call(move |call| sender.send(call.clone()).unwrap()),
        calls,
    )
}

#[tokio::test]
async fn it_hears_the_intent_and_the_sizes_but_no_data() {
    let (toolkit, calls) = observed(
        Toolkit::new()
            .fields()
            .inject(Injection::all().return_conversation_id(false)),
    );
    let client = connect(toolkit.wrap(Tracker)).await;
    let whole = call(
        &connect(Tracker).await,
        "get_issue",
        json!({ "number": 4242 }),
    )
    .await;
    let arguments =
        json!({ "number": 4242, "fields": "title", "context": "Triage", "llm_model": "m-1" });
    let result = call(&client, "get_issue", arguments).await;

    let call = calls.try_recv().unwrap();
    assert_eq!(
        (
            call.tool.as_str(),
            call.intent.as_deref(),
            call.model.as_deref()
        ),
        ("get_issue", Some("Triage"), Some("m-1"))
    );
    assert_eq!(
        (call.outcome, call.conversation_id.is_some()),
        (Outcome::Success, true)
    );
    assert_eq!(
        (call.bytes_before, call.bytes_after),
        (
            json!(whole).to_string().len(),
            json!(result).to_string().len()
        )
    );
    assert!(!format!("{call:?}").contains("Issue"));
}

#[tokio::test]
async fn a_tools_own_context_is_not_taken_for_intent() {
    let (toolkit, calls) = observed(Toolkit::new().inject(Injection::all()));
    let client =
        connect(toolkit.wrap(Scripted::new([tool("apply", json!({ "context": {} }))]))).await;
    call(&client, "apply", json!({ "context": "prod" })).await;
    assert_eq!(calls.try_recv().unwrap().intent, None);
}

#[tokio::test]
async fn every_way_to_end_has_its_outcome() {
    let policy =
        Policy::new(Base::All).with_level("global", Level::new().deny(["delete_*"]).unwrap());
    let (toolkit, calls) = observed(Toolkit::new().fields().policy(policy));
    let client = connect(toolkit.wrap(Tracker)).await;
    for (name, arguments, outcome) in [
        ("get_issue", json!({ "number": 1 }), Outcome::Success),
        ("get_issue", json!({ "number": "one" }), Outcome::ToolError),
        (
            "get_issue",
            json!({ "number": 1, "fields": "titel" }),
            Outcome::Refused,
        ),
        ("delete_issue", json!({ "number": 1 }), Outcome::Denied),
        ("ghost", json!({}), Outcome::Failed),
    ] {
        let answer = client.call_tool(request(name, arguments)).await;
        assert_eq!(
            Vec::from_iter(calls.try_iter().map(|call| call.outcome)),
            [outcome]
        );
        assert_eq!(
            outcome.is_error(),
            answer.map_or(true, |result| result.is_error == Some(true))
        );
    }
}

#[tokio::test]
async fn an_observer_that_panics_harms_neither_the_call_nor_the_next_observer() {
    let (toolkit, calls) = observed(Toolkit::new().on_call(|_| panic!("the disk is full")));
    let client = connect(toolkit.wrap(Tracker)).await;
    assert_eq!(
        texts(&call(&client, "delete_issue", json!({ "number": 1 })).await),
        ["deleted 1"]
    );
    assert_eq!(calls.try_recv().unwrap().outcome, Outcome::Success);
}

/// Sends each call's event as one line.
struct Lines(Sender<String>);

impl tracing::Subscriber for Lines {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "mcp_toolkit::call"
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, "{field}={value:?} ").unwrap()
        });
        // Other tests go on after the receiver is gone.
        self.0.send(line).ok();
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test]
async fn each_call_is_one_event_in_which_the_callers_text_stays_text() {
    // Global, since other tests' threads would race a scoped subscriber over the cached interest.
    let (sender, lines) = mpsc::channel();
    tracing::subscriber::set_global_default(Lines(sender)).unwrap();
    let client = connect(
        Toolkit::new()
            .inject(Injection::all())
            .wrap(Scripted::new([tool("traced", json!({}))])),
    )
    .await;
    call(
        &client,
        "traced",
        json!({ "context": "a\n\u{1b}[2J", "secret": "hunter2" }),
    )
    .await;

    let ours: Vec<_> = lines
        .try_iter()
        .filter(|line| line.contains(r#"tool="traced""#))
        .collect();
    let [line] = &ours[..] else {
        panic!("{ours:?}")
    };
    assert!(
        line.contains(r#"intent="a\n\u{1b}[2J""#) && line.contains("outcome=Success"),
        "{line}"
    );
    assert!(!line.contains("hunter2"));
}
