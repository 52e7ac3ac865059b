//! The tools and results that the servers offer.

use rmcp::model::{JsonObject, ListToolsResult, Tool};
use serde_json::{Value, json};

pub fn object(value: Value) -> JsonObject {
    serde_json::from_value(value).unwrap()
}

pub fn small_tool(n: usize) -> Tool {
    let schema = json!({ "type": "object", "properties": { "id": { "type": "integer" } }, "required": ["id"] });
    Tool::new(format!("get_{n}"), "Gets one thing", object(schema))
}

/// The list in `BENCH_TOOLS`, or else 98 tools of about 1 KB.
pub fn listed_tools() -> Vec<Tool> {
    if let Some(file) = std::env::var_os("BENCH_TOOLS") {
        let list: ListToolsResult = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        return list.tools;
    }
    let tool = |n| {
        let property = |k| {
            (
                format!("option_{k}"),
                json!({ "type": "string", "description": "What this option is for. ".repeat(5) }),
            )
        };
        let input = json!({ "type": "object", "properties": JsonObject::from_iter((0..6).map(property)), "required": ["option_0"] });
        let output = json!({ "type": "object", "properties": { "result": { "type": "string" } }, "required": ["result"] });
        Tool::new(
            format!("get_{n}"),
            "What this tool does. ".repeat(8),
            object(input),
        )
        .with_raw_output_schema(object(output).into())
    };
    (0..98).map(tool).collect()
}

pub const LARGE_FIELDS: &str = "number,title,state,user.login,labels.name";

/// A page of issues, 600 KB as JSON.
pub fn large_page() -> Value {
    let user = |n: usize| {
        let url = format!("https://tracker.example/users/member-{n}");
        json!({ "login": format!("member-{n}"), "id": n, "url": url, "avatar_url": format!("{url}/avatar.png"), "admin": false })
    };
    let issue = |n: usize| {
        json!({
            "number": n,
            "title": format!("Export {n} drops its last row"),
            "state": if n.is_multiple_of(3) { "closed" } else { "open" },
            "url": format!("https://tracker.example/issues/{n}"),
            "user": user(n % 17),
            "assignees": [user(n % 5), user(n % 7)],
            "labels": [{ "name": "bug", "color": "d73a4a", "description": "Something does not work" }],
            "comments": n % 11,
            "created_at": "2026-03-01T09:30:00Z",
            "closed_at": null,
            "body": "Steps:\n1. Open \"Export\"\n2. Count the rows in the file.\n".repeat(4 + n % 9),
        })
    };
    let mut size = 0;
    let items = (0..).map(issue).take_while(|issue| {
        size += issue.to_string().len() + 1;
        size < 600_000
    });
    json!({ "next_cursor": "abc", "items": Vec::from_iter(items) })
}
