//! The builder, and the state that its clones share.

use std::{fmt, sync::Arc, time::Duration};

use mcp_schema_mutation::Injection;
use mcp_toolconfig::{IntoPatterns, Patterns, Policy};

use crate::{
    Call, Error, Outcome, PathGuard, Store, Tool, ToolResult, ToolSettings,
    budget::{Budget, Holder, MemoryStore, reader},
    lock,
    observe::Observer,
    plan::Planner,
    search::CachedIndex,
    settings::{FieldsScope, Settings},
    tasks::Tasks,
};

/// The rules for a server's tools. Choose the parts, then drive it with [`list`](Self::list) and
/// [`before`](Self::before). Clones are cheap, and share their state.
///
/// ```
/// use mcp_roots::Roots;
/// use mcp_schema_mutation::Injection;
/// use mcp_toolconfig::{Base, Level, Policy};
/// use mcp_toolkit_pipeline::{PathGuard, Pipeline};
///
/// let pipeline = Pipeline::new()
///     .fields()
///     .budget(4000)?
///     .inject(Injection::all())
///     .policy(Policy::new(Base::All).with_level("global", Level::new().deny(["delete_*"])?))
///     .guard(PathGuard::new(Roots::new(["."])?))
///     .on_call(|call| eprintln!("{call:?}"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) planner: Arc<Planner>,
    pub(crate) tasks: Arc<Tasks>,
    pub(crate) index: Arc<CachedIndex>,
    default_store: Arc<MemoryStore>,
}

impl Pipeline {
    /// A pipeline that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives tools a `fields` parameter, and prunes their results to match.
    ///
    /// A tool keeps a `fields` of its own, and gains none if its output schema shows that there is
    /// nothing to select. Output schemas are relaxed so that pruned results satisfy them.
    #[must_use]
    pub fn fields(self) -> Self {
        self.with(|settings| settings.fields = Some(FieldsScope::Everywhere))
    }

    /// Like [`fields`](Self::fields), for the tools whose listed or own name matches.
    ///
    /// An invalid pattern is logged as a `tracing` error, and nothing changes. To get the error
    /// itself, pass [`Patterns::new`]'s result.
    #[must_use]
    pub fn fields_for<F>(self, tools: impl IntoPatterns<F>) -> Self {
        match Patterns::new(tools) {
            Ok(tools) => self.with(|settings| settings.fields = Some(FieldsScope::Matching(tools))),
            Err(error) => {
                tracing::error!("`fields_for` has no effect: {error}");
                self
            }
        }
    }

    /// Keeps every reply within this many tokens, counting three bytes as one.
    ///
    /// A larger result is held. The caller gets an outline of it, and reads the parts that it needs
    /// with a new tool, `read_result`. Output schemas are no longer advertised.
    ///
    /// # Errors
    ///
    /// If it is under 200 tokens, which leaves no room for a reply.
    pub fn budget(self, tokens: usize) -> Result<Self, Error> {
        let budget = Budget::new(tokens)?;
        Ok(self.with(|settings| settings.budget = Some(budget)))
    }

    /// Keeps held results in this store, in place of 256 MiB of this process's memory.
    #[must_use]
    pub fn store(self, store: impl Store) -> Self {
        self.with(|settings| settings.store = Some(Arc::new(store)))
    }

    /// Lists `find_tools`, `call_tool` and `call_read_only_tool` in place of the server's tools.
    ///
    /// A call through them is treated like a direct one.
    #[must_use]
    pub fn search(self) -> Self {
        self.with(|settings| settings.search = true)
    }

    /// Keeps the tools whose listed or own name matches in the list, under [`search`](Self::search).
    pub fn always<F>(self, patterns: impl IntoPatterns<F>) -> Result<Self, Error> {
        let patterns = Patterns::new(patterns)?;
        Ok(self.with(|settings| settings.always_listed.push(patterns)))
    }

    /// Adds these parameters to every tool that can take them, and takes them out of its calls.
    ///
    /// Composed roots gain them wherever that is safe, whatever [`Injection::composed`] says. The
    /// values reach the [observers](Self::on_call) and [`Running::taken`](crate::Running::taken).
    #[must_use]
    pub fn inject(self, injection: Injection) -> Self {
        self.with(|settings| settings.injection = injection)
    }

    /// Hides the tools that `policy` does not allow. Given several policies, a tool needs them all.
    #[must_use]
    pub fn policy(self, policy: Policy) -> Self {
        self.with(|settings| settings.policies.push(policy))
    }

    /// Adds a guard. A call must pass every guard that applies to its tool.
    #[must_use]
    pub fn guard(self, guard: PathGuard) -> Self {
        self.with(|settings| settings.guards.push(guard))
    }

    /// Overrides settings for the tools whose listed or own name matches. A later entry wins.
    pub fn tool<F>(
        self,
        patterns: impl IntoPatterns<F>,
        overrides: ToolSettings,
    ) -> Result<Self, Error> {
        let patterns = Patterns::new(patterns)?;
        Ok(self.with(|settings| settings.per_tool.push((patterns, overrides))))
    }

    /// Adds an observer, which hears of each call as it ends, refused ones included.
    ///
    /// It runs before the answer is sent, so keep it quick. If it panics, the call is unharmed.
    #[must_use]
    pub fn on_call(self, observer: impl Fn(&Call) + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.observers.push(Observer(Arc::new(observer))))
    }

    /// Adds the policies, guards and observers of `other`, and its other settings where this
    /// pipeline has none.
    #[must_use]
    pub fn and(self, other: &Self) -> Self {
        self.with(|settings| settings.absorb(other.settings().clone()))
    }

    /// Takes over the held results and running tasks of a pipeline that this one replaces.
    #[must_use]
    pub fn continuing(self, earlier: &Self) -> Self {
        Self {
            planner: self.planner,
            ..earlier.clone()
        }
    }

    /// The pipeline's own policies, which hold for every caller.
    pub fn policies(&self) -> &[Policy] {
        &self.settings().policies
    }

    /// The ids of the servers that guards are [limited to](PathGuard::for_server).
    pub fn guarded_servers(&self) -> impl Iterator<Item = &str> {
        let guards = self.settings().guards.iter();
        guards.filter_map(|guard| guard.server.as_deref())
    }

    /// Notes that a [task](crate::Running::task_started) is still running, with its time to live.
    pub fn task_polled(&self, id: &str, ttl: Option<Duration>) {
        self.tasks.polled(id, ttl);
    }

    /// Edits a task's result as [`Running::after`](crate::Running::after) would have.
    pub fn task_completed(&self, id: &str, result: &mut impl ToolResult) {
        self.tasks.completed(id, result);
    }

    /// Tells the observers that a task failed or was cancelled.
    pub fn task_ended(&self, id: &str, outcome: Outcome) {
        self.tasks.ended(id, outcome);
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.planner.settings
    }

    pub(crate) fn chosen_store(&self) -> Arc<dyn Store> {
        let chosen = self.settings().store.clone();
        chosen.unwrap_or_else(|| Arc::clone(&self.default_store) as _)
    }

    /// What `read_result` is called beside these tools and those seen before.
    pub(crate) fn reader_name(&self, tools: &[Tool]) -> Arc<str> {
        let mut known = lock(&self.planner.reader_name);
        let name = known.get_or_insert_with(|| reader::NAME.into());
        if tools.iter().any(|tool| *tool.name == **name) {
            *name = reader::free_name(name, tools).into();
        }
        Arc::clone(name)
    }

    pub(crate) fn holder(&self, budget: Option<Budget>, tools: &[Tool]) -> Option<Holder> {
        Some(Holder {
            budget: budget?,
            store: self.chosen_store(),
            reader: self.reader_name(tools),
        })
    }

    /// Plans start afresh, since what was prepared under other settings does not hold.
    fn with(self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.settings().clone();
        change(&mut settings);
        Self {
            planner: Arc::new(Planner::new(settings)),
            ..self
        }
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pipeline").field(self.settings()).finish()
    }
}
