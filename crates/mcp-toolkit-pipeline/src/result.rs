use std::io;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::JsonObject;

const STRUCTURED: &str = "structuredContent";

/// A tool's result, as [`Running::after`](crate::Running::after) edits it.
///
/// [`JsonObject`] and [`Value`] have this trait, so any SDK's type can go through serde. Implement
/// it to spare that conversion.
pub trait ToolResult {
    /// Whether `isError` is set.
    fn is_error(&self) -> bool;

    /// The length of the whole result as JSON.
    fn size(&self) -> usize;

    /// The [`size`](Self::size), if it is known without counting. A budget then passes a small
    /// result without asking for its [`parts`](Self::parts).
    fn known_size(&self) -> Option<usize> {
        None
    }

    /// Everything that a model reads, in order: all but the binary blocks.
    ///
    /// It is called only to prune a result, or when [`size`](Self::size) is over a budget.
    fn parts(&mut self) -> Vec<Part<'_>>;

    /// Removes the [`parts`](Self::parts). Images, audio and binary resources stay.
    fn remove_parts(&mut self);

    /// Adds a text block at the end.
    fn push_text(&mut self, text: String);

    /// Adds a member to `structuredContent`, if that is an object which lacks the key.
    fn add_structured_member(&mut self, key: &str, value: Value);

    /// Sets a member of `_meta`.
    fn set_meta(&mut self, key: &str, value: Value);
}

/// A piece of a [`ToolResult`] that a model reads.
#[derive(Debug)]
pub enum Part<'a> {
    /// A text block.
    Text(&'a mut String),
    /// An embedded resource that holds text.
    Resource {
        /// Its URI.
        uri: &'a str,
        /// Its text.
        text: &'a mut String,
    },
    /// The JSON of a resource link, or of a block of an unknown type.
    Other(String),
    /// `structuredContent`.
    Structured(&'a mut Value),
    /// `structuredContent` that is still JSON text. It is valid JSON after any edit.
    StructuredText(&'a mut String),
}

/// A result that the pipeline gives by itself. Serde writes it as a tool's result.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// The text of each block.
    pub texts: Vec<String>,
    /// Whether the call was refused.
    pub is_error: bool,
    /// Its `_meta`, which is for programs.
    pub meta: JsonObject,
}

impl Answer {
    pub(crate) fn text(text: String) -> Self {
        Self {
            texts: vec![text],
            ..Self::default()
        }
    }

    pub(crate) fn error(text: String) -> Self {
        Self {
            is_error: true,
            ..Self::text(text)
        }
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let content: Vec<_> = self.texts.iter().cloned().map(text_block).collect();
        let mut result = json!({ "content": content, "isError": self.is_error });
        // Protocol 2026-07-28 requires this member, and earlier ones allow it.
        result["resultType"] = "complete".into();
        if !self.meta.is_empty() {
            result["_meta"] = self.meta.clone().into();
        }
        result.serialize(serializer)
    }
}

impl ToolResult for Answer {
    fn is_error(&self) -> bool {
        self.is_error
    }

    fn size(&self) -> usize {
        json_size(self)
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        self.texts.iter_mut().map(Part::Text).collect()
    }

    fn remove_parts(&mut self) {
        self.texts.clear();
    }

    fn push_text(&mut self, text: String) {
        self.texts.push(text);
    }

    fn add_structured_member(&mut self, _: &str, _: Value) {}

    fn set_meta(&mut self, key: &str, value: Value) {
        self.meta.insert(key.to_owned(), value);
    }
}

impl ToolResult for JsonObject {
    fn is_error(&self) -> bool {
        self.get("isError").is_some_and(|flag| flag == true)
    }

    fn size(&self) -> usize {
        json_size(self)
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        let (mut parts, mut structured) = (Vec::new(), None);
        for (key, value) in self {
            match (key.as_str(), value) {
                ("content", Value::Array(blocks)) => {
                    let readable = blocks.iter_mut().filter(|block| !is_binary(block));
                    parts.extend(readable.filter_map(part_of));
                }
                (STRUCTURED, value) if !value.is_null() => structured = Some(value),
                _ => {}
            }
        }
        parts.extend(structured.map(Part::Structured));
        parts
    }

    fn remove_parts(&mut self) {
        self.retain(|key, _| key != STRUCTURED);
        if let Some(Value::Array(blocks)) = self.get_mut("content") {
            blocks.retain(is_binary);
        }
    }

    fn push_text(&mut self, text: String) {
        match self.entry("content").or_insert(Value::Null) {
            Value::Array(blocks) => blocks.push(text_block(text)),
            absent @ Value::Null => *absent = json!([text_block(text)]),
            _ => {}
        }
    }

    fn add_structured_member(&mut self, key: &str, value: Value) {
        if let Some(Value::Object(members)) = self.get_mut(STRUCTURED) {
            members.entry(key).or_insert(value);
        }
    }

    fn set_meta(&mut self, key: &str, value: Value) {
        match self.entry("_meta").or_insert(Value::Null) {
            Value::Object(meta) => drop(meta.insert(key.to_owned(), value)),
            other => *other = json!({ key: value }),
        }
    }
}

/// A value that is no object is no result, and is left as it is.
impl ToolResult for Value {
    fn is_error(&self) -> bool {
        self.as_object().is_some_and(ToolResult::is_error)
    }

    fn size(&self) -> usize {
        json_size(self)
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        self.as_object_mut()
            .map(ToolResult::parts)
            .unwrap_or_default()
    }

    fn remove_parts(&mut self) {
        if let Self::Object(result) = self {
            result.remove_parts();
        }
    }

    fn push_text(&mut self, text: String) {
        if let Self::Object(result) = self {
            result.push_text(text);
        }
    }

    fn add_structured_member(&mut self, key: &str, value: Value) {
        if let Self::Object(result) = self {
            result.add_structured_member(key, value);
        }
    }

    fn set_meta(&mut self, key: &str, value: Value) {
        if let Self::Object(result) = self {
            result.set_meta(key, value);
        }
    }
}

fn text_block(text: String) -> Value {
    json!({ "type": "text", "text": text })
}

fn is_binary(block: &Value) -> bool {
    match block["type"].as_str() {
        Some("image" | "audio") => true,
        Some("resource") => !block["resource"]["text"].is_string(),
        _ => false,
    }
}

fn part_of(block: &mut Value) -> Option<Part<'_>> {
    if block["type"] == "resource" {
        let (mut uri, mut text) = ("", None);
        for (key, value) in block.get_mut("resource")?.as_object_mut()? {
            match (key.as_str(), value) {
                ("uri", Value::String(value)) => uri = value,
                ("text", Value::String(value)) => text = Some(value),
                _ => {}
            }
        }
        return Some(Part::Resource { uri, text: text? });
    }
    if block["type"] != "text" || !block["text"].is_string() {
        return Some(Part::Other(block.to_string()));
    }
    match block.get_mut("text")? {
        Value::String(text) => Some(Part::Text(text)),
        _ => None,
    }
}

/// The length of a value as compact JSON, for [`ToolResult::size`]. Nothing is allocated.
///
/// ```
/// assert_eq!(mcp_toolkit_pipeline::json_size(&["a", "b"]), 9);
/// ```
pub fn json_size(value: &impl Serialize) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}
