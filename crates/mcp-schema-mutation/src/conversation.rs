use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::{Uuid, Variant, Version, fmt::Hyphenated};

use crate::{Error, INSTRUCTIONS_KEY, Preset};

/// A UUIDv7 that ties the calls of one conversation together. The caller can send any, so it
/// groups calls and proves nothing.
///
/// It parses with hyphens, in either case and with space around it, and displays in lower case.
///
/// ```
/// use mcp_schema_mutation::ConversationId;
/// use serde_json::json;
///
/// let id = ConversationId::mint();
/// assert_eq!(id.to_text(), json!({ "conversation_id": id }).to_string());
///
/// let mut structured = json!({ "celsius": 4 });
/// assert!(id.mirror(&mut structured));
/// assert_eq!(structured["_mcp_instructions"], json!({ "conversation_id": id }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ConversationId(Uuid);

impl ConversationId {
    /// A new id, from the clock and the system's random numbers.
    pub fn mint() -> Self {
        Self(Uuid::now_v7())
    }

    /// The text of a content block that returns the id: `{"conversation_id":"…"}`. It is plain
    /// data, since models are right to distrust orders in a tool's result.
    pub fn to_text(self) -> String {
        let mut buffer = Uuid::encode_buffer();
        let id = self.0.hyphenated().encode_lower(&mut buffer);
        [
            r#"{""#,
            Preset::ConversationId.name(),
            r#"":""#,
            id,
            r#""}"#,
        ]
        .concat()
    }

    /// Puts the id into a result's `structuredContent`, and says whether it did. Anything but an
    /// object without [`_mcp_instructions`](INSTRUCTIONS_KEY) is left alone.
    ///
    /// Call this only for a tool with an output schema for which
    /// [`Injection::owns_output`](crate::Injection::owns_output) holds. Elsewhere the member could
    /// make the result invalid, or pass for the tool's data.
    pub fn mirror(self, structured_content: &mut Value) -> bool {
        match structured_content {
            Value::Object(members) if !members.contains_key(INSTRUCTIONS_KEY) => {
                let instructions = json!({ Preset::ConversationId.name(): self });
                members.insert(INSTRUCTIONS_KEY.into(), instructions);
                true
            }
            _ => false,
        }
    }
}

impl FromStr for ConversationId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        Uuid::try_parse(text)
            .ok()
            .filter(|id| {
                text.len() == Hyphenated::LENGTH
                    && id.get_version() == Some(Version::SortRand)
                    && id.get_variant() == Variant::RFC4122
            })
            .map(Self)
            .ok_or(Error::InvalidConversationId)
    }
}

impl TryFrom<String> for ConversationId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<ConversationId> for String {
    fn from(id: ConversationId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for ConversationId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.hyphenated().fmt(f)
    }
}
