use std::mem;

use mcp_toolkit_pipeline::{Part, ToolResult, json_size};
use serde_json::Value;

use super::{
    Json, Object,
    json::{write_member, write_value},
};

const CONTENT: &str = "content";
const STRUCTURED: &str = "structuredContent";
/// Blocks past this many are handled as one, since each costs memory beyond its text.
const MAX_BLOCKS: usize = 500_000;

/// A tool's result as its server wrote it. Its texts are decoded only if they are asked for.
pub(crate) struct RawResult {
    members: Object,
    /// The blocks that follow those which are still in `members`.
    blocks: Vec<Block>,
    /// Stands in for the member of that name.
    structured: Option<String>,
}

enum Block {
    /// A text block, or an embedded resource with a `uri`. `frame` is its JSON without the text.
    Text {
        frame: Box<[u8]>,
        text_at: usize,
        text: String,
        uri: Option<Box<str>>,
    },
    Binary(Json),
    Other(Json),
}

impl Block {
    fn text(text: String) -> Self {
        let frame = br#"{"type":"text","text":}"#;
        Self::Text {
            frame: frame[..].into(),
            text_at: frame.len() - 1,
            text,
            uri: None,
        }
    }

    /// Shares no memory with `block`.
    fn read(block: &Json) -> Self {
        let [kind, text, resource] = block.pick(["type", "text", "resource"]);
        let kind = kind.and_then(|kind| kind.to_text());
        let with_text = |text: Json, uri| {
            let text_at = text.0.as_ptr().addr() - block.0.as_ptr().addr();
            let frame = [&block.0[..text_at], &block.0[text_at + text.0.len()..]];
            Some(Self::Text {
                text: text.to_text()?,
                frame: frame.concat().into(),
                text_at,
                uri,
            })
        };
        match kind.as_deref() {
            Some("text") => text
                .and_then(|text| with_text(text, None))
                .unwrap_or_else(|| Self::Other(block.detached())),
            Some("resource") => resource
                .and_then(|resource| {
                    let [text, uri] = resource.pick(["text", "uri"]);
                    let uri = uri.and_then(|uri| uri.to_text()).unwrap_or_default();
                    with_text(text?, Some(uri.into()))
                })
                .unwrap_or_else(|| Self::Binary(block.detached())),
            Some("image" | "audio") => Self::Binary(block.detached()),
            _ => Self::Other(block.detached()),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Text { frame, text, .. } => frame.len() + json_size(text),
            Self::Binary(json) | Self::Other(json) => json.0.len(),
        }
    }

    /// A guess at [`size`](Self::size) that reads no text. JSON in a string grows by about a sixth.
    fn likely_size(&self) -> usize {
        match self {
            Self::Text { frame, text, .. } => frame.len() + text.len() + text.len() / 4,
            Self::Binary(json) | Self::Other(json) => json.0.len(),
        }
    }

    fn write(self, out: &mut Vec<u8>) {
        match self {
            Self::Text {
                frame,
                text_at,
                text,
                ..
            } => {
                out.extend_from_slice(&frame[..text_at]);
                write_value(out, &text);
                out.extend_from_slice(&frame[text_at..]);
            }
            Self::Binary(json) | Self::Other(json) => out.extend_from_slice(&json.0),
        }
    }
}

impl RawResult {
    pub fn new(members: Object) -> Self {
        Self {
            members,
            blocks: Vec::new(),
            structured: None,
        }
    }

    /// The edited result. Whatever was not asked for keeps its bytes and its place.
    pub fn into_object(mut self) -> Object {
        if let Some(structured) = self.structured.take() {
            self.members.set(STRUCTURED, Json(structured.into()));
        }
        if !self.blocks.is_empty() {
            let earlier = self.earlier_blocks();
            let added: usize = self.blocks.iter().map(Block::likely_size).sum();
            let mut content = Vec::with_capacity(earlier.len() + added + 3 * self.blocks.len() + 2);
            content.push(b'[');
            content.extend_from_slice(earlier);
            for block in self.blocks {
                if content.len() > 1 {
                    content.push(b',');
                }
                block.write(&mut content);
            }
            content.push(b']');
            self.members.set(CONTENT, Json(content.into()));
        }
        self.members
    }

    fn content(&self) -> Option<&Json> {
        self.members
            .get(CONTENT)
            .filter(|content| content.0.starts_with(b"["))
    }

    /// The text between the brackets of the `content` in `members`.
    fn earlier_blocks(&self) -> &[u8] {
        self.content().map_or(&[], |content| {
            content.0[1..content.0.len() - 1].trim_ascii()
        })
    }

    /// Moves the blocks out of `members`.
    fn open_content(&mut self) {
        let Some(content) = self.content().cloned() else {
            return;
        };
        let mut blocks = Vec::new();
        for block in content.elements().into_iter().flatten() {
            if blocks.len() == MAX_BLOCKS {
                let start = block.0.as_ptr().addr() - content.0.as_ptr().addr();
                let rest = Json(content.0.slice(start..content.0.len() - 1));
                blocks.push(Block::Other(rest.detached()));
                break;
            }
            blocks.push(Block::read(&block));
        }
        blocks.append(&mut self.blocks);
        self.blocks = blocks;
        self.members.set(CONTENT, Json::array([]));
    }

    fn open_structured(&mut self) -> Option<&mut String> {
        if let Some(json) = self.members.get(STRUCTURED).filter(|json| !json.is_null()) {
            self.structured = Some(json.to_source());
            self.members.set(STRUCTURED, Json::of(&()));
        }
        self.structured.as_mut()
    }
}

impl ToolResult for RawResult {
    fn is_error(&self) -> bool {
        self.members.read("isError") == Some(true)
    }

    fn size(&self) -> usize {
        let structured = self.structured.as_ref().map_or(0, String::len);
        let stand_in = self.structured.as_ref().map_or(0, |_| "null".len());
        let first_comma = !self.blocks.is_empty() && self.earlier_blocks().is_empty();
        let blocks: usize = self.blocks.iter().map(|it| it.size() + ",".len()).sum();
        self.members.size() + blocks + structured - stand_in - usize::from(first_comma)
    }

    fn known_size(&self) -> Option<usize> {
        self.blocks.is_empty().then(|| self.size())
    }

    fn parts(&mut self) -> Vec<Part<'_>> {
        self.open_content();
        self.open_structured();
        // With no slice of it left, the line that was read is freed before any pruning begins.
        for (_, value) in &mut self.members.0 {
            *value = value.detached();
        }
        let blocks = self.blocks.iter_mut().filter_map(|block| match block {
            Block::Text {
                text, uri: None, ..
            } => Some(Part::Text(text)),
            Block::Text {
                text,
                uri: Some(uri),
                ..
            } => Some(Part::Resource { uri, text }),
            Block::Other(json) => Some(Part::Other(json.to_source())),
            Block::Binary(_) => None,
        });
        blocks
            .chain(self.structured.as_mut().map(Part::StructuredText))
            .collect()
    }

    fn remove_parts(&mut self) {
        self.open_content();
        self.blocks
            .retain(|block| matches!(block, Block::Binary(_)));
        self.structured = None;
        self.members.remove(STRUCTURED);
    }

    fn push_text(&mut self, text: String) {
        if self.members.get(CONTENT).is_none_or(Json::is_null) {
            self.members.set(CONTENT, Json::array([]));
        }
        if self.content().is_some() {
            self.blocks.push(Block::text(text));
        }
    }

    fn add_structured_member(&mut self, key: &str, value: Value) {
        let Some(structured) = self.open_structured() else {
            return;
        };
        let json = Json(mem::take(structured).into());
        let lacks_it = json.is_object() && json.member(key).is_none();
        let mut text = Vec::from(json.0);
        if lacks_it {
            text.truncate(text.trim_ascii_end().len() - 1);
            text.truncate(text.trim_ascii_end().len());
            let value = Json::of(&value);
            text.reserve_exact(key.len() + value.0.len() + r#","":}"#.len());
            write_member(&mut text, key, &value);
            text.push(b'}');
        }
        *structured = String::from_utf8(text).expect("JSON is UTF-8");
    }

    fn set_meta(&mut self, key: &str, value: Value) {
        let meta = self.members.meta().with(key, &value);
        self.members.set_meta(&meta);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn raw(text: &str) -> RawResult {
        RawResult::new(Json(text.to_owned().into()).members().unwrap())
    }

    fn edit(result: &mut impl ToolResult, step: usize) {
        match step {
            0 => {
                for part in result.parts() {
                    match part {
                        Part::Text(text) => text.push_str("\"é\n"),
                        Part::Resource { uri, text } => text.push_str(uri),
                        Part::Structured(value) => *value = json!({ "a": [] }),
                        Part::StructuredText(text) => *text = r#"{"a":[]}"#.to_owned(),
                        Part::Other(json) => assert!(!json.contains("image")),
                    }
                }
            }
            1 => result.push_text("note".to_owned()),
            2 => result.add_structured_member("id", json!("c1")),
            3 => result.set_meta("held", json!(1)),
            _ => result.remove_parts(),
        }
    }

    #[test]
    fn any_three_edits_give_what_they_give_on_a_decoded_result() {
        let blocks = json!([
            { "type": "text", "text": "a\\\"", "annotations": { "priority": 7 } },
            { "type": "image", "data": "AA==" },
            { "type": "resource", "resource": { "text": "b", "uri": "memo://b" } },
            { "type": "resource", "resource": { "blob": "AA==", "uri": "memo://c" } },
            { "type": "text", "text": 5 },
            { "type": "hologram" },
            7,
        ]);
        for result in [
            json!({}),
            json!({ "content": null, "structuredContent": null, "_meta": { "k": 1 } }),
            json!({ "content": "text", "structuredContent": [1] }),
            json!({ "content": [], "structuredContent": {} }),
            json!({ "content": blocks, "structuredContent": { "id": 1 }, "x": true }),
        ] {
            for steps in 0..125 {
                let (mut raw, mut decoded) = (raw(&result.to_string()), result.clone());
                for step in [steps % 5, steps / 5 % 5, steps / 25] {
                    edit(&mut raw, step);
                    edit(&mut decoded, step);
                    assert_eq!(raw.size(), decoded.size(), "{result} {steps}");
                }
                assert_eq!(raw.into_object().decode::<Value>().unwrap(), decoded);
            }
        }
    }

    #[test]
    fn what_is_not_edited_keeps_its_bytes() {
        let mut result = raw(
            r#"{"z":1.10,"content":[ {"n":1e400, "text":"a","type":"text"} ],"structuredContent":{ }}"#,
        );
        edit(&mut result, 2);
        assert_eq!(result.parts().len(), 2);
        assert_eq!(
            result.into_object().to_json().as_bytes(),
            br#"{"z":1.10,"content":[{"n":1e400, "text":"a","type":"text"}],"structuredContent":{"id":"c1"}}"#
        );
    }
}
