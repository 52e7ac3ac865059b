//! Between rmcp's types and the pipeline's.

use std::sync::Arc;

use mcp_toolkit_pipeline::{Answer, JsonObject, Part, Tool, ToolResult, json_size};
use rmcp::model::{self, CallToolResult, ContentBlock, ResourceContents};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The schemas are shared, not copied.
pub(crate) fn to_pipeline(tool: &model::Tool) -> Tool {
    fn add(rest: &mut JsonObject, key: &str, member: &Option<impl Serialize>) {
        if let Some(value) = member {
            rest.insert(key.to_owned(), json!(value));
        }
    }

    let mut rest = JsonObject::new();
    add(&mut rest, "title", &tool.title);
    add(&mut rest, "description", &tool.description);
    add(&mut rest, "annotations", &tool.annotations);
    add(&mut rest, "icons", &tool.icons);
    add(&mut rest, "_meta", &tool.meta);
    Tool {
        name: tool.name.clone(),
        rest: Arc::new(rest),
        input_schema: Arc::clone(&tool.input_schema),
        output_schema: tool.output_schema.clone(),
        origin: None,
    }
}

/// A member that rmcp has no place for, or cannot read, is left out.
pub(crate) fn from_pipeline(tool: Tool) -> model::Tool {
    fn member<'a, T: Deserialize<'a>>(rest: &'a JsonObject, key: &str) -> Option<T> {
        T::deserialize(rest.get(key)?).ok()
    }

    let mut typed = model::Tool::new_with_raw(tool.name, None, tool.input_schema);
    typed.output_schema = tool.output_schema;
    typed.title = member(&tool.rest, "title");
    typed.description = member::<String>(&tool.rest, "description").map(Into::into);
    typed.annotations = member(&tool.rest, "annotations");
    typed.icons = member(&tool.rest, "icons");
    typed.meta = member(&tool.rest, "_meta");
    typed
}

pub(crate) fn from_answer(answer: Answer) -> CallToolResult {
    let blocks = answer.texts.into_iter().map(ContentBlock::text).collect();
    let mut result = if answer.is_error {
        CallToolResult::error(blocks)
    } else {
        CallToolResult::success(blocks)
    };
    for (key, value) in answer.meta {
        Typed(&mut result).set_meta(&key, value);
    }
    result
}

/// rmcp's result, as the pipeline edits it.
pub(crate) struct Typed<'a>(pub &'a mut CallToolResult);

impl ToolResult for Typed<'_> {
    fn is_error(&self) -> bool {
        self.0.is_error == Some(true)
    }

    fn size(&self) -> usize {
        json_size(self.0)
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        let structured = self.0.structured_content.as_mut().map(Part::Structured);
        let blocks = self.0.content.iter_mut().filter_map(part_of);
        blocks.chain(structured).collect()
    }

    fn remove_parts(&mut self) {
        self.0.content.retain_mut(|block| part_of(block).is_none());
        self.0.structured_content = None;
    }

    fn push_text(&mut self, text: String) {
        self.0.content.push(ContentBlock::text(text));
    }

    fn add_structured_member(&mut self, key: &str, value: Value) {
        if let Some(Value::Object(members)) = &mut self.0.structured_content {
            members.entry(key).or_insert(value);
        }
    }

    fn set_meta(&mut self, key: &str, value: Value) {
        let meta = self.0.meta.get_or_insert_default();
        meta.insert(key.to_owned(), value);
    }
}

/// `None` for a binary block.
fn part_of(block: &mut ContentBlock) -> Option<Part<'_>> {
    match block {
        ContentBlock::Text(block) => Some(Part::Text(&mut block.text)),
        ContentBlock::Resource(embedded) => match &mut embedded.resource {
            ResourceContents::TextResourceContents { uri, text, .. } => {
                Some(Part::Resource { uri, text })
            }
            _ => None,
        },
        ContentBlock::Image(_) | ContentBlock::Audio(_) => None,
        other => Some(Part::Other(json!(other).to_string())),
    }
}
