//! What happens to a result after the tool has run.

use mcp_schema_mutation::ConversationId;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use serde_json::{Value, json};

use super::Fields;

/// The changes that one call's result is due.
#[derive(Clone, Default)]
pub(super) struct Edit {
    pub fields: Option<Fields>,
    pub conversation_id: Option<ConversationId>,
    /// Whether the advertised output schema has a place for the id.
    pub is_id_declared: bool,
}

impl Edit {
    pub fn is_empty(&self) -> bool {
        self.fields.is_none() && self.conversation_id.is_none()
    }

    pub fn apply(&self, result: &mut impl ToolResult) {
        let is_error = result.is_error();
        if let Some(fields) = self.fields.as_ref().filter(|_| !is_error) {
            let (texts, structured) = result.copies();
            if let Some(note) = fields.prune_result(texts, structured).note() {
                result.append_text(note);
            }
        }
        if let Some(id) = self.conversation_id {
            // An error's structured content is not bound by the output schema, so it is not ours to extend.
            if let Some(structured) = result
                .copies()
                .1
                .filter(|_| self.is_id_declared && !is_error)
            {
                id.mirror(structured);
            }
            result.append_text(id.to_text());
        }
    }
}

/// A tool's result: typed when it answers a call, plain JSON when it ends a task.
pub(super) trait ToolResult: Serialize {
    fn is_error(&self) -> bool;
    /// The text of each text block, and the structured content.
    fn copies(&mut self) -> (impl Iterator<Item = &mut String>, Option<&mut Value>);
    fn append_text(&mut self, text: String);
}

impl ToolResult for CallToolResult {
    fn is_error(&self) -> bool {
        self.is_error == Some(true)
    }

    fn copies(&mut self) -> (impl Iterator<Item = &mut String>, Option<&mut Value>) {
        let texts = self.content.iter_mut().filter_map(|block| match block {
            ContentBlock::Text(block) => Some(&mut block.text),
            _ => None,
        });
        (texts, self.structured_content.as_mut())
    }

    fn append_text(&mut self, text: String) {
        self.content.push(ContentBlock::text(text));
    }
}

impl ToolResult for JsonObject {
    fn is_error(&self) -> bool {
        self.get("isError").is_some_and(|flag| flag == true)
    }

    fn copies(&mut self) -> (impl Iterator<Item = &mut String>, Option<&mut Value>) {
        let (mut blocks, mut structured) = (None, None);
        for (key, value) in self {
            match key.as_str() {
                "content" => blocks = value.as_array_mut(),
                "structuredContent" => structured = Some(value),
                _ => {}
            }
        }
        let text_blocks = blocks
            .into_iter()
            .flatten()
            .filter(|block| block["type"] == "text");
        let texts = text_blocks.filter_map(|block| match block.get_mut("text")? {
            Value::String(text) => Some(text),
            _ => None,
        });
        (texts, structured)
    }

    fn append_text(&mut self, text: String) {
        if let Value::Array(blocks) = self.entry("content").or_insert_with(|| json!([])) {
            blocks.push(json!({ "type": "text", "text": text }));
        }
    }
}
