//! Tells observers and `tracing` about each call.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use mcp_schema_mutation::{ConversationId, Taken};
use serde::{Deserialize, Serialize};

const TARGET: &str = "mcp_toolkit::call";

#[derive(Clone)]
pub(crate) struct Observer(pub Arc<dyn Fn(&Call) + Send + Sync>);

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Observer")
    }
}

/// One call, as [`Pipeline::on_call`](crate::Pipeline::on_call) hears of it. It never holds the
/// tool's arguments or its result.
///
/// The same members make up an `INFO` event with the target `mcp_toolkit::call`. The text in them
/// comes from the caller, so escape it where it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The tool's listed name, also when it was reached through `call_tool`.
    pub tool: String,
    /// Why, from the injected `context`.
    pub intent: Option<String>,
    /// From the injected `conversation_id`, or minted for this call.
    pub conversation_id: Option<ConversationId>,
    /// From the injected `llm_model`.
    pub model: Option<String>,
    /// From the request's arrival to its answer, or to the first sight of a task's end.
    pub duration: Duration,
    /// How it ended.
    pub outcome: Outcome,
    /// The length of the tool's result as JSON; 0 if it gave none, or is one of the pipeline's own.
    pub bytes_before: usize,
    /// The same, as the caller gets it.
    pub bytes_after: usize,
    /// Whether a selection was applied to the result: the caller's, or the tool's default.
    pub fields: bool,
}

/// How a [`Call`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The tool gave a result.
    Success,
    /// The tool gave a result that was over the budget, so the caller got an outline of it.
    Held,
    /// The tool gave an `isError` result.
    ToolError,
    /// The policy hides the tool.
    Denied,
    /// A field or a path was refused, and the tool did not run.
    Refused,
    /// The answer was a protocol error, as for a tool that does not exist.
    Failed,
    /// The caller has to answer something and call again.
    InputRequired,
    /// The tool started a task. Its end is reported too, when the caller fetches it.
    TaskStarted,
    /// The call was dropped, or its task cancelled, before it had an answer.
    Cancelled,
}

impl Outcome {
    /// Whether the call went wrong.
    pub fn is_error(self) -> bool {
        !matches!(
            self,
            Self::Success | Self::Held | Self::InputRequired | Self::TaskStarted
        )
    }
}

/// A call in progress.
#[derive(Clone)]
pub(crate) struct Record {
    call: Call,
    started: Instant,
    observers: Vec<Observer>,
}

/// Reports its call when dropped, so that no way out of a call goes unseen.
///
/// It is empty when nobody listens, which spares measuring the result.
pub(crate) struct Recorder(pub Option<Box<Record>>);

impl Recorder {
    pub fn start(observers: &[Observer], tool: &str) -> Self {
        let is_observed =
            !observers.is_empty() || tracing::event_enabled!(target: TARGET, tracing::Level::INFO);
        Self(is_observed.then(|| {
            Box::new(Record {
                started: Instant::now(),
                observers: observers.to_vec(),
                call: Call {
                    tool: tool.to_owned(),
                    intent: None,
                    conversation_id: None,
                    model: None,
                    duration: Duration::ZERO,
                    outcome: Outcome::Cancelled,
                    bytes_before: 0,
                    bytes_after: 0,
                    fields: false,
                },
            })
        }))
    }

    /// What a later recorder needs to report the end of a task.
    pub fn record(&self) -> Option<Box<Record>> {
        self.0.clone()
    }

    pub fn is_observed(&self) -> bool {
        self.0.is_some()
    }

    pub fn note(&mut self, taken: &Taken) {
        if let Some(Record { call, .. }) = self.0.as_deref_mut() {
            call.intent = taken.intent().map(str::to_owned);
            call.conversation_id = taken.conversation_id();
            call.model = taken.model().map(str::to_owned);
        }
    }

    pub fn measured(&mut self, bytes_before: usize, bytes_after: usize, fields: bool) {
        if let Some(Record { call, .. }) = self.0.as_deref_mut() {
            (call.bytes_before, call.bytes_after) = (bytes_before, bytes_after);
            call.fields = fields;
        }
    }

    pub fn end(mut self, outcome: Outcome) {
        if let Some(record) = &mut self.0 {
            record.call.outcome = outcome;
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let Some(Record {
            call,
            started,
            observers,
        }) = self.0.as_deref_mut()
        else {
            return;
        };
        call.duration = started.elapsed();
        // Debug formatting keeps the caller's text from forging log lines.
        tracing::info!(
            target: TARGET,
            tool = ?call.tool,
            intent = call.intent.as_ref().map(tracing::field::debug),
            conversation_id = call.conversation_id.map(tracing::field::display),
            model = call.model.as_ref().map(tracing::field::debug),
            duration = ?call.duration,
            outcome = ?call.outcome,
            bytes_before = call.bytes_before,
            bytes_after = call.bytes_after,
            fields = call.fields,
            "tool call",
        );
        for observer in observers {
            if catch_unwind(AssertUnwindSafe(|| observer.0(call))).is_err() {
                tracing::warn!("an observer of tool calls panicked");
            }
        }
    }
}
