//! A copy that is JSON text.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value};

use super::{after_key, outcome::Finding, structured::held_text};
use crate::{Selection, Shape};

/// A result without rows is small, so longer text is not parsed to see if it is one.
const MAX_EMPTY_PAGE_BYTES: usize = 16 * 1024;

#[derive(Clone)]
pub(super) struct PrunedText {
    pub(super) json: String,
    pub(super) finding: Finding,
}

impl PrunedText {
    /// Replaces the original, unless no name matched in it.
    pub(super) fn write_to(self, original: &mut String) -> Finding {
        if !self.finding.report.nothing_matched() {
            *original = self.json;
        }
        self.finding
    }
}

/// Whether `text` starts like a JSON object or array, the only values that pruning can shrink.
pub(crate) fn looks_like_json(text: &str) -> bool {
    text.trim_ascii_start().starts_with(['{', '['])
}

/// Prunes `json` as if it were the only member of a `wrapper`; `None` if it is not JSON.
pub(super) fn prune(
    selection: &Selection,
    json: &str,
    wrapper: Option<&str>,
) -> Option<PrunedText> {
    let (json_out, report) = match wrapper {
        None => {
            let pruned = selection.prune_json(json, Shape::Auto).ok()?;
            let report = pruned.report().clone();
            (pruned.into_string(), report)
        }
        Some(key) => {
            // Text such as `{},"x":1` would pass as JSON once wrapped.
            Selection::all().prune_json(json, Shape::Record).ok()?;
            let opening = format!("{{{}:", Value::from(key));
            let wrapped = prune(selection, &[&opening, json, "}"].concat(), None)?;
            let inner = if selection.paths().ends_at(&after_key(selection, key)) {
                // It may be a file's content, so a string that is selected keeps even its spaces.
                json
            } else {
                // A `links` block is no wrapper, and goes if nothing in it is selected.
                let inner = wrapped.json.strip_prefix(&opening);
                inner.and_then(|it| it.strip_suffix('}')).unwrap_or("{}")
            };
            (inner.to_owned(), wrapped.finding.report)
        }
    };
    let may_be_empty = !report.all_matched() && json.len() <= MAX_EMPTY_PAGE_BYTES;
    let document = may_be_empty
        .then(|| serde_json::from_str(json).ok())
        .flatten();
    Some(PrunedText {
        json: json_out,
        finding: Finding::new(report, document.as_ref()),
    })
}

/// Prunes the JSON inside text such as `{"result":"[…]"}` or `"[…]"`; `None` for any other text.
pub(super) fn prune_holder(selection: &Selection, text: &str) -> Option<PrunedText> {
    let value = match first_member(text) {
        Some((_, rest)) => rest.trim_ascii_start().strip_prefix(':')?,
        None => text,
    };
    let string = value.trim_ascii_start().strip_prefix('"')?;
    if !looks_like_json(string) && !string.trim_ascii_start().starts_with('\\') {
        return None;
    }
    let mut holder = serde_json::from_str(text).ok()?;
    let (key, held) = held_text(&mut holder)?;
    let finding = prune(selection, held, key)?.write_to(held);
    let json = holder.to_string();
    Some(PrunedText { json, finding })
}

/// The first key of an object, read without looking any further.
pub(super) fn first_key(text: &str) -> Option<String> {
    first_member(text).map(|(key, _)| key)
}

/// The keys of an object; `None` if the text is anything else.
pub(super) fn keys(text: &str) -> Option<BTreeSet<String>> {
    let members: BTreeMap<String, IgnoredAny> = serde_json::from_str(text).ok()?;
    Some(members.into_keys().collect())
}

/// The JSON value that `text` starts with, and the text after it.
pub(crate) fn split_value<T: DeserializeOwned>(text: &str) -> Option<(T, &str)> {
    let mut values = Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &text[values.byte_offset()..]))
}

fn first_member(text: &str) -> Option<(String, &str)> {
    split_value(text.trim_ascii_start().strip_prefix('{')?)
}
