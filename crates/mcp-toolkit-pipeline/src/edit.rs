//! What happens to a result after the tool has run.

use std::sync::Arc;

use mcp_fields::{
    Outcome::{NothingMatched, Pruned},
    Report, Selection, Shape, Structured,
};
use mcp_schema_mutation::ConversationId;
use serde_json::{Value, json};

use crate::{Outcome, Part, Tool, ToolResult, budget::Holder, observe::Recorder};

/// The changes that one call's result is due.
#[derive(Clone)]
pub(crate) struct Edit {
    pub tool: Arc<Tool>,
    pub pruning: Option<Pruning>,
    pub holder: Option<Holder>,
    pub conversation_id: Option<ConversationId>,
    /// Whether the advertised output schema has a place for the id.
    pub is_id_declared: bool,
}

#[derive(Clone)]
pub(crate) struct Pruning {
    pub selection: Arc<Selection>,
    pub shape: Shape,
    /// Whether the selection is the tool's default, which the caller did not ask for.
    pub is_default: bool,
    pub applier: Applier,
}

/// Who prunes the result.
#[derive(Clone)]
pub(crate) enum Applier {
    Pipeline,
    /// The tool has done so, and may have said how the names fared.
    Tool(Option<Box<Report>>),
}

impl Edit {
    pub fn new(tool: Arc<Tool>, holder: Option<Holder>) -> Self {
        Self {
            tool,
            holder,
            pruning: None,
            conversation_id: None,
            is_id_declared: false,
        }
    }

    /// Edits the result, and tells the observers.
    pub fn finish(&self, result: &mut impl ToolResult, mut recorder: Recorder) {
        let size_before = recorder.is_observed().then(|| result.size());
        let is_error = result.is_error();
        let pruning = self.pruning.as_ref().filter(|_| !is_error);
        let mut note = pruning.and_then(|pruning| pruning.apply(result));
        let id_text = self.conversation_id.map(ConversationId::to_text);
        let is_held = self.holder.as_ref().is_some_and(|holder| {
            note.iter_mut().for_each(|note| holder.shorten(note));
            let reserved = note.iter().chain(&id_text).map(String::len).sum();
            holder.hold(result, &[&self.tool], reserved)
        });
        for text in note.into_iter().chain(id_text) {
            result.push_text(text);
        }
        // An error's structured content is not bound by the output schema, so it is not ours to extend.
        let has_place_for_id = self.is_id_declared && !is_error;
        if let Some(id) = self.conversation_id.filter(|_| has_place_for_id) {
            add_to_structured(result, id);
        }
        if let Some(before) = size_before {
            let is_edited = is_held || pruning.is_some() || self.conversation_id.is_some();
            let after = if is_edited { result.size() } else { before };
            recorder.measured(before, after, pruning.is_some());
        }
        recorder.end(match (is_error, is_held) {
            (true, _) => Outcome::ToolError,
            (false, true) => Outcome::Held,
            (false, false) => Outcome::Success,
        });
    }
}

impl Pruning {
    /// Returns what the caller should be told.
    fn apply(&self, result: &mut impl ToolResult) -> Option<String> {
        let (is_reduced, note) = match &self.applier {
            Applier::Pipeline => {
                let (texts, structured) = copies_in(result);
                let outcome = self.selection.prune_copies(texts, structured, self.shape);
                (matches!(outcome, Pruned(_)), outcome.note())
            }
            Applier::Tool(report) => (true, self.note_after_tool(report.as_deref(), result)),
        };
        if !self.is_default {
            return note;
        }
        let names = &self.selection;
        is_reduced.then(|| format!(r#"Default fields shown: {names}. Send fields="all" for all."#))
    }

    /// The tool's report may be about one row, so a name is unmatched only if the result lacks it too.
    fn note_after_tool(
        &self,
        report: Option<&Report>,
        result: &mut impl ToolResult,
    ) -> Option<String> {
        if report.is_some_and(Report::all_matched) {
            return None;
        }
        let (texts, structured) = copies_in(result);
        let mut copies: Vec<_> = texts.into_iter().map(|text| text.clone()).collect();
        copies.extend(structured.map(|structured| match structured {
            Structured::Value(value) => value.to_string(),
            Structured::Json(json) => json.clone(),
        }));
        let outcome = self.selection.prune_copies(&mut copies, None, self.shape);
        let (Pruned(in_result) | NothingMatched(in_result)) = outcome else {
            return report.map(Report::to_string);
        };
        match (report, in_result.unmatched()) {
            (_, []) => None,
            (Some(report), names) if report.unmatched() == names => Some(report.to_string()),
            // What is left of the result does not show which names there were.
            (_, names) => Some(format!(
                "no match for field(s): {}",
                names.join(", ").escape_debug()
            )),
        }
    }
}

fn copies_in(result: &mut impl ToolResult) -> (Vec<&mut String>, Option<Structured<'_>>) {
    let (mut texts, mut structured) = (Vec::new(), None);
    for part in result.parts() {
        match part {
            Part::Text(text) | Part::Resource { text, .. } => texts.push(text),
            Part::Structured(value) => structured = Some(Structured::Value(value)),
            Part::StructuredText(json) => structured = Some(Structured::Json(json)),
            Part::Other(_) => {}
        }
    }
    (texts, structured)
}

fn add_to_structured(result: &mut impl ToolResult, id: ConversationId) {
    let mut added = json!({});
    id.mirror(&mut added);
    if let Value::Object(members) = added {
        for (key, value) in members {
            result.add_structured_member(&key, value);
        }
    }
}
