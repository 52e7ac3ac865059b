//! What each tool does.

use std::{env, process};

use serde_json::{Value, json};

use crate::{
    Mock,
    protocol::{Answer, is_modern},
};

pub fn built_in() -> Vec<Value> {
    let names = [
        "echo",
        "reply",
        "write",
        "big",
        "hang",
        "freeze",
        "crash",
        "progress",
        "notify",
        "ask",
        "set_tools",
        "about",
        "report",
    ];
    let tool = |name| {
        let mut tool = json!({ "name": name, "inputSchema": { "type": "object" } });
        match name {
            "echo" => tool["annotations"] = json!({ "readOnlyHint": true }),
            "report" => tool["execution"] = json!({ "taskSupport": "required" }),
            _ => {}
        }
        tool
    };
    names.into_iter().map(tool).collect()
}

fn text(text: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": text }] })
}

pub fn data(value: &Value) -> Value {
    let mut result = text(&value.to_string());
    result["structuredContent"] = value.clone();
    result
}

fn task(status: &str) -> Value {
    let time = "2026-01-01T00:00:00Z";
    json!({ "taskId": "task-1", "status": status, "createdAt": time, "lastUpdatedAt": time, "ttl": null, "ttlMs": null })
}

pub fn finished_task(method: &str, params: &Value) -> Value {
    let (mut task, result) = (
        task("completed"),
        data(&json!({ "title": "Findings", "body": "Long." })),
    );
    if method == "tasks/result" {
        return result;
    }
    if is_modern(params) {
        task["result"] = result;
    }
    task
}

impl Mock {
    fn reply_verbatim(&self, id: &Value, result: &str) -> Answer {
        self.write(format!(
            r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#
        ));
        None
    }

    pub fn call(&mut self, id: &Value, params: &Value, line: &str) -> Answer {
        let (name, arguments) = (
            params["name"].as_str().unwrap_or_default(),
            &params["arguments"],
        );
        let string = |key| arguments[key].as_str().unwrap_or_default();
        let number = |key| arguments[key].as_u64().unwrap_or_default();
        if let Some(result) = self.results.get(name) {
            return self.reply_verbatim(id, result);
        }
        Some(Ok(match name {
            "reply" => return self.reply_verbatim(id, string("result")),
            "big" => {
                let filler =
                    "x".repeat(number("bytes").try_into().expect("the size fits in memory"));
                return self.reply_verbatim(
                    id,
                    &format!(r#"{{"content":[{{"type":"text","text":"{filler}"}}]}}"#),
                );
            }
            "write" => {
                self.write(string("line").replace("$id", &id.to_string()));
                return None;
            }
            "hang" => return None,
            "freeze" => crate::sleep_for_ever(),
            "crash" => {
                eprintln!("panic: out of cheese");
                process::exit(7)
            }
            "progress" => {
                for step in 1..=number("count") {
                    self.notify("notifications/progress", &json!({ "progressToken": params["_meta"]["progressToken"], "progress": step }));
                }
                text("done")
            }
            "notify" => {
                self.notify(string("method"), &arguments["params"]);
                text("sent")
            }
            "ask" if !is_modern(params) => {
                self.last_id += 1;
                self.asked.insert(self.last_id, id.clone());
                let mut question = arguments.clone();
                question["id"] = json!(self.last_id);
                self.send(question);
                return None;
            }
            "ask" if params["requestState"] == "asked" => {
                data(&params["inputResponses"]["question"])
            }
            "ask" => {
                json!({ "resultType": "input_required", "inputRequests": { "question": arguments }, "requestState": "asked" })
            }
            "set_tools" => {
                self.tools = arguments["tools"].as_array().cloned().unwrap_or_default();
                if arguments["quietly"] != true {
                    self.notify("notifications/tools/list_changed", &Value::Null);
                }
                text("replaced")
            }
            "about" => data(&json!({
                "pid": process::id(),
                "era": if is_modern(params) { "modern" } else { "legacy" },
                "client": self.client.clone().unwrap_or_else(|| {
                    json!({ "capabilities": params["_meta"]["io.modelcontextprotocol/clientCapabilities"] })
                }),
                "roots": self.roots,
                "env": arguments["env"].as_str().and_then(|name| env::var(name).ok()),
            })),
            "report" if is_modern(params) => {
                let mut created = task("working");
                created["resultType"] = json!("task");
                created
            }
            "report" if params["task"].is_object() => json!({ "task": task("working") }),
            "report" => return Some(Err((-32601, "this tool runs only as a task"))),
            _ => {
                let mut result = text(line);
                result["structuredContent"] = if arguments.is_object() {
                    arguments.clone()
                } else {
                    json!({})
                };
                result
            }
        }))
    }
}
