//! What differs between protocol revisions with `initialize` (legacy) and without it (modern).

use std::cell::LazyCell;

use mcp_toolkit_pipeline::json_size;
use rmcp::model::ProtocolVersion;
use serde_json::Value;

use super::{Json, Object, json::write_value};

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

/// Larger JSON is compared as text, since decoding takes up to a hundred times its size.
const MAX_DECODED_BYTES: usize = 512 << 10;

const CACHEABLE: [&str; 6] = [
    "prompts/list",
    "resources/list",
    "resources/read",
    "resources/templates/list",
    "skills/get",
    "skills/list",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Era {
    Legacy,
    Modern,
}

impl Era {
    pub fn of(version: &ProtocolVersion) -> Self {
        if version.has_initialize() {
            Self::Legacy
        } else {
            Self::Modern
        }
    }

    /// Gives a result of the other era the form of this one.
    pub fn adopt(self, method: &str, result: &mut Object) {
        match self {
            Self::Modern => {
                result.set_default("resultType", "complete");
                if CACHEABLE.contains(&method) && result.has_text("resultType", "complete") {
                    result.set_default("ttlMs", &0);
                    result.set_default("cacheScope", "private");
                }
            }
            Self::Legacy => {
                if result.has_text("resultType", "complete") {
                    result.remove("resultType");
                }
                if CACHEABLE.contains(&method) {
                    result.retain(|key| !matches!(key, "ttlMs" | "cacheScope"));
                }
                if method == "tools/call" {
                    move_non_object_output_to_text(result);
                }
            }
        }
    }
}

/// Legacy clients take only an object as structured content.
pub(crate) fn move_non_object_output_to_text(result: &mut Object) {
    let Some(output) = result
        .get("structuredContent")
        .filter(|output| !output.is_object())
        .cloned()
    else {
        return;
    };
    result.remove("structuredContent");
    let content = result.get("content");
    let blocks = || content.and_then(Json::elements).into_iter().flatten();
    if output.is_null() && blocks().next().is_some() {
        return;
    }
    let texts = blocks().filter_map(|block| block.member("text"));
    if !is_among(&output, texts) {
        let content = with_text_first(&output, content);
        result.set("content", content);
    }
}

/// Whether one of these strings holds the output, as JSON or, for a string, as it is.
fn is_among(output: &Json, mut texts: impl Iterator<Item = Json>) -> bool {
    let decoded = |json: &[u8]| {
        let is_small = json.len() <= MAX_DECODED_BYTES;
        is_small.then(|| serde_json::from_slice::<Value>(json).ok())?
    };
    let value = decoded(output.as_bytes());
    let compact = LazyCell::new(|| Json::compact(output.as_bytes()));
    let is_output = |text: &[u8]| match &value {
        Some(value) => {
            value.as_str().map(str::as_bytes) == Some(text) || decoded(text).as_ref() == Some(value)
        }
        None => {
            text == output.as_bytes()
                || Json::compact(text).is_some_and(|text| compact.as_ref() == Some(&text))
        }
    };
    texts.any(|text| {
        text == *output
            || text
                .to_text()
                .is_some_and(|text| is_output(text.as_bytes()))
    })
}

/// The blocks of `content`, after a text block that holds `output`.
fn with_text_first(output: &Json, content: Option<&Json>) -> Json {
    let source = str::from_utf8(output.as_bytes()).expect("JSON is UTF-8");
    let others = content.and_then(|content| content.as_bytes().strip_prefix(b"["));
    let others = others.unwrap_or(b"]").trim_ascii_start();
    let opening = br#"[{"type":"text","text":"#;
    let mut text = Vec::with_capacity(opening.len() + json_size(&source) + 2 + others.len());
    text.extend_from_slice(opening);
    write_value(&mut text, source);
    text.extend_from_slice(if others == b"]" { b"}" } else { b"}," });
    text.extend_from_slice(others);
    Json(text.into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn output_that_is_no_object_ends_up_in_the_text_exactly_once() {
        let block = |text: &str| json!({ "type": "text", "text": text });
        let large = json!(vec![["a", "b"]; 100_000]);
        for output in [json!([{ "a": 1 }]), json!("a \"word\""), large] {
            let (compact, pretty) = (block(&output.to_string()), block(&format!("{output:#}")));
            for (content, expected) in [
                (json!(null), json!([compact])),
                (json!([]), json!([compact])),
                (json!([block("[2]")]), json!([compact, block("[2]")])),
                (json!([7, pretty]), json!([7, pretty])),
            ] {
                let mut result = Object::default()
                    .with("content", &content)
                    .with("structuredContent", &output);
                move_non_object_output_to_text(&mut result);
                assert_eq!(
                    result.decode::<Value>().unwrap(),
                    json!({ "content": expected })
                );
            }
        }
    }
}
