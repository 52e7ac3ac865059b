//! Adds calls up, for each tool and in all.

use std::{cmp::Reverse, collections::BTreeMap, fmt::Write};

use mcp_toolkit_pipeline::BYTES_PER_TOKEN;
use serde_json::{Value, json};

use crate::call_log::LoggedCall;

/// A smaller result is not worth a budget, as its outline would be about as long.
const LARGE_TOKENS: u64 = 1000;
const USUAL_BUDGET: u64 = 4000;
const MAX_UNREDUCED: usize = 10;

#[derive(Default)]
pub struct Summary {
    tools: BTreeMap<String, Totals>,
    pub all: Totals,
    pub skipped_lines: usize,
}

#[derive(Default)]
pub struct Totals {
    pub calls: u64,
    pub errors: u64,
    pub with_fields: u64,
    pub outcomes: BTreeMap<String, u64>,
    bytes_before: u64,
    bytes_after: u64,
    /// How many large results reached the client no smaller, and the tokens of the largest.
    pub unreduced: u64,
    pub largest_unreduced: u64,
}

fn tokens(bytes: u64) -> u64 {
    bytes / BYTES_PER_TOKEN as u64
}

impl Totals {
    fn add(&mut self, call: &LoggedCall) {
        self.calls += 1;
        self.errors += u64::from(call.is_error);
        self.with_fields += u64::from(call.fields);
        if let Some(outcome) = &call.outcome {
            *self.outcomes.entry(outcome.clone()).or_default() += 1;
        }
        self.bytes_before = self.bytes_before.saturating_add(call.bytes_before);
        self.bytes_after = self.bytes_after.saturating_add(call.bytes_after);
        let size = tokens(call.bytes_before);
        if size > LARGE_TOKENS && call.bytes_after >= call.bytes_before {
            self.unreduced += 1;
            self.largest_unreduced = self.largest_unreduced.max(size);
        }
    }

    pub fn held(&self) -> u64 {
        self.outcomes.get("held").copied().unwrap_or(0)
    }

    pub fn tokens_before(&self) -> u64 {
        tokens(self.bytes_before)
    }

    pub fn tokens_after(&self) -> u64 {
        tokens(self.bytes_after)
    }

    /// Negative where the toolkit added more than it took away, as `read_result` always does.
    pub fn tokens_saved(&self) -> i64 {
        self.tokens_before() as i64 - self.tokens_after() as i64
    }

    /// The lines of a policy file that would have held the largest unreduced result.
    pub fn policy(&self, tool: &str) -> String {
        let mut key = String::new();
        for c in tool.chars() {
            let _ = match c {
                '"' | '\\' => write!(key, "\\{c}"),
                ' '..='~' => write!(key, "{c}"),
                _ if c.is_alphanumeric() => write!(key, "{c}"),
                _ => write!(key, "\\U{:08X}", u32::from(c)),
            };
        }
        // A result's size counts its text and its structured copy, and a budget may count only one.
        let budget = (self.largest_unreduced / 3 / 100 * 100).min(USUAL_BUDGET);
        format!("[tool.\"{key}\"]\nbudget = {budget}\n")
    }

    fn to_json(&self, mut object: Value) -> Value {
        for (name, value) in [
            ("calls", json!(self.calls)),
            ("errors", json!(self.errors)),
            ("with_fields", json!(self.with_fields)),
            ("outcomes", json!(self.outcomes)),
            ("bytes_before", json!(self.bytes_before)),
            ("bytes_after", json!(self.bytes_after)),
            ("tokens_before", json!(self.tokens_before())),
            ("tokens_after", json!(self.tokens_after())),
            ("tokens_saved", json!(self.tokens_saved())),
        ] {
            object[name] = value;
        }
        object
    }
}

impl Summary {
    pub fn add(&mut self, call: LoggedCall) {
        self.all.add(&call);
        self.tools.entry(call.tool.clone()).or_default().add(&call);
    }

    /// Those that sent the most come first.
    pub fn tools(&self) -> Vec<(&String, &Totals)> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|(_, totals)| Reverse(totals.bytes_before));
        tools
    }

    /// The tools with the largest results that nothing reduced.
    pub fn unreduced(&self) -> Vec<(&String, &Totals)> {
        let mut tools = self.tools();
        tools.retain(|(_, totals)| totals.unreduced > 0);
        tools.sort_by_key(|(_, totals)| Reverse(totals.largest_unreduced));
        tools.truncate(MAX_UNREDUCED);
        tools
    }

    pub fn to_json(&self) -> Value {
        let tools = self
            .tools()
            .into_iter()
            .map(|(tool, totals)| totals.to_json(json!({ "tool": tool })));
        let unreduced = self.unreduced().into_iter().map(|(tool, totals)| {
            json!({
                "tool": tool,
                "results": totals.unreduced,
                "largest_tokens": totals.largest_unreduced,
                "policy": totals.policy(tool),
            })
        });
        json!({
            "tools": Value::from_iter(tools),
            "total": self.all.to_json(json!({})),
            "unreduced": Value::from_iter(unreduced),
            "skipped_lines": self.skipped_lines,
        })
    }
}
