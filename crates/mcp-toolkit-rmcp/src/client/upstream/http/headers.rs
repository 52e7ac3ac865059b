//! The headers in which protocol 2026-07-28 repeats parts of a request's body (SEP-2243).

use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{
    HeaderMap,
    header::{HeaderName, HeaderValue},
};
use rmcp::model::JsonObject;
use serde_json::Value;

use crate::client::wire::Object;

/// The arguments that the input schema marks with `x-mcp-header`, as header names and values.
pub(crate) fn mirrored_arguments(
    schema: &JsonObject,
    arguments: &JsonObject,
) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    for (name, argument) in arguments {
        let Some(Value::Object(property)) = schema
            .get("properties")
            .and_then(|properties| properties.get(name))
        else {
            continue;
        };
        let value = match argument {
            Value::Object(nested) => {
                headers.extend(mirrored_arguments(property, nested));
                continue;
            }
            Value::Null | Value::Array(_) => continue,
            _ if !property.contains_key("x-mcp-header") => continue,
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let header = property.get("x-mcp-header").and_then(Value::as_str);
        headers.extend(header.map(|header| (format!("mcp-param-{header}"), value)));
    }
    headers
}

pub(super) fn add_routing(
    headers: &mut HeaderMap,
    method: &str,
    params: &Object,
    arguments: &[(String, String)],
) {
    add(headers, "mcp-method", method);
    let key = match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    };
    if let Some(name) = key.and_then(|key| params.read::<String>(key)) {
        add(headers, "mcp-name", &name);
    }
    for (name, value) in arguments {
        add(headers, name, value);
    }
}

pub(super) fn add(headers: &mut HeaderMap, name: &str, value: &str) {
    let is_plain = value.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && value.trim() == value
        && !(value.starts_with("=?base64?") && value.ends_with("?="));
    let value = if is_plain {
        value.to_owned()
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(value))
    };
    if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
        headers.insert(name, value);
    }
}
