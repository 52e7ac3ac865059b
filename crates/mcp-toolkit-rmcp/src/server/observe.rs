//! Tells observers and `tracing` about each call.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    time::{Duration, Instant},
};

use mcp_schema_mutation::{ConversationId, Taken};
use serde::Serialize;

use super::edit::{Edit, ToolResult};

const TARGET: &str = "mcp_toolkit::call";

pub(super) type Observer = Arc<dyn Fn(&Call) + Send + Sync>;

/// One call, as [`Toolkit::on_call`](super::Toolkit::on_call) hears of it. It never holds the
/// tool's arguments or its result.
///
/// The same members make up an `INFO` event with the target `mcp_toolkit::call`. The text in them
/// comes from the caller, so escape it where it is shown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Call {
    /// The name that was called.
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
    /// The length of the tool's result as JSON; 0 if it gave none.
    pub bytes_before: usize,
    /// The same, as the caller gets it.
    pub bytes_after: usize,
}

/// How a [`Call`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// The tool gave a result.
    Success,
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
            Self::Success | Self::InputRequired | Self::TaskStarted
        )
    }
}

/// A call in progress.
#[derive(Clone)]
pub(super) struct Record {
    call: Call,
    started: Instant,
}

/// Reports its call when dropped, so that no way out of a call goes unseen.
pub(super) struct Watch<'a> {
    observers: &'a [Observer],
    /// `None` when nobody listens, which spares measuring the result.
    record: Option<Record>,
}

impl<'a> Watch<'a> {
    pub fn start(observers: &'a [Observer], tool: &str) -> Self {
        let is_heard =
            !observers.is_empty() || tracing::event_enabled!(target: TARGET, tracing::Level::INFO);
        let record = is_heard.then(|| Record {
            started: Instant::now(),
            call: Call {
                tool: tool.to_owned(),
                intent: None,
                conversation_id: None,
                model: None,
                duration: Duration::ZERO,
                outcome: Outcome::Cancelled,
                bytes_before: 0,
                bytes_after: 0,
            },
        });
        Self { observers, record }
    }

    /// What [`resume`](Self::resume) needs to report the end of a task.
    pub fn sequel(&self) -> Option<Record> {
        self.record.clone()
    }

    pub fn resume(observers: &'a [Observer], record: Option<Record>) -> Self {
        Self { observers, record }
    }

    pub fn measures(&self) -> bool {
        self.record.is_some()
    }

    pub fn note(&mut self, taken: &Taken) {
        if let Some(Record { call, .. }) = &mut self.record {
            call.intent = taken.intent().map(str::to_owned);
            call.conversation_id = taken.conversation_id();
            call.model = taken.model().map(str::to_owned);
        }
    }

    pub fn ends(&mut self, outcome: Outcome) {
        if let Some(record) = &mut self.record {
            record.call.outcome = outcome;
        }
    }

    /// Applies `edit`, measuring the result on either side of it. With `undecoded_size`, the result
    /// is a stand-in for one of that size.
    pub fn finish(
        &mut self,
        result: &mut impl ToolResult,
        edit: &Edit,
        undecoded_size: Option<usize>,
    ) {
        let Some(Record { call, .. }) = &mut self.record else {
            return edit.apply(result);
        };
        call.outcome = if result.is_error() {
            Outcome::ToolError
        } else {
            Outcome::Success
        };
        let size = json_size(result);
        call.bytes_before = undecoded_size.unwrap_or(size);
        edit.apply(result);
        let edited_size = if edit.is_empty() {
            size
        } else {
            json_size(result)
        };
        call.bytes_after = (call.bytes_before + edited_size).saturating_sub(size);
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let Some(Record { mut call, started }) = self.record.take() else {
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
            "tool call",
        );
        for observer in self.observers {
            if catch_unwind(AssertUnwindSafe(|| observer(&call))).is_err() {
                tracing::warn!("an observer of tool calls panicked");
            }
        }
    }
}

fn json_size(value: &impl Serialize) -> usize {
    struct Counter(usize);

    impl io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}
