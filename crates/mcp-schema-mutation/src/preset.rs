use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, Parameter};

/// A ready-made string parameter.
///
/// ```
/// use mcp_schema_mutation::{Parameter, Preset};
///
/// let preset: Preset = "context".parse()?;
/// let reworded = Parameter::from(preset).description("State the goal.").required(false);
/// assert_eq!(reworded.name(), "context");
/// # Ok::<(), mcp_schema_mutation::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&'static str")]
#[non_exhaustive]
pub enum Preset {
    /// `context`, required: why the tool is being called.
    Context,
    /// `conversation_id`, optional: ties the calls of one conversation together.
    ConversationId,
    /// `llm_model`, required: the model that makes the call.
    LlmModel,
}

impl Preset {
    /// Every preset, in the order [`Injection::all`](crate::Injection::all) adds them.
    pub const ALL: &[Self] = &[Self::Context, Self::ConversationId, Self::LlmModel];

    /// The name of the parameter.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Context => "context",
            Self::ConversationId => "conversation_id",
            Self::LlmModel => "llm_model",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|preset| preset.name() == name)
    }

    const fn description(self) -> &'static str {
        match self {
            Self::Context => {
                "Why this tool is being called, in one sentence, without secrets or personal data."
            }
            Self::ConversationId => {
                "The conversation_id from an earlier result of this server, if there is one."
            }
            Self::LlmModel => "The name of the model making this call, or \"unknown\".",
        }
    }
}

impl From<Preset> for Parameter {
    fn from(preset: Preset) -> Self {
        Self::unchecked_string(preset.name(), preset.description())
            .required(preset != Preset::ConversationId)
    }
}

impl From<Preset> for &'static str {
    fn from(preset: Preset) -> Self {
        preset.name()
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::named(name.trim()).ok_or_else(|| Error::UnknownPreset { name: name.into() })
    }
}

impl TryFrom<String> for Preset {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
