//! From the text of a file in any format to one tree.

#![cfg_attr(
    not(all(feature = "edit", feature = "yaml")),
    allow(dead_code, unused_variables, reason = "each format uses its own part")
)]

#[cfg(feature = "json")]
mod json;
mod node;
#[cfg(feature = "toml")]
mod toml;
#[cfg(feature = "yaml")]
mod yaml;

use std::cell::OnceCell;
use std::path::Path;

pub(crate) use node::{Member, Node, Value};

use super::budget::Budget;
use crate::file::{FileError, FileErrorKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    Toml,
    Yaml,
}

impl Format {
    /// The format that the extension names, or else the one that the first line is written in.
    pub(crate) fn of(path: &Path, text: &str) -> Self {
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

/// Parses `text`, which is or will be the file at `path`, and hands its tree to `read`.
pub(super) fn with_tree<T>(
    path: &Path,
    text: &str,
    is_workspace: &dyn Fn(&str) -> bool,
    read: impl FnOnce(&Node<'_>, Format, &Budget) -> Result<T, FileError>,
) -> Result<T, FileError> {
    let (format, budget, scratch) = (Format::of(path, text), Budget::after(text), OnceCell::new());
    let root = parse(format, text, &scratch, &budget, is_workspace);
    read(
        &root.map_err(|kind| FileError::new(path, kind))?,
        format,
        &budget,
    )
}

/// A file with nothing in it is `Null`. The tree may borrow from `scratch`.
fn parse<'a>(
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
