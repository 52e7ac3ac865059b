use std::sync::Arc;

use serde_json::Value;

use crate::{ConversationId, JsonObject, Preset};

/// The names that are ours in calls to one tool, from
/// [`Injection::ownership`](crate::Injection::ownership).
///
/// It borrows nothing and is cheap to clone, so it can be kept for as long as the tool's schema
/// stays the same. The default owns nothing.
///
/// ```
/// use mcp_schema_mutation::Injection;
/// use serde_json::json;
///
/// let grep = serde_json::from_value(json!({ "properties": { "context": { "type": "integer" } } }))?;
/// let ownership = Injection::all().ownership(&grep);
///
/// let mut arguments = serde_json::from_value(json!({ "context": 3, "llm_model": "m1" }))?;
/// let taken = ownership.take(&mut arguments);
/// assert_eq!((taken.intent(), taken.model()), (None, Some("m1")));
/// assert_eq!(json!(arguments), json!({ "context": 3 }));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ownership {
    names: Arc<[Arc<str>]>,
    return_conversation_id: bool,
}

impl Ownership {
    pub(crate) fn new(names: impl Iterator<Item = Arc<str>>, return_conversation_id: bool) -> Self {
        Self {
            names: names.collect(),
            return_conversation_id,
        }
    }

    /// Whether an argument of this name is ours rather than the tool's.
    pub fn owns(&self, name: &str) -> bool {
        self.names().any(|ours| ours == name)
    }

    /// Our names, in the injection's order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Whether this tool's results carry a conversation id. They do not when the tool has a
    /// `conversation_id` of its own, as the model would mistake one for the other.
    pub fn returns_conversation_id(&self) -> bool {
        self.return_conversation_id && self.owns(Preset::ConversationId.name())
    }

    /// Removes our arguments from a call and keeps the rest in order.
    ///
    /// This never fails: a missing, null or `""` argument is absent, and values are not validated.
    pub fn take(&self, arguments: &mut JsonObject) -> Taken {
        let mut taken = Taken::default();
        // Unlike `remove`, `retain` keeps the order under serde_json's `preserve_order`.
        arguments.retain(|key, value| {
            let Some(name) = self.names.iter().find(|name| ***name == **key) else {
                return true;
            };
            if !value.is_null() && *value != "" {
                taken.values.push((name.clone(), value.take()));
            }
            false
        });
        if self.owns(Preset::ConversationId.name()) {
            let sent = taken
                .text(Preset::ConversationId)
                .and_then(|id| id.parse().ok());
            taken.minted = sent.is_none();
            taken.conversation_id = Some(sent.unwrap_or_else(ConversationId::mint));
            taken.return_conversation_id = self.return_conversation_id;
        }
        taken
    }
}

/// Our arguments from one call, from [`Ownership::take`]. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Taken {
    values: Vec<(Arc<str>, Value)>,
    conversation_id: Option<ConversationId>,
    minted: bool,
    return_conversation_id: bool,
}

impl Taken {
    /// The value sent for one of our parameters, of whatever type, unless it was null or `""`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.iter()
            .find_map(|(ours, value)| (ours == name).then_some(value))
    }

    /// Every name that [`get`](Self::get) has a value for, with that value.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> {
        self.values.iter().map(|(name, value)| (&**name, value))
    }

    /// Why the tool was called: our `context`, if it was a string.
    pub fn intent(&self) -> Option<&str> {
        self.text(Preset::Context)
    }

    /// The model that says it made the call: our `llm_model`, if it was a string.
    pub fn model(&self) -> Option<&str> {
        self.text(Preset::LlmModel)
    }

    /// The id that was sent if it is valid, and otherwise one minted for this call.
    /// `None` when `conversation_id` is not ours.
    pub fn conversation_id(&self) -> Option<ConversationId> {
        self.conversation_id
    }

    /// Whether [`conversation_id`](Self::conversation_id) was minted for this call.
    pub fn is_new_conversation(&self) -> bool {
        self.minted
    }

    /// The id to put in the result: [`conversation_id`](Self::conversation_id), unless returning
    /// it is [switched off](crate::Injection::return_conversation_id).
    pub fn id_to_return(&self) -> Option<ConversationId> {
        self.conversation_id.filter(|_| self.return_conversation_id)
    }

    fn text(&self, preset: Preset) -> Option<&str> {
        self.get(preset.name())?.as_str()
    }
}
