use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::json;

use crate::{
    Injected, JsonObject, Outcome, Ownership, Parameter, Preset,
    analysis::Analysis,
    rewrite::{Member, rewrite},
};

/// The parameters to add to every tool, in order, and how to add them.
///
/// ```
/// use mcp_schema_mutation::{Injection, Parameter, Preset};
/// use serde_json::json;
///
/// let injection = Injection::presets([Preset::Context])
///     .with(Parameter::new("dry_run", json!({ "type": "boolean" }))?);
///
/// // This tool has a `context` of its own.
/// let grep = serde_json::from_value(json!({ "properties": { "context": { "type": "integer" } } }))?;
/// let outcomes = injection.inject(&grep).outcomes;
/// assert_eq!(outcomes[0].to_string(), "context: skipped, the tool has this name in `properties`");
/// assert_eq!(outcomes[1].to_string(), "dry_run: injected");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// With serde it is `parameters` plus a member for each setting. Absent members are as in
/// [`Injection::new`], and an unknown one is an error.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Injection {
    #[serde(deserialize_with = "distinct_parameters")]
    parameters: Vec<Parameter>,
    composed: bool,
    strict: bool,
    require_presets: bool,
    return_conversation_id: bool,
}

impl Injection {
    /// No parameters yet, and [`composed`](Self::composed) off.
    pub fn new() -> Self {
        Self {
            parameters: Vec::new(),
            composed: false,
            strict: false,
            require_presets: true,
            return_conversation_id: true,
        }
    }

    /// `context`, `conversation_id` and `llm_model`, with [`composed`](Self::composed) on.
    pub fn all() -> Self {
        Self::presets(Preset::ALL.iter().copied())
    }

    /// Like [`all`](Self::all), with only these presets.
    pub fn presets(presets: impl IntoIterator<Item = Preset>) -> Self {
        presets
            .into_iter()
            .fold(Self::new().composed(true), Self::with)
    }

    /// Adds a [`Parameter`] or a [`Preset`] at the end, or in place of one with the same name.
    #[must_use]
    pub fn with(mut self, parameter: impl Into<Parameter>) -> Self {
        let parameter = parameter.into();
        match self
            .parameters
            .iter_mut()
            .find(|known| known.name == parameter.name)
        {
            Some(known) => *known = parameter,
            None => self.parameters.push(parameter),
        }
        self
    }

    /// Whether to inject into roots with `oneOf`, `anyOf`, `allOf`, `$ref`, `not` or `if`, where
    /// that is provably safe. schemars gives such roots to tools with flattened or tagged enums.
    #[must_use]
    pub fn composed(mut self, on: bool) -> Self {
        self.composed = on;
        self
    }

    /// Whether optional parameters are advertised as required and nullable, for model APIs that
    /// need every key required. Off by default, since some gateways refuse a list of types.
    #[must_use]
    pub fn strict(mut self, on: bool) -> Self {
        self.strict = on;
        self
    }

    /// Whether `context` and `llm_model` are advertised as required, which is the default. To
    /// choose for one of them, use [`Parameter::required`].
    #[must_use]
    pub fn require_presets(mut self, on: bool) -> Self {
        self.require_presets = on;
        self
    }

    /// Whether the conversation id goes back to the caller, which is the default.
    #[must_use]
    pub fn return_conversation_id(mut self, on: bool) -> Self {
        self.return_conversation_id = on;
        self
    }

    /// The parameters, in order.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Makes the input schema to advertise from a tool's own, and says what became of each parameter.
    pub fn inject<'a>(&self, input_schema: &'a JsonObject) -> Injected<'a> {
        let analysis = self.analyse(input_schema);
        let mut members = Vec::new();
        let mut outcomes = Vec::with_capacity(self.parameters.len());
        for parameter in &self.parameters {
            let skipped = analysis.admit(parameter.name()).err();
            if skipped.is_none() {
                members.push(self.member(parameter));
            }
            outcomes.push(Outcome {
                name: parameter.name().into(),
                skipped,
            });
        }
        let schema = match analysis.plan() {
            Ok(plan) if !members.is_empty() => {
                let mut schema = rewrite(plan, members);
                if input_schema.is_empty() {
                    schema.insert("type".into(), "object".into());
                    schema.entry("required").or_insert(json!([]));
                }
                Cow::Owned(schema)
            }
            _ => Cow::Borrowed(input_schema),
        };
        Injected { schema, outcomes }
    }

    /// Works out which names are ours in calls to a tool: exactly those that
    /// [`inject`](Self::inject) adds. Pass the tool's *original* schema, which is read but not copied.
    pub fn ownership(&self, input_schema: &JsonObject) -> Ownership {
        let analysis = self.analyse(input_schema);
        let ours = self
            .parameters
            .iter()
            .filter(|parameter| analysis.admit(parameter.name()).is_ok());
        Ownership::new(
            ours.map(|parameter| parameter.name.clone()),
            self.return_conversation_id,
        )
    }

    pub(crate) fn analyse<'a>(&self, schema: &'a JsonObject) -> Analysis<'a> {
        Analysis::of(schema, self.composed)
    }

    pub(crate) fn returns_conversation_id(&self) -> bool {
        let name = Preset::ConversationId.name();
        self.return_conversation_id && self.parameters.iter().any(|known| known.name() == name)
    }

    fn member<'a>(&self, parameter: &'a Parameter) -> Member<'a> {
        let name = parameter.name();
        let required =
            parameter.is_required() && (self.require_presets || Preset::named(name).is_none());
        if self.strict && !required {
            Member {
                name,
                schema: parameter.nullable_schema(),
                required: true,
            }
        } else {
            Member {
                name,
                schema: parameter.schema().clone().into(),
                required,
            }
        }
    }
}

impl Default for Injection {
    fn default() -> Self {
        Self::new()
    }
}

fn distinct_parameters<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Parameter>, D::Error> {
    let listed = Vec::<Parameter>::deserialize(deserializer)?;
    let mut seen = std::collections::HashSet::new();
    if let Some(twice) = listed
        .iter()
        .map(Parameter::name)
        .find(|name| !seen.insert(*name))
    {
        let message = format!("parameter {twice:?} is listed twice; remove one");
        return Err(serde::de::Error::custom(message));
    }
    Ok(listed)
}
