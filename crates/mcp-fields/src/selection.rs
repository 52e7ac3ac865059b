use std::{
    fmt,
    hash::{Hash, Hasher},
    str::FromStr,
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::{
    Error,
    rules::{Id, Paths},
};

/// The fields a caller asked for.
///
/// ```
/// use mcp_fields::Selection;
/// use serde_json::json;
///
/// let fields: Selection = " id, user.login,,id".parse()?;
/// assert!(fields.names().eq(["id", "user.login"]));
/// assert_eq!(fields, Selection::from_value(&json!(["id", "user.login"]))?);
/// assert!(Selection::from_value(&json!(null))?.is_all());
/// # Ok::<(), mcp_fields::Error>(())
/// ```
///
/// Names are trimmed, blanks and repeats are dropped, and no names at all means everything.
///
/// - A selected member is kept whole.
/// - A dot steps into an object, or into every element of an array. `*` is every key.
/// - A key spelt with dots matches as written: `labels.app.kubernetes.io/name`.
/// - A null or other scalar met on the way is kept. Nothing is added.
/// - The keys of an object's `links` block count as its own. The block is narrowed to those
///   selected, and dropped when none is.
///
/// It serializes as an array of names, and deserializes from what [`Self::from_value`] takes.
#[derive(Clone)]
pub struct Selection {
    paths: Paths,
    /// Where each name ends in `paths`, in the order given.
    ends: Vec<Id>,
}

impl Selection {
    /// The most text a selection may have, in bytes.
    pub const MAX_BYTES: usize = 64 * 1024;
    /// The most names a selection may have, after repeats are dropped.
    pub const MAX_NAMES: usize = 1000;
    /// The most dot-separated steps a name may have.
    pub const MAX_STEPS: usize = 64;

    /// Selects everything, as a blank or absent argument does.
    pub fn all() -> Self {
        Self {
            paths: Paths::new(),
            ends: Vec::new(),
        }
    }

    /// Selects `names`, which are not split at commas.
    pub fn from_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        Self::all().with(names)
    }

    fn with(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut joined_len = 0;
        for name in names {
            let name = name.as_ref();
            if joined_len + name.len() > Self::MAX_BYTES {
                return Err(Error::TooLong);
            }
            joined_len += name.len() + ",".len();
            self.add(name)?;
        }
        Ok(self)
    }

    /// Reads a tool's argument: null, a comma-separated string, an array of names, or a string
    /// that holds such an array as JSON. Nulls in an array are dropped.
    pub fn from_value(argument: &Value) -> Result<Self, Error> {
        let not_names = |value: &Value| Error::NotNames {
            found: match value {
                Value::Bool(_) => "a boolean",
                Value::Number(_) => "a number",
                Value::Array(_) => "a nested array",
                _ => "an object",
            },
        };
        match argument {
            Value::Null => Ok(Self::all()),
            Value::String(list) => list.parse(),
            Value::Array(items) => match items
                .iter()
                .find(|item| !item.is_string() && !item.is_null())
            {
                Some(other) => Err(not_names(other)),
                None => Self::from_names(items.iter().filter_map(Value::as_str)),
            },
            other => Err(not_names(other)),
        }
    }

    /// Whether there are no names, so that everything is kept.
    pub fn is_all(&self) -> bool {
        self.ends.is_empty()
    }

    /// The names, in the order given.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.ends.iter().map(|&end| self.paths.path(end))
    }

    pub(crate) fn paths(&self) -> &Paths {
        &self.paths
    }

    /// Where each of [`Self::names`] ends in [`Self::paths`].
    pub(crate) fn ends(&self) -> &[Id] {
        &self.ends
    }

    fn add(&mut self, name: &str) -> Result<(), Error> {
        let name = trim(name);
        if name.is_empty() {
            return Ok(());
        }
        if name.len() >= Self::MAX_STEPS && name.matches('.').count() >= Self::MAX_STEPS {
            return Err(Error::TooManySteps {
                start: name.chars().take(40).collect(),
            });
        }
        let (end, is_new) = self.paths.insert(Paths::ROOT, name);
        if is_new {
            if self.ends.len() == Self::MAX_NAMES {
                return Err(Error::TooManyNames);
            }
            self.ends.push(end);
        }
        Ok(())
    }
}

/// Unlike `trim_ascii`, this takes the vertical tab too.
fn trim(text: &str) -> &str {
    text.trim_matches(|c| matches!(c, ' ' | '\t'..='\r'))
}

impl FromStr for Selection {
    type Err = Error;

    /// Reads comma-separated names, or a JSON array of names.
    fn from_str(list: &str) -> Result<Self, Error> {
        if list.len() > Self::MAX_BYTES {
            return Err(Error::TooLong);
        }
        let list = trim(list);
        if let Some(items) = list.strip_prefix('[') {
            match serde_json::from_str(list) {
                Ok(array) => return Self::from_value(&array),
                Err(error) if trim(items).starts_with(['"', '\'']) => {
                    return Err(Error::MalformedArray {
                        reason: error.to_string(),
                    });
                }
                // A key may start with a bracket.
                Err(_) => {}
            }
        }
        let room = Self {
            paths: Paths::for_text(list.len()),
            ends: Vec::with_capacity(8),
        };
        room.with(list.split([',']))
    }
}

impl TryFrom<&Value> for Selection {
    type Error = Error;

    fn try_from(argument: &Value) -> Result<Self, Error> {
        Self::from_value(argument)
    }
}

impl Default for Selection {
    fn default() -> Self {
        Self::all()
    }
}

/// Writes text that parses back: `a,b`, or a JSON array where commas would be ambiguous.
impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        if names
            .iter()
            .any(|name| name.contains(',') || name.starts_with('['))
        {
            Value::from(names).fmt(f)
        } else {
            f.pad(&names.join(","))
        }
    }
}

impl fmt::Debug for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Selection")?;
        f.debug_list().entries(self.names()).finish()
    }
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        self.names().eq(other.names())
    }
}

impl Eq for Selection {}

impl Hash for Selection {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.ends.len().hash(state);
        self.names().for_each(|name| name.hash(state));
    }
}

impl Serialize for Selection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}

impl<'de> Deserialize<'de> for Selection {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
