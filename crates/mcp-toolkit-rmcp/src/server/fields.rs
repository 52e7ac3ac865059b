//! How a handler reads the `fields` of its call.

use std::{
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard},
};

use mcp_fields::{Report, Selected, Selection, Shape};
use rmcp::{
    ErrorData, RoleServer,
    handler::server::common::{AsRequestContext, FromContextPart},
    service::RequestContext,
};
use serde::Serialize;
use serde_json::Value;

use crate::locked::locked;

/// The caller's [`Selection`], for a tool that can save work by knowing it.
///
/// Take it as an argument of a `#[tool]` method, or call [`Fields::of`]. It selects everything when
/// the caller named nothing. The wrapper prunes whatever the tool returns, unless the tool has done
/// that itself with one of the methods below.
///
/// ```
/// use mcp_toolkit_rmcp::server::Fields;
/// use rmcp::{tool, tool_router};
///
/// struct Reports;
///
/// #[tool_router]
/// impl Reports {
///     #[tool(description = "The latest report")]
///     fn latest(&self, fields: Fields) -> String {
///         let history = fields.wants("history").then(|| ["slow", "to", "fetch"]);
///         serde_json::json!({ "id": 7, "history": history }).to_string()
///     }
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fields {
    selection: Arc<Selection>,
    /// Set once the tool has applied the selection, to the report with the most matches if any.
    applied: Arc<Mutex<Option<Option<Report>>>>,
}

impl Fields {
    /// The selection that came with a request.
    pub fn of(request: &RequestContext<RoleServer>) -> Self {
        request.extensions.get().cloned().unwrap_or_default()
    }

    /// As [`Selection::select`]. The wrapper then leaves the result alone.
    pub fn select<'a, T: Serialize + ?Sized>(
        &'a self,
        value: &'a T,
        shape: Shape,
    ) -> Selected<'a, T> {
        let selected = self.applied().select(value, shape);
        if !self.is_all() {
            self.keep(selected.report());
        }
        selected
    }

    /// As [`Selection::prune`]. The wrapper then leaves the result alone.
    pub fn prune(&self, value: &mut Value, shape: Shape) -> Report {
        self.keep(self.selection.prune(value, shape))
    }

    /// As [`Selection::prune_record`]. The wrapper then leaves the result alone.
    pub fn prune_record(&self, value: &mut Value) -> Report {
        self.keep(self.selection.prune_record(value))
    }

    /// As [`Selection::prune_collection`]. The wrapper then leaves the result alone.
    pub fn prune_collection(&self, value: &mut Value) -> Report {
        self.keep(self.selection.prune_collection(value))
    }

    /// The selection, for a tool that applies it in any other way. The wrapper then leaves the
    /// result alone.
    pub fn applied(&self) -> &Selection {
        self.state().get_or_insert_default();
        &self.selection
    }

    pub(super) fn new(selection: Arc<Selection>) -> Self {
        Self {
            selection,
            applied: Arc::default(),
        }
    }

    /// `None` if the tool has not applied the selection.
    pub(super) fn take_applied(&self) -> Option<Option<Report>> {
        self.state().take()
    }

    /// A tool may select from each row by itself. Only what it saw can name the members it left out.
    fn keep(&self, report: Report) -> Report {
        let mut state = self.state();
        let best = state.get_or_insert_default();
        let misses = |report: &Report| report.unmatched().len();
        if best.as_ref().is_none_or(|it| misses(it) > misses(&report)) {
            *best = Some(report.clone());
        }
        report
    }

    fn state(&self) -> MutexGuard<'_, Option<Option<Report>>> {
        locked(&self.applied)
    }
}

impl Deref for Fields {
    type Target = Selection;

    fn deref(&self) -> &Selection {
        &self.selection
    }
}

impl<C: AsRequestContext> FromContextPart<C> for Fields {
    fn from_context_part(context: &mut C) -> Result<Self, ErrorData> {
        Ok(Self::of(context.as_request_context()))
    }
}
