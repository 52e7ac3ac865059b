//! The calls that each client makes, and what must come of them.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::interop::LEGACY;

const CONVERSATION: &str = "01890a5d-ac96-774b-bcce-b302099a8057";

pub struct Case {
    pub tool: String,
    arguments: Value,
    expected: Expected,
}

enum Expected {
    /// The client accepts the result, whose copies hold this data and the conversation id.
    Data { text: Value, structured: Value },
    /// The client accepts an error result that says this.
    Refusal(&'static str),
    /// The client throws, because the result breaks the output schema.
    Invalid,
    /// The tool is not listed, and calling it is a protocol error.
    Hidden,
}

/// Proves that the clients validate: unless the schema is relaxed, a missing member is fatal.
pub fn controls() -> Vec<Case> {
    let control = |tool: &str| Case {
        tool: tool.into(),
        arguments: json!({}),
        expected: Expected::Invalid,
    };
    vec![control("user_without_id"), control("user_with_text_id")]
}

/// For `interop-server`, whose tools are listed with this prefix.
pub fn tracker(prefix: &str) -> Vec<Case> {
    let case =
        |tool, arguments, expected| Case::injected(format!("{prefix}{tool}"), arguments, expected);
    let data = |data: Value| Expected::Data {
        text: data.clone(),
        structured: data,
    };
    let whole = json!({
        "number": 2,
        "title": "Issue 2",
        "author": { "login": "ada", "id": 10 },
        "assignee": null,
        "state": { "kind": "closed", "since": 2026, "reason": "fixed" },
    });
    vec![
        case("get_issue", json!({ "number": 2 }), data(whole)),
        case(
            "get_issue",
            json!({ "number": 1, "fields": "title,author.login" }),
            data(json!({ "title": "Issue 1", "author": { "login": "ada" } })),
        ),
        case(
            "get_issue",
            json!({ "number": 2, "fields": "state.since" }),
            data(json!({ "state": { "since": 2026 } })),
        ),
        case(
            "list_issues",
            json!({ "fields": "assignee.id" }),
            data(
                json!({ "total": 2, "issues": [{ "assignee": { "id": 20 } }, { "assignee": null }] }),
            ),
        ),
        case(
            "recent_issues",
            json!({ "fields": "number" }),
            data(json!([{ "number": 2 }, { "number": 1 }])),
        ),
        case(
            "get_thread",
            json!({ "fields": "id,replies.text" }),
            data(json!({ "id": 1, "replies": [{ "text": "Same here" }] })),
        ),
        case(
            "get_issue",
            json!({ "number": 1, "fields": "titel" }),
            Expected::Refusal("unknown field(s): titel"),
        ),
        case("delete_issue", json!({ "number": 1 }), Expected::Hidden),
        case(
            "user_with_text_id",
            json!({ "fields": "id" }),
            Expected::Invalid,
        ),
    ]
}

/// For the output schemas that zod and pydantic write, and for their wrappers around a result.
pub fn real_servers(json_file: &Path) -> Vec<Case> {
    let case = |tool: &str, arguments, text, structured| {
        Case::injected(tool.into(), arguments, Expected::Data { text, structured })
    };
    let graph = json!({ "entities": [{ "name": "Oslo" }] });
    let cities = json!([{ "name": "Oslo" }, { "name": "Lima" }]);
    let port = json!({ "port": 80 });
    vec![
        case(
            "memory__read_graph",
            json!({ "fields": "entities.name" }),
            graph.clone(),
            graph,
        ),
        case(
            "files__read_text_file",
            json!({ "path": json_file, "fields": "port" }),
            port.clone(),
            json!({ "content": port.to_string() }),
        ),
        case(
            "fastmcp__cities",
            json!({ "fields": "name" }),
            cities.clone(),
            json!({ "result": cities }),
        ),
    ]
}

impl Case {
    fn injected(tool: String, mut arguments: Value, expected: Expected) -> Self {
        arguments["context"] = "Checking a client".into();
        arguments["conversation_id"] = CONVERSATION.into();
        arguments["llm_model"] = "none".into();
        Self {
            tool,
            arguments,
            expected,
        }
    }

    pub fn listed_tool(&self) -> Option<&str> {
        (!matches!(self.expected, Expected::Hidden)).then_some(&self.tool)
    }

    pub fn call(&self) -> Value {
        json!({ "name": self.tool, "arguments": self.arguments })
    }

    /// Judges the tool as the client listed it, and the outcome of the call.
    pub fn check(
        &self,
        listed: Option<&Value>,
        outcome: &Value,
        version: &str,
    ) -> anyhow::Result<()> {
        let (result, error) = (
            &outcome["result"],
            outcome["error"].as_str().unwrap_or_default(),
        );
        match &self.expected {
            Expected::Data { text, structured } => {
                let tool = listed.context("the tool is not listed")?;
                self.check_declared(tool)?;
                // The legacy era has structured content only for objects.
                let structured =
                    Some(structured).filter(|data| data.is_object() || version != LEGACY);
                ensure!(
                    tool["outputSchema"].is_object() == structured.is_some(),
                    "the output schema is {}",
                    tool["outputSchema"]
                );
                // A member added to a recursive root would belong to every level.
                let mirrors = !tool["outputSchema"].to_string().contains(r##""$ref":"#""##);
                check_data(result, text, structured, mirrors)?;
            }
            Expected::Refusal(reason) => ensure!(
                result["isError"] == true && result["content"].to_string().contains(reason),
                "expected an error result that says {reason:?}"
            ),
            Expected::Invalid => ensure!(
                error.to_lowercase().contains("structured content"),
                "expected the client to reject the structured content"
            ),
            Expected::Hidden => {
                ensure!(listed.is_none(), "the tool is listed");
                ensure!(
                    error.contains("tool not found"),
                    "expected the tool to be missing"
                );
            }
        }
        Ok(())
    }

    fn check_declared(&self, tool: &Value) -> anyhow::Result<()> {
        let declared = &tool["inputSchema"]["properties"];
        for (name, _) in self.arguments.as_object().into_iter().flatten() {
            ensure!(
                declared.get(name).is_some(),
                "the input schema lacks `{name}`"
            );
        }
        Ok(())
    }
}

fn check_data(
    result: &Value,
    text: &Value,
    structured: Option<&Value>,
    mirrors: bool,
) -> anyhow::Result<()> {
    let conversation = json!({ "conversation_id": CONVERSATION });
    let blocks = result["content"].as_array().context("expected a result")?;
    let texts: Vec<Value> = blocks
        .iter()
        .map(|block| serde_json::from_str(block["text"].as_str().unwrap_or_default()))
        .collect::<Result<_, _>>()?;
    ensure!(
        texts.iter().eq([text, &conversation]),
        "expected the texts {text} and {conversation}"
    );

    let mut structured = structured.cloned().unwrap_or_default();
    if mirrors && structured.is_object() {
        structured["_mcp_instructions"] = conversation;
    }
    ensure!(
        result["structuredContent"] == structured,
        "expected the structured content {structured}"
    );
    Ok(())
}
