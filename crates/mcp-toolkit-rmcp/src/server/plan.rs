//! What the settings mean for one tool, worked out once per definition.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use mcp_fields::Members;
use mcp_roots::PathArguments;
use mcp_schema_mutation::{Injection, Ownership};
use rmcp::model::{JsonObject, Tool};

use super::{fields, lock, origin::Origin, toolkit::Shared};

/// More than one server may list, so that only churn in names ever empties the cache.
const MAX_PLANS: usize = 16_384;

pub(super) struct Plan {
    /// The definition that everything below was read from.
    tool: Tool,
    pub ownership: Ownership,
    /// Whether `fields` is ours on this tool.
    pub prunes: bool,
    /// For each guard that has something to check here, its position and the arguments.
    pub guarded: Vec<(usize, Arc<PathArguments>)>,
    input: OnceLock<Arc<JsonObject>>,
    output: OnceLock<Option<Output>>,
    members: OnceLock<Option<Members>>,
}

/// An output schema as advertised.
pub(super) struct Output {
    schema: Arc<JsonObject>,
    pub declares_conversation_id: bool,
}

impl Plan {
    fn new(shared: &Shared, tool: &Tool) -> Self {
        let ownership = shared.injection_for(tool).ownership(&tool.input_schema);
        let guards = shared.settings.guards.iter().enumerate();
        Self {
            tool: tool.clone(),
            prunes: shared.settings.fields.includes(tool) && ownership.owns(fields::NAME),
            ownership,
            guarded: guards
                .filter_map(|(at, guard)| Some((at, guard.arguments_of(tool)?)))
                .collect(),
            input: OnceLock::new(),
            output: OnceLock::new(),
            members: OnceLock::new(),
        }
    }

    /// `Arc`'s equality tries the pointers first, so this is cheap for a handler that keeps its schemas.
    fn is_for(&self, tool: &Tool) -> bool {
        self.tool.input_schema == tool.input_schema
            && self.tool.output_schema == tool.output_schema
            && Origin::of(&self.tool) == Origin::of(tool)
    }

    /// What the original output schema says a result can hold.
    pub fn members(&self) -> Option<&Members> {
        let read = || self.tool.output_schema.as_deref().map(Members::from_schema);
        self.members.get_or_init(read).as_ref()
    }

    fn input(&self, shared: &Shared) -> &Arc<JsonObject> {
        self.input.get_or_init(|| {
            let original = &self.tool.input_schema;
            match shared.injection_for(&self.tool).inject(original).schema {
                Cow::Owned(injected) => Arc::new(injected),
                Cow::Borrowed(_) => Arc::clone(original),
            }
        })
    }

    pub fn output(&self, shared: &Shared) -> Option<&Output> {
        let derive = || {
            let original = self.tool.output_schema.as_ref()?;
            let injection = &shared.settings.injection;
            let relaxed = if self.prunes {
                Arc::new(mcp_fields::relax(original))
            } else {
                Arc::clone(original)
            };
            // Relaxing drops `required`, which may be the tool's only claim to the key.
            let key_is_ours =
                self.ownership.returns_conversation_id() && injection.owns_output(original);
            let declared = key_is_ours
                .then(|| injection.declare_output(&relaxed).ok())
                .flatten();
            let declared = declared.map(|schema| Arc::new(schema.into_owned()));
            Some(Output {
                declares_conversation_id: declared.is_some(),
                schema: declared.unwrap_or(relaxed),
            })
        };
        self.output.get_or_init(derive).as_ref()
    }
}

/// Plans by tool name. Each is compared with the tool's current definition before it is used.
#[derive(Default)]
pub(super) struct Plans(Mutex<HashMap<Cow<'static, str>, Arc<Plan>>>);

impl Shared {
    pub fn injection_for(&self, tool: &Tool) -> &Injection {
        if self.settings.fields.includes(tool) {
            &self.injection_with_fields
        } else {
            &self.settings.injection
        }
    }

    pub fn plan(&self, tool: &Tool) -> Arc<Plan> {
        let known = lock(&self.plans.0).get(&tool.name).cloned();
        if let Some(plan) = known.filter(|plan| plan.is_for(tool)) {
            return plan;
        }
        let plan = Arc::new(Plan::new(self, tool));
        let mut plans = lock(&self.plans.0);
        if plans.len() >= MAX_PLANS {
            plans.clear();
        }
        plans.insert(tool.name.clone(), Arc::clone(&plan));
        plan
    }

    /// Replaces a tool's schemas with those that callers are shown.
    pub fn advertise(&self, tool: &mut Tool) {
        let plan = self.plan(tool);
        tool.input_schema = Arc::clone(plan.input(self));
        tool.output_schema = plan.output(self).map(|output| Arc::clone(&output.schema));
    }
}
