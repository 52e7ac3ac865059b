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
use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use super::budget::Budget;
use crate::file::FileErrorKind;

/// Deeper than anything that an entry uses.
const DEPTH_READ: usize = 8;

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
    /// The format that the extension names, or else the one that the first line is written in.
    pub(super) fn of(path: &Path, text: &str) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("json" | "jsonc") => Self::Json,
            Some("toml") => Self::Toml,
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::of_first_line(text),
        }
    }

    fn of_first_line(text: &str) -> Self {
        let mut lines = text.lines().map(str::trim);
        let line = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
        let line = line.unwrap_or_default();
        let after_key =
            line.trim_start_matches(|c: char| c.is_alphanumeric() || "_-. ".contains(c));
        match after_key.chars().next() {
            Some('=' | '[') => Self::Toml,
            Some(':') => Self::Yaml,
            _ if line == "---" => Self::Yaml,
            _ => Self::Json,
        }
    }
}

/// A file with nothing in it is `Null`. The tree may borrow from `scratch`.
pub(super) fn parse<'a>(
    format: Format,
    text: &'a str,
    scratch: &'a OnceCell<String>,
    budget: &Budget,
    is_workspace: &dyn Fn(&str) -> bool,
) -> Result<Node<'a>, FileErrorKind> {
    match format {
        #[cfg(feature = "json")]
        Format::Json => json::parse(text, scratch, budget, is_workspace),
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
