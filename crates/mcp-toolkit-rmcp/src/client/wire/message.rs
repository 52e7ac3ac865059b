use bytes::Bytes;
use memchr::memmem;
use rmcp::ErrorData;
use serde::de::IgnoredAny;

use super::{Json, Object, TOO_LONG, scanner::Scanner};

/// Above this nesting a message may be too deep for serde_json, which then has the last word.
const SURELY_SHALLOW: usize = 120;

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

/// Accepts what serde_json would decode, so that no peer is sent something it silently drops.
fn validate(text: &[u8], depth: usize) -> Result<(), String> {
    let text = str::from_utf8(text).map_err(|error| error.to_string())?;
    let has = |needle| memmem::find(text.as_bytes(), needle).is_some();
    // Skipping a value checks neither its depth nor that surrogates come in pairs.
    let checked = if depth > SURELY_SHALLOW || has(br"\ud") || has(br"\uD") {
        serde_json::from_str::<serde_json::Value>(text).map(drop)
    } else {
        serde_json::from_str::<IgnoredAny>(text).map(drop)
    };
    checked.map_err(|error| error.to_string())
}
