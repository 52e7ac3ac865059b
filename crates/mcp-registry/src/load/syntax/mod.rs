//! One tree for every file format. Numbers stay as written, and repeated keys are kept.

#![cfg_attr(
    not(all(feature = "json", feature = "toml", feature = "yaml")),
    allow(dead_code, unused_variables, reason = "each format uses its own part")
)]

#[cfg(feature = "json")]
mod json;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use super::budget::Budget;
use crate::file::FileErrorKind;

pub(super) type Member<'a> = (Cow<'a, str>, Node<'a>);

/// Lists and maps are shared, so that a YAML alias copies nothing.
#[derive(Clone)]
pub(super) enum Node<'a> {
    Null,
    Bool(bool),
    Number(Cow<'a, str>),
    Text(Cow<'a, str>),
    List(Rc<Vec<Node<'a>>>),
    Map(Rc<Vec<Member<'a>>>),
    /// Valid, but of no use to any entry.
    Unread,
}

impl<'a> Node<'a> {
    /// The last member of this name, unless it is null.
    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        let (_, value) = self.members().iter().rfind(|(name, _)| name == key)?;
        (!matches!(value, Self::Null)).then_some(value)
    }

    /// Empty for anything but a map.
    pub(super) fn members(&self) -> &[Member<'a>] {
        match self {
            Self::Map(members) => members,
            _ => &[],
        }
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self, Self::Map(_))
    }

    pub(super) fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    pub(super) fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// A list that holds only text.
    pub(super) fn as_names(&self) -> Option<Vec<&str>> {
        self.as_list()?.iter().map(Self::as_text).collect()
    }

    /// Text, or a number or boolean as text.
    pub(super) fn as_scalar(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Number(text) => Some(text),
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    pub(super) fn of(path: &Path) -> Self {
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Json,
        }
    }
}

/// A file with nothing in it is `Null`.
pub(super) fn parse<'a>(
    path: &Path,
    text: &'a str,
    budget: &Budget,
    is_workspace: &dyn Fn(&str) -> bool,
) -> Result<Node<'a>, FileErrorKind> {
    match Format::of(path) {
        #[cfg(feature = "json")]
        Format::Json => json::parse(text, is_workspace),
        #[cfg(feature = "toml")]
        Format::Toml => toml::parse(text),
        #[cfg(feature = "yaml")]
        Format::Yaml => yaml::parse(text, budget),
        #[allow(unreachable_patterns, reason = "reached when a format is left out")]
        format => Err(FileErrorKind::FormatDisabled {
            feature: match format {
                Format::Json => "json",
                Format::Toml => "toml",
                Format::Yaml => "yaml",
            },
        }),
    }
}
