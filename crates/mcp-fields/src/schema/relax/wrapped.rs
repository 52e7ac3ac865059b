//! The string in a result such as `{"content": "[…]"}`, whose JSON is pruned like any other.

use serde_json::Value;

use crate::copies::may_hold_json;

/// The length of `{}`.
pub(super) const EMPTY_OBJECT_LENGTH: u32 = 2;

pub(super) fn is_json(literal: &Value) -> bool {
    literal.as_str().is_some_and(may_hold_json)
}

/// Whether a regular expression plainly looks only at the first line, and demands a first character
/// that no object or array has.
pub(super) fn excludes_json(pattern: &str) -> bool {
    let mut escapes = pattern.split('\\').skip(1);
    let stays_in_line = |escaped: &str| {
        escaped.starts_with(|it: char| it.is_ascii_punctuation() || "dwSb".contains(it))
    };
    if !escapes.all(stays_in_line)
        || pattern.contains(char::is_control)
        || ["[^", "[:", "(?"].iter().any(|it| pattern.contains(it))
    {
        return false;
    }
    let Some(pattern) = pattern.strip_prefix('^').filter(|it| !it.contains('|')) else {
        return false;
    };
    let after_first = if let Some(class) = pattern.strip_prefix('[') {
        class.split_once(']').and_then(|(class, rest)| {
            let ranges = ["a-z", "A-Z", "a-f", "A-F", "0-9", "1-9"];
            let class = ranges
                .iter()
                .fold(class.to_owned(), |it, range| it.replace(range, ""));
            let mut singles = class.trim_matches('-').chars();
            singles
                .all(|it| it.is_ascii_alphanumeric() || "_.".contains(it))
                .then_some(rest)
        })
    } else {
        let literal = pattern.strip_prefix(|it: char| it.is_ascii_alphanumeric());
        literal
            .or(pattern.strip_prefix(r"\d"))
            .or(pattern.strip_prefix(r"\w"))
    };
    let optional = ["?", "*", "{0", "{,"];
    after_first.is_some_and(|rest| !optional.iter().any(|it| rest.starts_with(it)))
}
