//! What a toolkit does to a tool, for people to read.

use mcp_toolconfig::Unmatched;
use rmcp::model::Tool;
use serde::Serialize;

use super::{Toolkit, access::subject, toolkit::Shared};

/// What a [`Toolkit`] does to one tool, from [`Toolkit::explain`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Whether the fixed policies allow the tool.
    pub allowed: bool,
    /// The level and rule that decided.
    pub reason: String,
    /// Each parameter to add, with the reason if it is left out.
    pub parameters: Vec<mcp_schema_mutation::Outcome>,
    /// The tool's arguments that must lie inside roots.
    pub guarded: Vec<String>,
}

impl Toolkit {
    /// Says what becomes of a tool, given as the unwrapped server lists it.
    ///
    /// ```
    /// use mcp_toolconfig::{Base, Level, Policy};
    /// use mcp_toolkit_rmcp::server::Toolkit;
    /// use rmcp::model::{JsonObject, Tool};
    ///
    /// let policy = Policy::new(Base::All).with_level("global", Level::new().deny(["drop_*"])?);
    /// let tool = Tool::new("drop_table", "Drops a table", JsonObject::new());
    /// let explanation = Toolkit::new().policy(policy).explain(&tool);
    /// assert_eq!(explanation.reason, r#"denied by "drop_*" at level "global""#);
    /// # Ok::<(), mcp_toolconfig::Error>(())
    /// ```
    pub fn explain(&self, tool: &Tool) -> Explanation {
        let shared = &*self.0;
        let decisions = shared
            .settings
            .access
            .fixed()
            .iter()
            .map(|policy| policy.decide(subject(tool)));
        // The first refusal, or else the first consent.
        let decision = decisions.min_by_key(|decision| decision.is_allowed());
        let guards = shared.settings.guards.iter();
        let mut guarded: Vec<_> = guards
            .flat_map(|guard| guard.declared_arguments_of(tool))
            .collect();
        guarded.sort();
        guarded.dedup();
        Explanation {
            allowed: decision
                .as_ref()
                .is_none_or(|decision| decision.is_allowed()),
            reason: decision.map_or_else(
                || "there is no policy".to_owned(),
                |decision| decision.to_string(),
            ),
            parameters: shared
                .injection_for(tool)
                .inject(&tool.input_schema)
                .outcomes,
            guarded,
        }
    }

    /// The rules of the fixed policies that match none of these tools, with the nearest names.
    ///
    /// A wrapped server logs them as warnings when it first lists all its tools in one page. A
    /// toolbox's list may be partial, so for one, call this with its whole inventory.
    pub fn unmatched_rules(&self, tools: &[Tool]) -> Vec<Unmatched> {
        self.0.unmatched_rules(tools)
    }
}

impl Shared {
    pub fn unmatched_rules(&self, tools: &[Tool]) -> Vec<Unmatched> {
        let policies = self.settings.access.fixed().iter();
        policies
            .flat_map(|policy| policy.unmatched(tools.iter().map(subject)))
            .collect()
    }
}
