//! Tool results between their bytes and rmcp's types.

use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, CreateTaskResult, InputRequiredResult,
    JsonObject,
};

use super::{
    Failure,
    gateway::legacy_tasks,
    wire::{Json, Object, era},
};
use crate::server::relay::{Needs, Relay};

/// The `content` array, if there is one, without reading into it.
fn content_of(result: &Object) -> Result<Option<&Json>, Failure> {
    match result.get("content").filter(|content| !content.is_null()) {
        Some(content) if !content.as_bytes().starts_with(b"[") => {
            Err(Failure::bad_reply("`content` is not an array"))
        }
        content => Ok(content),
    }
}

fn blocks_of(result: &Object) -> Result<Vec<Json>, Failure> {
    Ok(content_of(result)?
        .and_then(Json::items)
        .unwrap_or_default())
}

/// A text block is text, even where rmcp refuses its annotations.
fn bare_text(block: &Json) -> Option<ContentBlock> {
    let block = block
        .members()
        .filter(|block| block.has_text("type", "text"))?;
    block.read::<String>("text").map(ContentBlock::text)
}

/// A block that rmcp has no type for becomes whatever `unknown` makes of it.
fn decode_with(
    result: &Object,
    unknown: impl Fn(&Json) -> ContentBlock,
) -> Result<CallToolResult, Failure> {
    let blocks = blocks_of(result)?
        .iter()
        .map(|block| {
            block
                .decode()
                .ok()
                .or_else(|| bare_text(block))
                .unwrap_or_else(|| unknown(block))
        })
        .collect();
    let mut decoded = CallToolResult::success(blocks);
    let output = result
        .get("structuredContent")
        .filter(|output| !output.is_null());
    decoded.structured_content = output
        .map(Json::decode)
        .transpose()
        .map_err(Failure::bad_reply)?;
    decoded.is_error = result.read("isError");
    decoded.meta = result.read("_meta");
    Ok(decoded)
}

/// Loses nothing: a block of an unknown type is kept as text.
pub(crate) fn decode(result: &Object) -> Result<CallToolResult, Failure> {
    decode_with(result, |block| {
        ContentBlock::text(String::from_utf8_lossy(block.as_bytes()))
    })
}

/// The result without its structured content, if that only repeats its one text block.
fn text_alone(result: &Object) -> Option<CallToolResult> {
    let [block] = &blocks_of(result).ok()?[..] else {
        return None;
    };
    let block = bare_text(block)?;
    if let Some(output) = result.get("structuredContent") {
        let text = Json::compact(block.as_text()?.text.as_bytes())?;
        if text != *output && text != Json::compact(output.as_bytes())? {
            return None;
        }
    }
    let mut decoded = CallToolResult::success(vec![block]);
    decoded.is_error = result.read("isError");
    Some(decoded)
}

/// What the toolbox returns to whatever wraps it. With a relay, the real result is left there.
pub(crate) fn respond(
    mut result: Object,
    relay: Option<&Relay>,
    is_legacy_caller: bool,
) -> Result<CallToolResponse, Failure> {
    let kind = result.read::<String>("resultType");
    let task = legacy_tasks::created(&result).filter(|_| is_legacy_caller);
    let response = match (kind.as_deref(), relay) {
        (Some("task"), _) => CallToolResponse::Task(result.decode().map_err(Failure::bad_reply)?),
        (Some("input_required"), None) => {
            CallToolResponse::InputRequired(result.decode().map_err(Failure::bad_reply)?)
        }
        (Some("input_required"), Some(_)) => InputRequiredResult::from_request_state("").into(),
        (_, None) => decode(&result)?.into(),
        (_, Some(relay)) if task.is_some() && relay.params().get("task").is_some() => {
            CallToolResponse::Task(CreateTaskResult::new(task.unwrap_or_default()))
        }
        (_, Some(relay)) if relay.needs().is_some() => {
            if is_legacy_caller {
                // Otherwise rmcp does this after the wrapper, and the blocks no longer line up.
                era::move_non_object_output_to_text(&mut result);
            }
            let one_copy = (relay.needs() == Some(Needs::OneCopy)).then(|| text_alone(&result));
            let decoded = match one_copy.flatten() {
                Some(decoded) => decoded,
                None => decode_with(&result, |_| ContentBlock::image("", ""))?,
            };
            relay.keep_for_merging(result);
            return Ok(decoded.into());
        }
        (_, Some(_)) => {
            content_of(&result)?;
            let mut stand_in = CallToolResult::default();
            stand_in.is_error = result.read("isError");
            let output = result
                .get("structuredContent")
                .filter(|output| output.is_object());
            stand_in.structured_content = output.map(|_| JsonObject::new().into());
            stand_in.into()
        }
    };
    if let Some(relay) = relay {
        relay.keep_undecoded(result);
    }
    Ok(response)
}

/// Adds the wrapper's own questions to the server's.
pub(crate) fn merge_questions(mut original: Object, added: &InputRequiredResult) -> Object {
    if let Some(added) = &added.input_requests {
        let questions = original
            .get("inputRequests")
            .and_then(Json::members)
            .unwrap_or_default();
        let questions = added.iter().fold(questions, |questions, (key, question)| {
            questions.with(key, question)
        });
        original.set("inputRequests", questions.to_json());
    }
    original
}

/// Adds to the server's own result what the wrapper added to its empty stand-in.
pub(crate) fn extend(mut original: Object, stand_in: &CallToolResult) -> Object {
    if !stand_in.content.is_empty() {
        let blocks = blocks_of(&original).unwrap_or_default();
        let added = stand_in.content.iter().map(Json::of);
        original.set("content", Json::array(blocks.into_iter().chain(added)));
    }
    let added = stand_in
        .structured_content
        .as_ref()
        .and_then(|added| added.as_object());
    if let Some(added) = added.filter(|added| !added.is_empty())
        && let Some(mut output) = original.get("structuredContent").and_then(Json::members)
    {
        added
            .iter()
            .for_each(|(key, value)| output.set_default(key, value));
        original.set("structuredContent", output.to_json());
    }
    original
}

/// Carries the wrapper's edits over to the server's own result, which keeps all that rmcp would drop.
pub(crate) fn merge(mut original: Object, edited: &CallToolResult) -> Object {
    let mut old_blocks = blocks_of(&original).unwrap_or_default().into_iter();
    let blocks = edited
        .content
        .iter()
        .map(|new| match (old_blocks.next(), new.as_text()) {
            (Some(old), Some(new)) => old
                .members()
                .unwrap_or_default()
                .with("text", &new.text)
                .to_json(),
            (Some(old), None) => old,
            (None, _) => Json::of(new),
        });
    original.set("content", Json::array(blocks));
    match &edited.structured_content {
        Some(output) => original.set("structuredContent", Json::of(output)),
        // It was left out because it repeats the first block.
        None if original
            .get("structuredContent")
            .is_some_and(|output| !output.is_null()) =>
        {
            let text = edited.content.first().and_then(ContentBlock::as_text);
            if let Some(output) = text.and_then(|text| Json::compact(text.text.as_bytes())) {
                original.set("structuredContent", output);
            }
        }
        None => {}
    }
    original
}
