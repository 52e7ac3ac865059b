//! What a pipeline has been asked to do, for all tools and for single ones.

use std::sync::Arc;

use mcp_fields::{Members, Selection, Shape};
use mcp_schema_mutation::Injection;
use mcp_toolconfig::{Patterns, Policy};

use crate::{Caller, Error, PathGuard, Store, Tool, budget::Budget, observe::Observer, search};

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub fields: Option<FieldsScope>,
    pub injection: Injection,
    pub policies: Vec<Policy>,
    pub guards: Vec<PathGuard>,
    pub observers: Vec<Observer>,
    pub per_tool: Vec<(Patterns, ToolSettings)>,
    pub budget: Option<Budget>,
    pub store: Option<Arc<dyn Store>>,
    pub search: bool,
    pub always_listed: Vec<Patterns>,
}

/// Which tools gain `fields`.
#[derive(Clone, Debug)]
pub(crate) enum FieldsScope {
    Everywhere,
    Matching(Patterns),
}

impl Settings {
    /// Adds the restrictions and observers of `other`, and its choices where these make none.
    pub fn absorb(&mut self, other: Self) {
        self.fields = self.fields.take().or(other.fields);
        if self.injection.parameters().is_empty() {
            self.injection = other.injection;
        }
        self.policies.extend(other.policies);
        self.guards.extend(other.guards);
        self.observers.extend(other.observers);
        self.per_tool.splice(..0, other.per_tool);
        self.budget = self.budget.or(other.budget);
        self.store = self.store.take().or(other.store);
        self.search |= other.search;
        self.always_listed.extend(other.always_listed);
    }

    /// Whether any tool has a budget.
    pub fn has_budget(&self) -> bool {
        let mut entries = self.per_tool.iter();
        self.budget.is_some() || entries.any(|(_, entry)| entry.budget.flatten().is_some())
    }

    /// Whether a tool stays in the list under search. One that has a name of ours cannot.
    pub fn is_always_listed(&self, tool: &Tool) -> bool {
        !search::is_search_tool(&tool.name) && self.always_listed.iter().any(|it| tool.matches(it))
    }

    /// The one decision behind listing, searching, calling and reading a held result.
    pub fn allows(&self, caller: &Caller, tool: mcp_toolconfig::Tool<'_>) -> bool {
        self.policies_for(caller).all(|policy| policy.allows(tool))
    }

    pub fn policies_for<'a>(&'a self, caller: &'a Caller) -> impl Iterator<Item = &'a Policy> {
        self.policies.iter().chain(&caller.policies)
    }

    /// Whether a call must be refused when its tool's definition is unknown.
    pub fn restricts(&self, caller: &Caller) -> bool {
        self.policies_for(caller).next().is_some() || !self.guards.is_empty() || self.search
    }

    /// The general settings, overridden by each entry that matches the tool.
    pub fn of_tool(&self, tool: &Tool) -> ToolSettings {
        let is_offered = match &self.fields {
            None => false,
            Some(FieldsScope::Everywhere) => true,
            Some(FieldsScope::Matching(patterns)) => tool.matches(patterns),
        };
        let general = ToolSettings {
            fields: Some(if is_offered {
                FieldsSetting::On
            } else {
                FieldsSetting::Off
            }),
            budget: Some(self.budget),
            ..ToolSettings::default()
        };
        let entries = self.per_tool.iter();
        entries
            .filter(|(patterns, _)| tool.matches(patterns))
            .fold(general, |so_far, (_, entry)| entry.clone().or(so_far))
    }
}

/// Settings for single tools, which override the general ones. Give them to
/// [`Pipeline::tool`](crate::Pipeline::tool).
///
/// ```
/// use mcp_fields::Shape;
/// use mcp_toolkit_pipeline::{Pipeline, ToolSettings};
///
/// let lists = ToolSettings::new().fields("number,title,state")?.shape(Shape::Collection);
/// let pipeline = Pipeline::new()
///     .fields()
///     .tool(["list_*"], lists)?
///     .tool(["run_query"], ToolSettings::new().no_fields().budget(20_000)?)?;
/// # Ok::<(), mcp_toolkit_pipeline::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ToolSettings {
    pub(crate) fields: Option<FieldsSetting>,
    pub(crate) shape: Option<Shape>,
    pub(crate) members: Option<Arc<Members>>,
    /// `Some(None)` lifts the general budget.
    pub(crate) budget: Option<Option<Budget>>,
}

#[derive(Clone, Debug)]
pub(crate) enum FieldsSetting {
    Off,
    On,
    Default(Arc<Selection>),
}

impl ToolSettings {
    /// Settings that override nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Offers `fields`, and uses this selection when a call has none. The result says that it did.
    pub fn fields(mut self, default: &str) -> Result<Self, Error> {
        let default: Selection = default.parse()?;
        self.fields = Some(if default.is_all() {
            FieldsSetting::On
        } else {
            FieldsSetting::Default(Arc::new(default))
        });
        Ok(self)
    }

    /// Offers no `fields`.
    pub fn no_fields(mut self) -> Self {
        self.fields = Some(FieldsSetting::Off);
        self
    }

    /// States where in the tool's results the names apply, in place of [`Shape::Auto`].
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shape = Some(shape);
        self
    }

    /// States the members that a caller may name, in place of those in the output schema.
    pub fn members(mut self, members: Members) -> Self {
        self.members = Some(Arc::new(members));
        self
    }

    /// Gives the tool a [budget](crate::Pipeline::budget) of its own.
    pub fn budget(mut self, tokens: usize) -> Result<Self, Error> {
        self.budget = Some(Some(Budget::new(tokens)?));
        Ok(self)
    }

    /// Lets the tool's results through at any size.
    pub fn no_budget(mut self) -> Self {
        self.budget = Some(None);
        self
    }

    pub(crate) fn default_fields(&self) -> Option<&Arc<Selection>> {
        match &self.fields {
            Some(FieldsSetting::Default(selection)) => Some(selection),
            _ => None,
        }
    }

    pub(crate) fn has_fields(&self) -> bool {
        !matches!(self.fields, None | Some(FieldsSetting::Off))
    }

    fn or(self, fallback: Self) -> Self {
        Self {
            fields: self.fields.or(fallback.fields),
            shape: self.shape.or(fallback.shape),
            members: self.members.or(fallback.members),
            budget: self.budget.or(fallback.budget),
        }
    }
}
