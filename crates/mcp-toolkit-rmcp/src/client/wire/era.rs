//! What differs between protocol revisions with `initialize` (legacy) and without it (modern).

use rmcp::model::{ContentBlock, ProtocolVersion};
use serde_json::Value;

use super::{Json, Object};

pub(crate) const PROTOCOL_VERSION: &str = "io.modelcontextprotocol/protocolVersion";
pub(crate) const CLIENT_INFO: &str = "io.modelcontextprotocol/clientInfo";
pub(crate) const CLIENT_CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
pub(crate) const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";
pub(crate) const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
pub(crate) const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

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
    let mut blocks = result
        .get("content")
        .and_then(Json::items)
        .unwrap_or_default();
    let value = output.decode::<Value>().ok();
    let repeats_it = |block: &Json| {
        let text = block
            .members()
            .and_then(|block| block.read::<String>("text"));
        text.is_some_and(|text| {
            value.as_ref().is_some_and(|value| *value == text)
                || serde_json::from_str(&text).ok() == value
        })
    };
    if !blocks.iter().any(repeats_it) && (blocks.is_empty() || !output.is_null()) {
        let text = ContentBlock::text(String::from_utf8_lossy(output.as_bytes()));
        blocks.insert(0, Json::of(&text));
        result.set("content", Json::array(blocks));
    }
}
