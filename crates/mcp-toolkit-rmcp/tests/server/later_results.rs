//! Results that arrive after input-required, or through a task.

use std::sync::mpsc;

use mcp_schema_mutation::Injection;
use mcp_toolkit_rmcp::server::{Outcome, Toolkit};
use rmcp::model::*;
use serde_json::json;

use crate::support::{Link, Scripted, connect, object, request, tool};

const ID: &str = "0198c2f4-7a10-7b3e-9c55-1d2e3f405162";

#[tokio::test]
async fn the_retry_after_input_required_is_stripped_and_pruned_like_the_first_try() {
    let server = Scripted::new([tool("get", json!({}))]).answering(|request, _| {
        Ok(match request.request_state {
            None => InputRequiredResult::from_request_state("opaque").into(),
            Some(_) => CallToolResult::structured(json!({ "id": 1, "x": 0 })).into(),
        })
    });
    let toolkit = || Toolkit::new().fields().inject(Injection::all());
    let mut request = request("get", json!({ "fields": "id", "context": "why" }));
    let first = connect(toolkit().wrap(server.clone()))
        .await
        .call_tool_once(request.clone())
        .await
        .unwrap();
    let CallToolResponse::InputRequired(question) = first else {
        panic!("{first:?}")
    };
    assert_eq!(
        (question.request_state.as_deref(), &question.input_requests),
        (Some("opaque"), &None)
    );

    request.request_state = question.request_state;
    request.input_responses = Some([("sure".to_owned(), json!({ "action": "accept" }))].into());
    let result = connect(toolkit().wrap(server.clone()))
        .await
        .call_tool(request.clone())
        .await
        .unwrap();
    assert_eq!(result.structured_content, Some(json!({ "id": 1 })));
    let retry = server.calls().pop().unwrap();
    assert_eq!(
        (retry.request_state, retry.input_responses),
        (request.request_state, request.input_responses)
    );
    assert_eq!(server.last_arguments(), json!({}));
}

#[tokio::test]
async fn a_tasks_result_is_edited_on_every_fetch_and_observed_once() {
    let block = |text: &str| json!({ "type": "text", "text": text });
    let unknown = json!({ "type": "hologram", "text": r#"{"x":0}"# });
    let whole = json!({ "content": [block(r#"{"id":1,"x":0}"#), unknown], "structuredContent": { "id": 1, "x": 0 } });
    for link in Link::ALL.into_iter().filter(|link| link.modern) {
        let server = Scripted::new([tool("get", json!({}))]).returning_later(whole.clone());
        let (sender, outcomes) = mpsc::channel();
        let toolkit = Toolkit::new()
            .fields()
            .inject(Injection::all())
            .on_call(move |call| sender.send(call.outcome).unwrap());
        let config = ClientConfig::new(
            ClientCapabilities::builder().enable_tasks().build(),
            Implementation::new("c", "1"),
        );
        let client = link
            .connect(config, move || toolkit.wrap(server.clone()))
            .await;

        let started = client
            .call_tool_once(request(
                "get",
                json!({ "fields": "id", "conversation_id": ID }),
            ))
            .await
            .unwrap();
        let CallToolResponse::Task(created) = started else {
            panic!("{started:?}")
        };
        for _ in 0..2 {
            let fetched = client
                .get_task(GetTaskParams::new(&created.task.task_id))
                .await
                .unwrap();
            let content = [
                block(r#"{"id":1}"#),
                unknown.clone(),
                block(&json!({ "conversation_id": ID }).to_string()),
            ];
            let result = object(json!({ "content": content, "structuredContent": { "id": 1 } }));
            assert_eq!(fetched.task.payload, TaskPayload::Completed { result });
        }
        assert_eq!(
            Vec::from_iter(outcomes.try_iter()),
            [Outcome::TaskStarted, Outcome::Success]
        );
    }
}
