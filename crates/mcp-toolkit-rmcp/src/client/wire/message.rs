use std::sync::LazyLock;

use bytes::Bytes;
use mcp_fields::{Selection, Shape};
use memchr::memmem;
use rmcp::ErrorData;
use serde::de::IgnoredAny;

use super::{
    Json, Object, TOO_LONG,
    scanner::{Scanner, is_escaped},
};

/// serde_json refuses the 128th level.
const MAX_DEPTH: usize = 127;
const REPLACEMENT: &[u8] = br"\ufffd";

#[derive(Debug)]
pub(crate) enum Message {
    Request {
        id: Json,
        method: String,
        params: Object,
    },
    Notification {
        method: String,
        params: Object,
    },
    Reply {
        id: Json,
        outcome: Result<Object, ErrorData>,
    },
}

/// Why some text is not a message, and what could still be read from it.
#[derive(Debug)]
pub(crate) struct Undecodable {
    pub id: Option<Json>,
    /// Whether it has the members of a reply, as opposed to a request or a line of a log.
    pub is_reply: bool,
    pub is_json: bool,
    pub reason: String,
}

#[derive(Default)]
struct Envelope {
    /// Everything but the body.
    members: Object,
    /// The `params` or `result`.
    body: Option<Object>,
    has_result: bool,
    depth: usize,
}

impl Envelope {
    fn scan(text: &Bytes) -> Self {
        let mut envelope = Self::default();
        let mut scanner = Scanner::new(text);
        scanner.members(|scanner, key| {
            envelope.has_result |= key == "result";
            if matches!(key.as_str(), "params" | "result") && scanner.peek()? == b'{' {
                envelope.body = Some(scanner.object()?);
            } else {
                envelope.members.0.push((key, scanner.value()?));
            }
            Some(())
        });
        Self {
            depth: scanner.deepest,
            ..envelope
        }
    }

    fn undecodable(&self, is_json: bool, reason: impl ToString) -> Undecodable {
        let has = |key| self.members.get(key).is_some();
        Undecodable {
            id: self
                .members
                .get("id")
                .filter(|id| id.decode::<IgnoredAny>().is_ok())
                .cloned(),
            is_reply: !has("method") && (has("jsonrpc") || self.has_result),
            is_json,
            reason: reason.to_string(),
        }
    }
}

impl Undecodable {
    /// What can be learnt from the beginning of a message that was too long to keep.
    pub fn truncated(head: &Bytes) -> Self {
        Envelope::scan(head).undecodable(false, TOO_LONG)
    }
}

impl Message {
    pub fn parse(text: Bytes) -> Result<Self, Undecodable> {
        let envelope = Envelope::scan(&text);
        if let Err(reason) = validate(&text, envelope.depth) {
            return Err(envelope.undecodable(false, reason));
        }
        let halves = lone_surrogates(&text);
        if !halves.is_empty() {
            // JavaScript leaves these where it cuts text inside a character. A result is worth
            // more than that character, but a request is not ours to change.
            if !envelope.has_result {
                return Err(envelope.undecodable(false, "a string holds half of a surrogate pair"));
            }
            let mut mended = text.to_vec();
            for at in halves {
                mended[at..at + REPLACEMENT.len()].copy_from_slice(REPLACEMENT);
            }
            return Self::parse(mended.into());
        }
        if memchr::memchr2(b'\n', b'\r', &text).is_some() {
            // In valid JSON a line break can only be white space.
            let unbroken = text.iter().filter(|byte| !b"\r\n".contains(byte));
            return Self::parse(unbroken.copied().collect());
        }
        let invalid = |reason: &str| Err(envelope.undecodable(true, reason));
        let present = |key| envelope.members.get(key).filter(|value| !value.is_null());
        let id = present("id").cloned();
        if let Some(method) = present("method") {
            let Ok(method) = method.decode() else {
                return invalid("`method` is not a string");
            };
            if present("params").is_some() {
                return invalid("`params` is not an object");
            }
            let params = envelope.body.unwrap_or_default();
            return Ok(match id {
                Some(id) => Self::Request { id, method, params },
                None => Self::Notification { method, params },
            });
        }
        let outcome = match (present("error").map(Json::decode), &envelope.body) {
            (Some(Ok(error)), _) => Err(error),
            (Some(Err(_)), _) => return invalid("`error` needs a `code` and a `message`"),
            (None, Some(result)) if envelope.has_result => Ok(result.clone()),
            (None, _) => return invalid("it has no `method`, `error` or `result` object"),
        };
        Ok(Self::Reply {
            id: id.unwrap_or_else(|| Json::of(&())),
            outcome,
        })
    }

    /// The message as a line, with its line end.
    pub fn to_line(&self) -> Vec<u8> {
        let mut head = Object::default().with("jsonrpc", "2.0");
        if let Self::Request { id, .. } | Self::Reply { id, .. } = self {
            head.set("id", id.clone());
        }
        let body = match self {
            Self::Request { method, params, .. } | Self::Notification { method, params } => {
                head.set("method", Json::of(method));
                (!params.is_empty()).then_some((r#","params":"#, params))
            }
            Self::Reply {
                outcome: Ok(result),
                ..
            } => Some((r#","result":"#, result)),
            Self::Reply {
                outcome: Err(error),
                ..
            } => {
                head.set("error", Json::of(error));
                None
            }
        };
        let mut line = Vec::with_capacity(
            head.size() + body.map_or(1, |(key, body)| key.len() + body.size() + 1),
        );
        head.write(&mut line);
        if let Some((key, body)) = body {
            line.pop();
            line.extend_from_slice(key.as_bytes());
            body.write(&mut line);
            line.push(b'}');
        }
        line.push(b'\n');
        line
    }
}

/// Refuses what serde_json would not decode, so that no peer is sent something it silently drops.
fn validate(text: &[u8], depth: usize) -> Result<(), String> {
    // The byte pruner validates all it skips, several times faster than serde_json.
    static ONE_MEMBER: LazyLock<Selection> =
        LazyLock::new(|| "jsonrpc".parse().expect("this is a selection"));
    if depth > MAX_DEPTH {
        return Err("it is nested past the limit of 128 levels".to_owned());
    }
    ONE_MEMBER
        .prune_json(text, Shape::Record)
        .map_err(|error| error.to_string())?;
    Ok(())
}

/// Where valid JSON, whose grammar allows this, escapes half of a surrogate pair.
fn lone_surrogates(text: &[u8]) -> Vec<usize> {
    let mut lone = Vec::new();
    let mut high_half_at = None;
    for at in memmem::find_iter(text, br"\u").filter(|&at| !is_escaped(text, at)) {
        let digits = [text[at + 2], text[at + 3]].map(|digit| digit.to_ascii_lowercase());
        let is_low_half = matches!(digits, [b'd', b'c'..=b'f']);
        let waiting = high_half_at.take();
        if is_low_half && waiting.is_some_and(|high| high + REPLACEMENT.len() == at) {
            continue;
        }
        lone.extend(waiting);
        lone.extend(is_low_half.then_some(at));
        high_half_at = matches!(digits, [b'd', b'8' | b'9' | b'a' | b'b']).then_some(at);
    }
    lone.extend(high_half_at);
    lone
}
