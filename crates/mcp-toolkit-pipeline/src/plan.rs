//! What the settings mean for one tool, worked out once per definition.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
};

use mcp_fields::{Members, Selection, Shape};
use mcp_roots::PathArguments;
use mcp_schema_mutation::{Injection, Ownership, Taken};
use serde_json::Value;

use crate::{
    Arguments, JsonObject, PathGuard, Tool, ToolSettings, fields, lock, settings::Settings,
};

/// More than one server may list, so that only churn in names ever empties the cache.
const MAX_PLANS: usize = 16_384;

/// The settings, and the plans made under them.
#[derive(Default)]
pub(crate) struct Planner {
    pub settings: Settings,
    /// What `read_result` is called, once a whole list has shown which names are free.
    pub reader_name: Mutex<Option<Arc<str>>>,
    injection: Arc<Injection>,
    injection_with_fields: Arc<Injection>,
    /// By tool name. Each is compared with the tool's current definition before it is used.
    plans: Mutex<HashMap<Cow<'static, str>, Arc<Plan>>>,
}

impl Planner {
    pub fn new(settings: Settings) -> Self {
        let injection = settings.injection.clone().composed(true);
        Self {
            injection_with_fields: Arc::new(injection.clone().with(fields::parameter())),
            injection: Arc::new(injection),
            settings,
            reader_name: Mutex::default(),
            plans: Mutex::default(),
        }
    }

    pub fn plan(&self, tool: &Tool) -> Arc<Plan> {
        let known = lock(&self.plans).get(&tool.name).cloned();
        // `Arc`'s equality tries the pointers first, so this is cheap for a server that keeps its schemas.
        if let Some(plan) = known.filter(|plan| *plan.tool == *tool) {
            return plan;
        }
        let plan = Arc::new(self.new_plan(tool));
        let mut plans = lock(&self.plans);
        if plans.len() >= MAX_PLANS {
            plans.clear();
        }
        plans.insert(tool.name.clone(), Arc::clone(&plan));
        plan
    }

    fn new_plan(&self, tool: &Tool) -> Plan {
        let settings = self.settings.of_tool(tool);
        let injection = |has_fields| {
            Arc::clone(if has_fields {
                &self.injection_with_fields
            } else {
                &self.injection
            })
        };
        let is_of_use = settings.default_fields().is_some() || !fields::has_nothing_to_select(tool);
        // Even where `fields` is not worth advertising, a model that sends it must not fail the call.
        let accepted = injection(settings.has_fields());
        let ownership = accepted.ownership(&tool.input_schema);
        let guards = self.settings.guards.iter();
        Plan {
            tool: Arc::new(tool.clone()),
            prunes: settings.has_fields() && ownership.owns(fields::NAME),
            advertised: injection(settings.has_fields() && is_of_use),
            takes_any_argument: takes_any_argument(&tool.input_schema),
            guards: guards
                .filter_map(|guard| Some((guard.clone(), guard.arguments_of(tool)?)))
                .collect(),
            accepted,
            ownership,
            settings,
            input: OnceLock::new(),
            output: OnceLock::new(),
            members: OnceLock::new(),
        }
    }
}

pub(crate) struct Plan {
    /// The definition that everything below was read from.
    pub tool: Arc<Tool>,
    pub settings: ToolSettings,
    /// Whether `fields` is ours on this tool.
    pub prunes: bool,
    /// Each guard that has something to check here, with the arguments.
    pub guards: Vec<(PathGuard, Arc<PathArguments>)>,
    pub advertised: Arc<Injection>,
    accepted: Arc<Injection>,
    ownership: Ownership,
    takes_any_argument: bool,
    input: OnceLock<Arc<JsonObject>>,
    output: OnceLock<Option<Output>>,
    members: OnceLock<Arc<Members>>,
}

/// An output schema as advertised.
struct Output {
    schema: Arc<JsonObject>,
    declares_conversation_id: bool,
}

impl Plan {
    /// The definition that callers are shown.
    pub fn advertised_tool(&self) -> Tool {
        let original = &self.tool.input_schema;
        let inject = || match self.advertised.inject(original).schema {
            Cow::Owned(injected) => Arc::new(injected),
            Cow::Borrowed(_) => Arc::clone(original),
        };
        Tool {
            input_schema: Arc::clone(self.input.get_or_init(inject)),
            output_schema: self.output().map(|output| Arc::clone(&output.schema)),
            ..Tool::clone(&self.tool)
        }
    }

    /// Whether the advertised output schema has a place for the conversation id.
    pub fn declares_conversation_id(&self) -> bool {
        self.output()
            .is_some_and(|output| output.declares_conversation_id)
    }

    pub fn shape(&self) -> Shape {
        self.settings.shape.unwrap_or_default()
    }

    /// Removes our arguments from a call.
    pub fn take(&self, arguments: &mut impl Arguments) -> Result<Taken, String> {
        if let Some(decoded) = arguments.as_decoded().filter(|_| !self.takes_any_argument) {
            return Ok(self.ownership.take(decoded));
        }
        // An object under the name of one of our string parameters cannot be meant for us.
        let is_the_tools_own = |name: &str| {
            self.takes_any_argument && self.expects_text(name) && arguments.object(name).is_some()
        };
        let mut ours =
            arguments.decode(|name| self.ownership.owns(name) && !is_the_tools_own(name))?;
        ours.retain(|name, value| {
            let holds_objects = value.get(0).is_some_and(Value::is_object);
            !(self.takes_any_argument && holds_objects && self.expects_text(name))
        });
        ours.keys().for_each(|name| arguments.remove(name));
        Ok(self.ownership.take(&mut ours))
    }

    /// The selection that came with a call, unless the tool's members rule it out.
    pub fn requested_fields(&self, taken: &Taken) -> Result<Option<Selection>, String> {
        let Some(argument) = taken.get(fields::NAME).filter(|_| self.prunes) else {
            return Ok(None);
        };
        let selection = Selection::from_value(argument).map_err(|error| error.to_string())?;
        self.check_fields(selection).map(Some)
    }

    pub fn check_fields(&self, selection: Selection) -> Result<Selection, String> {
        let from_schema = || {
            let schema = self.tool.output_schema.as_deref();
            Arc::new(schema.map(Members::from_schema).unwrap_or_default())
        };
        let stated = self.settings.members.as_ref();
        let members = stated.unwrap_or_else(|| self.members.get_or_init(from_schema));
        let checked = members.resolve(selection, self.shape());
        checked.map_err(|unknown| match unknown.hint() {
            Some(hint) => format!("{unknown}\n{hint}"),
            None => unknown.to_string(),
        })
    }

    fn expects_text(&self, name: &str) -> bool {
        self.accepted.parameters().iter().any(|parameter| {
            let kind = parameter.schema().get("type");
            parameter.name() == name && kind.is_some_and(|kind| kind == "string")
        })
    }

    fn output(&self) -> Option<&Output> {
        let derive = || {
            // The reply for a held result could not satisfy the tool's schema.
            let has_budget = self.settings.budget.flatten().is_some();
            let original = self.tool.output_schema.as_ref().filter(|_| !has_budget)?;
            let relaxed = if self.prunes {
                Arc::new(mcp_fields::relax(original))
            } else {
                Arc::clone(original)
            };
            // Relaxing drops `required`, which may be the tool's only claim to the key.
            let key_is_ours =
                self.ownership.returns_conversation_id() && self.accepted.owns_output(original);
            let declared = key_is_ours
                .then(|| self.accepted.declare_output(&relaxed).ok())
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

/// Whether a schema invites arguments that it does not list, or is open and lists none.
fn takes_any_argument(schema: &JsonObject) -> bool {
    match schema.get("additionalProperties") {
        Some(unlisted) => unlisted != false,
        None => schema
            .get("properties")
            .and_then(Value::as_object)
            .is_none_or(JsonObject::is_empty),
    }
}
