//! Names the habit behind a syntax error, for text that was typed or pasted as if it were JSON.

use super::is_space;

const FENCE: &str = "this is a Markdown code fence; give only the JSON inside it";

/// The cause of the first fault in `json`, which is at `offset` and which serde_json calls `reason`.
pub(super) fn of(json: &[u8], offset: usize, reason: &str) -> Option<&'static str> {
    if reason.starts_with("control character") {
        return Some(
            r"a string has a raw line break, tab or other control character; escape it, as in \n, or close the string",
        );
    }
    if reason.starts_with("invalid escape") {
        return Some(r"invalid escape; write a backslash as \\");
    }
    let (before, rest) = json.split_at(offset);
    let previous = before.iter().rfind(|&&byte| !is_space(byte));
    match rest {
        [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..] => Some(FENCE),
        [b'/', b'/' | b'*', ..] | [b'#', ..] if !is_prose_before_fence(json) => {
            Some("JSON has no comments; remove this one")
        }
        _ if is_prose_before_fence(json) => {
            Some("this is text around a Markdown code fence; give only the JSON inside the fence")
        }
        [b']' | b'}', ..] if previous == Some(&b',') => {
            Some("a trailing comma comes before this bracket; remove the comma")
        }
        _ if reason == "key must be a string"
            && rest.first().is_some_and(u8::is_ascii_alphabetic) =>
        {
            Some("a key needs double quotes around it")
        }
        _ => of_character(rest).or_else(|| of_word(before, rest)),
    }
}

fn is_prose_before_fence(json: &[u8]) -> bool {
    !matches!(json.trim_ascii_start(), [b'{' | b'[' | b'/', ..])
        && memchr::memmem::find(json, b"\n```").is_some()
}

fn of_character(rest: &[u8]) -> Option<&'static str> {
    let first = rest[..rest.len().min(4)].utf8_chunks().next()?;
    match first.valid().chars().next()? {
        '\'' => Some("JSON has no single quotes; use double quotes"),
        '“' | '”' | '„' | '‘' | '’' => {
            Some("this is a curly quote; use straight double quotes")
        }
        '\u{FEFF}' => Some("this is a byte order mark; remove it"),
        '\u{A0}' | '\u{2000}'..='\u{200D}' | '\u{202F}' | '\u{2060}' | '\u{3000}' => {
            Some("this is a no-break or other special space; use a plain one")
        }
        _ => None,
    }
}

/// The fault may lie inside the word, since `nan` starts as `null` does.
fn of_word(before: &[u8], rest: &[u8]) -> Option<&'static str> {
    rest.first().filter(|byte| byte.is_ascii_alphabetic())?;
    let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric();
    let word = [
        before.rsplit(ends_word).next()?,
        rest.split(ends_word).next()?,
    ]
    .concat();
    match &word.to_ascii_lowercase()[..] {
        b"nan" | b"inf" | b"infinity" => {
            Some("JSON has no NaN or Infinity; write null or a string")
        }
        b"none" | b"nil" | b"undefined" => Some("JSON's word for no value is null"),
        b"true" | b"false" | b"null" if word.iter().any(u8::is_ascii_uppercase) => {
            Some("true, false and null are written in lower case")
        }
        _ => None,
    }
}
