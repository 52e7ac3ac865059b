use std::{io, sync::Arc};

use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_pipeline::{
    Caller, HeldResult, JsonObject, MemoryStore, Outcome, Pipeline, Step, Store,
};
use serde_json::{Value, json};

use crate::support::*;

const TOKENS: usize = 500;
const BYTES: usize = 3 * TOKENS;

fn issues() -> Value {
    let issue = |n| json!({ "number": n, "comments": n * 7 % 100, "body": "words ".repeat(20) });
    json!({ "items": Vec::from_iter((1..100).map(issue)) })
}

fn server(result: Value) -> Server {
    let schema = json!({ "outputSchema": { "type": "object" } });
    let pipeline = Pipeline::new().fields().budget(TOKENS).unwrap();
    Server::new(pipeline, [tool_with("list", schema)]).returning(result)
}

fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

#[test]
fn a_question_about_a_large_result_takes_two_calls_and_one_run() {
    let mut server = server(text_result(&issues().to_string()));
    let held = server.call("list", json!({}));
    let id = held_id(&held);
    assert_eq!(server.last_heard().outcome, Outcome::Held);
    for word in [&id, "read_result", "items", "comments"] {
        assert!(texts(&held)[0].contains(word), "{word} in {held}");
    }
    let question = json!({ "result": id, "fields": "number", "sort": "-comments", "limit": 1 });
    let answer = server.call("read_result", question);
    assert!(texts(&answer)[0].contains(r#"{"number":57"#), "{answer}");
    assert_eq!(server.runs.len(), 1);
}

#[test]
fn a_result_within_the_budget_is_untouched_and_binary_blocks_do_not_count() {
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "A".repeat(90_000) });
    let result = json!({ "content": [image, text_block(&"\n".repeat(BYTES))] });
    assert_eq!(server(result.clone()).call("list", json!({})), result);

    let result = json!({ "content": [image, text_block(&"\n".repeat(BYTES + 1))] });
    let held = server(result).call("list", json!({}));
    held_id(&held);
    assert_eq!(held["content"][0], image);
}

#[test]
fn fields_is_applied_before_the_size_is_judged() {
    let mut server = server(text_result(&issues().to_string()));
    let result = server.call("list", json!({ "fields": "number" }));
    assert_eq!(first_json(&result)["items"][98], json!({ "number": 99 }));

    let wrong_guess = server.call("list", json!({ "fields": "titel" }));
    held_id(&wrong_guess);
    assert!(texts(&wrong_guess)[1].contains("titel"));
    assert!(readable_size(&wrong_guess) <= BYTES);
}

#[test]
fn the_list_gains_a_reader_that_no_allow_list_hides_and_loses_output_schemas() {
    let mut server = server(json!({}));
    let only_list = Level::new().allow(["list"]).unwrap().read_only(false);
    server.caller = Caller::default().policy(Policy::new(Base::All).with_level("run", only_list));
    let listed = server.list();
    assert_eq!(server.names(), ["list", "read_result"]);
    assert_eq!(listed[0].output_schema, None);
    assert_eq!(listed[1].rest["annotations"]["readOnlyHint"], true);
}

#[test]
fn the_reader_makes_way_for_a_tool_of_its_name_even_with_no_listing() {
    let mut server = server(text_result(&"x".repeat(5_000)));
    server.tools.push(tool("read_result"));
    let held = server.call("read_result", json!({}));
    assert!(texts(&held)[0].contains("toolkit_read_result("));
    let page = server.call("toolkit_read_result", json!({ "result": held_id(&held) }));
    assert!(texts(&page)[0].starts_with("xxx"));
    assert_eq!(
        server.names(),
        ["list", "read_result", "toolkit_read_result"]
    );
}

#[test]
fn an_unknown_id_leads_to_the_readers_of_servers_that_hold_results_themselves() {
    let mut server = server(text_result("small"));
    let readers = ["a", "b"].map(|id| on_server(id, tool("read_result")));
    server.tools.extend(readers);
    server.caller = Caller::default().policy(denying("b__*"));
    let unknown = json!({ "result": format!("r{}", "0".repeat(24)) });
    let answer = server.call("read_result", unknown);
    assert!(refusal(&answer).contains("try a__read_result."), "{answer}");
}

#[test]
fn structured_content_that_repeats_the_text_is_held_once() {
    let (data, rows) = (issues(), issues()["items"].clone());
    let pretty = serde_json::to_string_pretty(&data).unwrap();
    let row_texts = Vec::from_iter(rows.as_array().unwrap().iter().map(Value::to_string));
    for (blocks, structured) in [
        (vec![pretty.clone()], data.clone()),
        (vec![pretty.clone()], json!({ "result": data })),
        (vec![pretty.clone()], json!({ "content": pretty })),
        (row_texts, json!({ "result": rows })),
    ] {
        let content = Vec::from_iter(blocks.iter().map(|text| text_block(text)));
        let mut server = server(json!({ "content": content, "structuredContent": structured }));
        let held = server.call("list", json!({}));
        assert_eq!(held.get("structuredContent"), None);
        assert!(!texts(&held)[0].contains("held apart"), "{held}");
        assert_eq!(server.exact_text(&held_id(&held)), blocks.join("\n"));
    }
}

#[test]
fn text_and_structured_content_that_differ_can_both_be_read() {
    let table = "| row |\n".repeat(400);
    let mut server =
        server(json!({ "content": [text_block(&table)], "structuredContent": issues() }));
    let held = server.call("list", json!({}));
    assert_eq!(server.exact_text(&held_id(&held)), issues().to_string());
    let (_, rest) = texts(&held)[0]
        .split_once("Its text is held apart, as \"")
        .unwrap();
    assert_eq!(server.exact_text(rest.split('"').next().unwrap()), table);
}

#[test]
fn small_parts_beside_a_large_one_stay_in_the_reply() {
    let resource = json!({ "uri": "db://issues", "text": issues().to_string() });
    let content = [
        text_block("99 issues"),
        json!({ "type": "resource", "resource": resource }),
    ];
    let mut server = server(json!({ "content": content }));
    let held = server.call("list", json!({}));
    assert_eq!(texts(&held)[1..], ["99 issues", "db://issues"]);
    assert_eq!(server.exact_text(&held_id(&held)), issues().to_string());
}

#[test]
fn a_large_error_is_held_and_stays_an_error() {
    let trace = "at frame\n".repeat(1_000);
    let mut server = server(json!({ "content": [text_block(&trace)], "isError": true }));
    let held = server.call("list", json!({}));
    assert!(refusal(&held).contains("at frame"));
    assert_eq!(server.last_heard().outcome, Outcome::ToolError);
    assert_eq!(server.exact_text(&held_id(&held)), trace);
}

#[test]
fn a_caller_cannot_read_what_its_policy_would_have_denied() {
    let mut server = server(text_result(&issues().to_string()));
    let id = held_id(&server.call("list", json!({})));
    let unknown = server.call("read_result", json!({ "result": format!("r{:024}", 0) }));
    assert!(refusal(&unknown).contains("call the tool again"));

    let read_only = Policy::new(Base::All).with_level("guest", Level::new().read_only(true));
    for policy in [denying("list"), read_only] {
        server.caller = Caller::default().policy(policy);
        assert_eq!(server.call("read_result", json!({ "result": id })), unknown);
    }
    server.caller = Caller::default().policy(denying("other"));
    assert_eq!(server.exact_text(&id), issues().to_string());
}

#[test]
fn bad_arguments_say_what_to_send() {
    let mut server = server(text_result(&issues().to_string()));
    let id = held_id(&server.call("list", json!({})));
    for (arguments, expected) in [
        (json!({}), "`result` must be the id"),
        (
            json!({ "result": "../etc/passwd" }),
            "`result` must be the id",
        ),
        (json!({ "result": id, "where": "coments>5" }), "comments"),
    ] {
        let result = server.call("read_result", arguments);
        assert!(refusal(&result).contains(expected), "{result}");
    }
}

#[test]
fn a_tasks_result_is_held_too() {
    let mut server = server(json!({}));
    let step = (server.pipeline).before(&server.tools, "list", JsonObject::new(), &server.caller);
    let Step::Run(call, _) = step else {
        panic!("{step:?}");
    };
    call.task_started("task-1", None);
    let mut result = text_result(&issues().to_string());
    server.pipeline.task_completed("task-1", &mut result);
    assert_eq!(server.exact_text(&held_id(&result)), issues().to_string());
}

#[test]
fn the_least_recently_read_result_goes_first() {
    let mut server = server(text_result(&"line\n".repeat(2_000)));
    server.pipeline = server.pipeline.store(MemoryStore::new(25_000));
    let hold = |server: &mut Server| held_id(&server.call("list", json!({})));
    let is_held = |server: &mut Server, id: &str| {
        server.call("read_result", json!({ "result": id }))["isError"] == false
    };
    let (first, second) = (hold(&mut server), hold(&mut server));
    assert!(is_held(&mut server, &first));
    let third = hold(&mut server);
    assert!(!is_held(&mut server, &second));
    assert!(is_held(&mut server, &first) && is_held(&mut server, &third));
}

/// Keeps results as files, as a store that replicas share would.
struct Folder(std::path::PathBuf);

impl Store for Folder {
    fn put(&self, id: &str, result: Arc<HeldResult>) -> io::Result<()> {
        std::fs::write(self.0.join(id), serde_json::to_vec(&result)?)
    }

    fn get(&self, id: &str) -> Option<Arc<HeldResult>> {
        serde_json::from_slice(&std::fs::read(self.0.join(id)).ok()?).ok()
    }
}

#[test]
fn replicas_can_share_a_store_and_a_failing_one_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let result = text_result(&issues().to_string());
    let [mut one, mut other] = [(); 2].map(|()| {
        let mut server = server(result.clone());
        server.pipeline = server.pipeline.store(Folder(folder.path().to_owned()));
        server
    });
    let id = held_id(&one.call("list", json!({})));
    assert_eq!(other.exact_text(&id), issues().to_string());

    folder.close().unwrap();
    assert_eq!(one.call("list", json!({})), result);
}

#[test]
fn held_results_outlive_a_change_of_rules() {
    let mut server = server(text_result(&issues().to_string()));
    let id = held_id(&server.call("list", json!({})));
    server.pipeline = (Pipeline::new().budget(900).unwrap()).continuing(&server.pipeline);
    assert_eq!(server.exact_text(&id), issues().to_string());
}

#[test]
fn a_budget_too_small_for_a_reply_is_refused() {
    assert_eq!(
        Pipeline::new().budget(199).unwrap_err().to_string(),
        "a budget of 199 tokens is too small for a reply; give at least 200"
    );
}
