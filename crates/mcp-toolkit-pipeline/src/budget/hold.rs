//! Replaces a result that is over its budget with a notice and an outline.

use std::{borrow::Cow, io, sync::Arc};

use serde_json::json;

use super::{BYTES_PER_TOKEN, Budget, HeldResult, META_KEY, Source, Store, copies, store};
use crate::{Part, Tool, ToolResult, json_size};

/// Under 1,000 tokens, also with the notice and a real tokenizer.
const MAX_OUTLINE_BYTES: usize = 2_400;

/// What one call needs to keep its reply within the budget.
#[derive(Clone)]
pub(crate) struct Holder {
    pub budget: Budget,
    pub store: Arc<dyn Store>,
    /// The name that `read_result` is listed under.
    pub reader: Arc<str>,
}

impl Holder {
    /// Shortens a note of ours to its share of the budget.
    pub fn shorten(&self, note: &mut String) {
        let share = self.budget.bytes() / 4;
        if note.len() > share {
            let end = (0..=share - "…".len()).rfind(|&at| note.is_char_boundary(at));
            note.truncate(end.unwrap_or_default());
            note.push('…');
        }
    }

    /// Holds the result unless it fits beside `reserved` bytes, and returns whether it did.
    ///
    /// Only a caller who may use all of `tools` can read it.
    pub fn hold(&self, result: &mut impl ToolResult, tools: &[&Tool], reserved: usize) -> bool {
        let room = self.budget.bytes().saturating_sub(reserved);
        if result.known_size().is_some_and(|size| size <= room) {
            return false;
        }
        let parts = result.parts();
        if parts.iter().map(size_of_part).sum::<usize>() <= room {
            return false;
        }
        let (id, blocks) = match self.store_and_describe(Placement::of(&parts, room), tools, room) {
            Ok(reply) => reply,
            Err(error) => {
                tracing::warn!(?error, "a result could not be held, so it is sent whole");
                return false;
            }
        };
        drop(parts);
        result.remove_parts();
        blocks.into_iter().for_each(|text| result.push_text(text));
        result.set_meta(META_KEY, json!({ "result": id, "next": 0 }));
        true
    }

    /// Returns the id, and the text blocks to send in place of the result.
    fn store_and_describe(
        &self,
        placement: Placement,
        tools: &[&Tool],
        room: usize,
    ) -> io::Result<(String, Vec<String>)> {
        let put = |text| -> io::Result<_> {
            let held = Arc::new(HeldResult {
                sources: tools.iter().map(|tool| Source::of(tool)).collect(),
                max_bytes: self.budget.bytes(),
                text,
            });
            let id = store::new_id()?;
            self.store.put(&id, Arc::clone(&held))?;
            Ok((id, held))
        };
        let second = placement
            .second
            .map(|(what, text)| put(text).map(|(id, _)| (what, id)));
        let (id, held) = put(placement.held)?;

        let (reader, tokens) = (&self.reader, held.size() / BYTES_PER_TOKEN);
        let mut notice = format!(
            "This result is too large to show (about {tokens} tokens), so it is held. \
             Get what you need from it with {reader}(result=\"{id}\").\n"
        );
        if let Some((what, id)) = second.transpose()? {
            notice += &format!("Its {what} is held apart, as \"{id}\".\n");
        }
        let used = notice.len() + placement.shown.iter().map(String::len).sum::<usize>();
        let outline_room = room.saturating_sub(used).min(MAX_OUTLINE_BYTES);
        notice += &mcp_fields::outline(&held.text, outline_room);
        Ok((id, [notice].into_iter().chain(placement.shown).collect()))
    }
}

/// Where each part of a large result goes, so that none is lost.
struct Placement {
    held: String,
    /// The smaller of the text and the structured content, with its name, if they say different things.
    second: Option<(&'static str, String)>,
    /// Small parts beside a large one, such as a heading or a cursor. They stay in the reply.
    shown: Vec<String>,
}

impl Placement {
    fn of(parts: &[Part<'_>], room: usize) -> Self {
        let (mut pieces, mut blocks, mut structured) = (Vec::new(), Vec::new(), None);
        for part in parts {
            match part {
                Part::Text(text) => {
                    pieces.push(text.as_str());
                    blocks.push(text.as_str());
                }
                Part::Resource { uri, text } => pieces.extend([*uri, text.as_str()]),
                Part::Other(json) => pieces.push(json),
                Part::Structured(value) => structured = Some(Cow::Owned(value.to_string())),
                Part::StructuredText(json) => structured = Some(Cow::Borrowed(json.as_str())),
            }
        }
        let structured = structured.filter(|json| !copies::repeats(json, &blocks));

        let mut others: Vec<_> = pieces
            .iter()
            .copied()
            .chain(structured.as_deref())
            .collect();
        let largest = (0..others.len()).max_by_key(|&at| others[at].len());
        let largest = largest.map(|at| others.remove(at)).unwrap_or_default();
        others.retain(|piece| !piece.is_empty());
        if others.iter().map(|piece| piece.len()).sum::<usize>() <= room / 4 {
            return Self {
                held: largest.to_owned(),
                second: None,
                shown: others.into_iter().map(str::to_owned).collect(),
            };
        }
        let text = pieces.join("\n");
        let (held, second) = match structured.map(Cow::into_owned) {
            Some(json) if json.len() > text.len() => (json, Some(("text", text))),
            json => (text, json.map(|json| ("structuredContent", json))),
        };
        let shown = Vec::new();
        Self {
            held,
            second,
            shown,
        }
    }
}

fn size_of_part(part: &Part<'_>) -> usize {
    match part {
        Part::Text(text) | Part::StructuredText(text) => text.len(),
        Part::Resource { uri, text } => uri.len() + text.len(),
        Part::Other(json) => json.len(),
        Part::Structured(value) => json_size(value),
    }
}
