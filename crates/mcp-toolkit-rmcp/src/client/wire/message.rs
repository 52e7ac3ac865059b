use std::{borrow::Cow, sync::LazyLock};

use bytes::Bytes;
use mcp_fields::{Selection, Shape};
use memchr::memmem;
use rmcp::{ErrorData, model::ErrorCode};
use serde::de::IgnoredAny;

use super::{Json, Object, TOO_LONG, json::write_value, scanner::Scanner};

/// serde_json refuses the 128th level.
const MAX_DEPTH: usize = 127;
/// Each member that is split off costs about a hundred bytes, whatever the length of its text.
const MAX_MEMBERS: usize = 10_000;
const MAX_ERROR_DATA: usize = 1 << 20;
/// Room for what a line holds beyond its [`Message::size`].
const ENVELOPE_SIZE: usize = 80;
/// Below this, serde_json has checked a message before the byte pruner has set itself up.
const SHORT_MESSAGE: usize = 512;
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
    /// Whether it has the members of a request, `jsonrpc` included.
    pub is_request: bool,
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
    is_too_wide: bool,
}

impl Envelope {
    fn scan(text: &Bytes) -> Self {
        let mut envelope = Self::default();
        let mut scanner = Scanner::new(text);
        let mut count = 0;
        let mut keep = |object: &mut Object, key: Cow<'_, str>, value: Json| {
            count += 1;
            if key == "_meta" && value.as_bytes().len() > MAX_MEMBERS {
                value.each_member(|_, _| count += 1);
            }
            // The id may come last, and says whose call fails.
            if count <= MAX_MEMBERS || (key == "id" && object.get("id").is_none()) {
                object.0.push((key.into_owned(), value));
            }
        };
        scanner.members(|scanner, key| {
            envelope.has_result |= key == "result";
            if matches!(&*key, "params" | "result") && scanner.peek()? == b'{' {
                let body = envelope.body.insert(Object::default());
                scanner
                    .members(|scanner, key| scanner.value().map(|value| keep(body, key, value)))?;
            } else {
                keep(&mut envelope.members, key, scanner.value()?);
            }
            Some(())
        });
        Self {
            depth: scanner.deepest,
            is_too_wide: count > MAX_MEMBERS,
            ..envelope
        }
    }

    /// Some servers leave out `jsonrpc`, but then they add no members of their own, as a logger does.
    fn is_log_record(&self) -> bool {
        let has = |key| self.members.get(key).is_some();
        let is_foreign = |key| !["id", "method", "params", "result", "error"].contains(&key);
        !has("jsonrpc")
            && (self.members.iter().any(|(key, _)| is_foreign(key)) || (has("error") && !has("id")))
    }

    fn undecodable(&self, is_json: bool, reason: impl ToString) -> Undecodable {
        let has = |key| self.members.get(key).is_some();
        Undecodable {
            id: self
                .members
                .get("id")
                .filter(|id| id.decode::<IgnoredAny>().is_ok())
                .cloned(),
            is_reply: !has("method")
                && (has("jsonrpc") || self.has_result)
                && !self.is_log_record(),
            is_request: has("method") && has("jsonrpc"),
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
        Self::check(Envelope::scan(&text), text)
    }

    /// Parses a line of a stream to which the server may also write its log.
    pub fn parse_among_logs(text: Bytes) -> Result<Self, Undecodable> {
        // A byte order mark, or a log message without a line end, may stand before a reply.
        let start = memchr::memchr(b'{', &text).unwrap_or(0);
        let has_prefix = !matches!(text[..start].trim_ascii(), b"" | b"\xef\xbb\xbf");
        let text = text.slice(start..);
        let envelope = Envelope::scan(&text);
        let log_line = || Envelope::default().undecodable(false, "it is a line of a log");
        if envelope.is_log_record() {
            return Err(log_line());
        }
        match Self::check(envelope, text) {
            Ok(Self::Reply { id, outcome }) if !id.is_null() => Ok(Self::Reply { id, outcome }),
            _ if has_prefix => Err(log_line()),
            parsed => parsed,
        }
    }

    fn check(envelope: Envelope, text: Bytes) -> Result<Self, Undecodable> {
        if let Err(reason) = validate(&text, envelope.depth) {
            return Err(envelope.undecodable(false, reason));
        }
        if envelope.is_too_wide {
            let reason =
                "it is over the limit of 10,000 members in `params` or `result` and its `_meta`";
            return Err(envelope.undecodable(true, reason));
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
            drop((envelope, text));
            return Self::parse(mended.into());
        }
        if memchr::memchr2(b'\n', b'\r', &text).is_some() {
            // In valid JSON a line break can only be white space.
            let unbroken = text.iter().filter(|byte| !b"\r\n".contains(byte));
            let unbroken = unbroken.copied().collect();
            drop((envelope, text));
            return Self::parse(unbroken);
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
        let outcome = match (present("error").map(decode_error), &envelope.body) {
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

    /// Roughly the length of its line.
    pub fn size(&self) -> usize {
        match self {
            Self::Request { method, params, .. } | Self::Notification { method, params } => {
                method.len() + params.size()
            }
            Self::Reply { id, outcome } => {
                let error_size = |error: &ErrorData| error.message.len();
                id.as_bytes().len() + outcome.as_ref().map_or_else(error_size, Object::size)
            }
        }
    }

    /// The message as a line, with its line end.
    pub fn to_line(&self) -> Vec<u8> {
        let mut line = Vec::with_capacity(self.size() + ENVELOPE_SIZE);
        line.extend_from_slice(br#"{"jsonrpc":"2.0""#);
        if let Self::Request { id, .. } | Self::Reply { id, .. } = self {
            line.extend_from_slice(br#","id":"#);
            line.extend_from_slice(id.as_bytes());
        }
        match self {
            Self::Request { method, params, .. } | Self::Notification { method, params } => {
                line.extend_from_slice(br#","method":"#);
                write_value(&mut line, method);
                if !params.is_empty() {
                    line.extend_from_slice(br#","params":"#);
                    params.write(&mut line);
                }
            }
            Self::Reply { outcome, .. } => match outcome {
                Ok(result) => {
                    line.extend_from_slice(br#","result":"#);
                    result.write(&mut line);
                }
                Err(error) => {
                    line.extend_from_slice(br#","error":"#);
                    write_value(&mut line, error);
                }
            },
        }
        line.extend_from_slice(b"}\n");
        line
    }
}

/// Decoded JSON takes up to forty times the memory of its text, so huge `data` is left out.
fn decode_error(error: &Json) -> serde_json::Result<ErrorData> {
    #[derive(serde::Deserialize)]
    struct WithoutData {
        code: ErrorCode,
        message: String,
    }
    if error.as_bytes().len() <= MAX_ERROR_DATA {
        return error.decode();
    }
    let WithoutData { code, message } = error.decode()?;
    let note = "left out: the error is over the limit of 1 MiB";
    Ok(ErrorData::new(code, message, Some(note.into())))
}

/// Refuses what serde_json would not decode, so that no peer is sent something it silently drops.
fn validate(text: &[u8], depth: usize) -> Result<(), String> {
    // The byte pruner validates all it skips, several times faster than serde_json.
    static ONE_MEMBER: LazyLock<Selection> =
        LazyLock::new(|| "jsonrpc".parse().expect("this is a selection"));
    if depth > MAX_DEPTH {
        return Err("it is nested past the limit of 128 levels".to_owned());
    }
    let decodes = |text| serde_json::from_str::<IgnoredAny>(text).is_ok();
    if text.len() < SHORT_MESSAGE && str::from_utf8(text).is_ok_and(decodes) {
        return Ok(());
    }
    ONE_MEMBER
        .prune_json(text, Shape::Record)
        .map_err(|error| error.to_string())?;
    Ok(())
}

/// Where valid JSON, whose grammar allows this, escapes half of a surrogate pair.
fn lone_surrogates(text: &[u8]) -> Vec<usize> {
    static ESCAPE: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new(br"\u"));
    let is_escaped = |at: usize| {
        let backslashes = text[..at].iter().rev().take_while(|&&byte| byte == b'\\');
        backslashes.count() % 2 == 1
    };
    let mut lone = Vec::new();
    let mut high_half_at = None;
    for at in ESCAPE.find_iter(text).filter(|&at| !is_escaped(at)) {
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
