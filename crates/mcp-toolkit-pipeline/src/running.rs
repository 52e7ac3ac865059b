//! A call whose tool is running.

use std::{fmt, sync::Arc, time::Duration};

use mcp_fields::{Report, Selection};
use mcp_schema_mutation::Taken;

use crate::{
    Answer, Origin, Outcome, ToolResult,
    edit::{Applier, Edit},
    observe::Recorder,
    tasks::Tasks,
};

/// A call that may run. End it with [`after`](Self::after); if it is dropped, it counts as cancelled.
#[must_use]
pub struct Running {
    pub(crate) edit: Edit,
    taken: Option<Taken>,
    recorder: Recorder,
    tasks: Arc<Tasks>,
}

impl Running {
    pub(crate) fn new(tasks: &Arc<Tasks>, edit: Edit, recorder: Recorder) -> Self {
        Self {
            edit,
            taken: None,
            recorder,
            tasks: Arc::clone(tasks),
        }
    }

    /// The listed name of the tool to run. Under `call_tool`, it is not the name that was called.
    pub fn name(&self) -> &str {
        &self.edit.tool.name
    }

    /// The server that has the tool, and the tool's name there.
    pub fn origin(&self) -> Option<&Origin> {
        self.edit.tool.origin.as_deref()
    }

    /// The injected arguments, which are no longer among the call's. `None` with no injection.
    pub fn taken(&self) -> Option<&Taken> {
        self.taken.as_ref()
    }

    /// The selection that the result will be pruned to, for a tool that can save work by knowing it.
    pub fn fields(&self) -> Option<&Arc<Selection>> {
        Some(&self.edit.pruning.as_ref()?.selection)
    }

    /// Says that the tool has applied [`fields`](Self::fields) itself, so that nothing is pruned twice.
    ///
    /// With its `report`, the note on a name that matched nothing can list the names that were there.
    pub fn already_selected(&mut self, report: Option<Report>) {
        if let Some(pruning) = &mut self.edit.pruning {
            pruning.applier = Applier::Tool(report.map(Box::new));
        }
    }

    /// Prunes the result, holds it if it is over the budget, and adds the conversation id.
    ///
    /// This cannot fail: a result that cannot be pruned stays whole, with a note.
    pub fn after(self, result: &mut impl ToolResult) {
        self.edit.finish(result, self.recorder);
    }

    /// Ends a call that has no result, such as with [`Outcome::Failed`].
    pub fn ended(self, outcome: Outcome) {
        self.recorder.end(outcome);
    }

    /// Ends a call that started a task. Its result is edited when it reaches
    /// [`Pipeline::task_completed`](crate::Pipeline::task_completed).
    pub fn task_started(self, id: &str, ttl: Option<Duration>) {
        self.tasks
            .remember(id, ttl, self.edit, self.recorder.record());
        self.recorder.end(Outcome::TaskStarted);
    }

    pub(crate) fn set_taken(&mut self, taken: Taken) {
        self.recorder.note(&taken);
        self.taken = Some(taken);
    }

    pub(crate) fn refuse(self, why: String) -> Answer {
        let mut answer = Answer::error(why);
        if let Some(holder) = &self.edit.holder {
            holder.hold(&mut answer, &[&self.edit.tool], 0);
        }
        self.recorder.end(Outcome::Refused);
        answer
    }
}

impl fmt::Debug for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Running")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
