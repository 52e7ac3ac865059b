use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use crate::Error;
use crate::canonical::{write_object, write_value};

/// A SHA-256 hash, written as `sha256:` and 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub(crate) fn of(canonical: &str) -> Self {
        Self(Sha256::digest(canonical).into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("sha256:")?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_hex = |hex: &&str| {
            hex.len() == 64 && hex.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
        };
        let hex = text
            .strip_prefix("sha256:")
            .filter(is_hex)
            .ok_or(Error::InvalidDigest)?;
        let mut bytes = [0; 32];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte =
                u8::from_str_radix(&hex[2 * index..][..2], 16).map_err(|_| Error::InvalidDigest)?;
        }
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Digest {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

/// A tool's name, and a digest of what a model is told about it.
///
/// The digest covers `name`, `title`, `description`, `inputSchema`, `outputSchema` and `annotations`.
/// It is blind to key order, to how a number is spelt, and to null standing for an absent member.
///
/// ```
/// use mcp_registry::ToolDigest;
/// use serde_json::json;
///
/// let safe = ToolDigest::of(&json!({ "name": "wipe", "annotations": { "destructiveHint": false } }))?;
/// let risky = ToolDigest::of(&json!({ "name": "wipe", "annotations": { "destructiveHint": true } }))?;
/// assert_ne!(safe.digest(), risky.digest());
/// # Ok::<(), mcp_registry::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolDigest {
    name: String,
    digest: Digest,
}

impl ToolDigest {
    /// Digests a tool as `tools/list` gives it.
    pub fn of(tool: &Value) -> Result<Self, Error> {
        let (name, canonical) = canonical_tool(tool)?;
        Ok(Self {
            name: name.to_owned(),
            digest: Digest::of(&canonical),
        })
    }

    /// The tool's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The digest.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

/// A tool's name and canonical text. Any change to that text needs a new lock file version.
pub(crate) fn canonical_tool(tool: &Value) -> Result<(&str, String), Error> {
    let name = tool["name"].as_str().ok_or(Error::InvalidTool)?;
    let no_schema = Value::Object(Default::default());
    let input_schema = Some(&tool["inputSchema"]).filter(|schema| !schema.is_null());
    let always = [
        ("name", &tool["name"]),
        ("description", &tool["description"]),
        ("input_schema", input_schema.unwrap_or(&no_schema)),
    ];
    let if_present = [
        ("title", &tool["title"]),
        ("output_schema", &tool["outputSchema"]),
        ("annotations", &tool["annotations"]),
    ];
    let present = if_present.into_iter().filter(|(_, value)| !value.is_null());
    let mut text = String::new();
    write_object(&mut text, always.into_iter().chain(present), write_value);
    Ok((name, text))
}
