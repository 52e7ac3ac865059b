use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{
        self, IntoDeserializer, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

/// One level's value for a list that levels inherit: tool names, servers or anything else.
///
/// | Written as | Means |
/// |---|---|
/// | `"inherit"` | the parent's result |
/// | `"none"`, `null` or `[]` | nothing |
/// | a list, in which no string is a keyword | that list, in place of the parent's |
/// | any other string, or an object | a list of that one item |
///
/// ```
/// use mcp_toolconfig::Setting;
///
/// let levels: Vec<Setting<String>> = serde_json::from_str(r#"["none", ["write"], "inherit"]"#)?;
/// let resolved = levels.iter().fold(&[][..], |parent, level| level.resolve(parent));
/// assert_eq!(resolved, ["write"]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Setting<T> {
    /// Whatever the parent resolved to.
    #[default]
    Inherit,
    /// These items and no others.
    List(Vec<T>),
}

impl<T> Setting<T> {
    /// Nothing, whatever the parent has.
    pub const fn none() -> Self {
        Self::List(Vec::new())
    }

    /// Whether it takes the parent's result.
    pub const fn is_inherit(&self) -> bool {
        matches!(self, Self::Inherit)
    }

    /// Whether it is the empty list.
    pub const fn is_none(&self) -> bool {
        matches!(self, Self::List(items) if items.is_empty())
    }

    /// Its own list, unless it inherits.
    pub fn as_list(&self) -> Option<&[T]> {
        match self {
            Self::Inherit => None,
            Self::List(items) => Some(items),
        }
    }

    /// This level's result, given its parent's.
    pub fn resolve<'a>(&'a self, parent: &'a [T]) -> &'a [T] {
        self.as_list().unwrap_or(parent)
    }
}

impl<T> From<Vec<T>> for Setting<T> {
    fn from(items: Vec<T>) -> Self {
        Self::List(items)
    }
}

impl<T: Serialize> Serialize for Setting<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Inherit => serializer.serialize_str("inherit"),
            Self::List(items) => items.serialize(serializer),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SettingVisitor(PhantomData))
    }
}

struct SettingVisitor<T>(PhantomData<T>);

fn single<'de, T: Deserialize<'de>, D: Deserializer<'de>>(item: D) -> Result<Setting<T>, D::Error> {
    T::deserialize(item).map(|item| Setting::List(vec![item]))
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for SettingVisitor<T> {
    type Value = Setting<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a list, a single name, "inherit" or "none""#)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Setting::none())
    }

    fn visit_none<E: de::Error>(self) -> Result<Self::Value, E> {
        self.visit_unit()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        match text {
            "inherit" => Ok(Setting::Inherit),
            "none" => Ok(Setting::none()),
            name => single(name.into_deserializer()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Setting::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, item: A) -> Result<Self::Value, A::Error> {
        single(MapAccessDeserializer::new(item))
    }
}
