use std::{collections::BTreeSet, fmt, hash::BuildHasher};

use foldhash::quality::FixedState;

use crate::Selection;

/// The names that matched nothing in a result, and the names that were there.
///
/// ```
/// use mcp_fields::Selection;
/// use serde_json::json;
///
/// let mut issue = json!({ "id": 7, "user": { "id": 1, "login": "ada" } });
/// let report = "id,user.name".parse::<Selection>()?.prune_record(&mut issue);
/// assert_eq!(report.unmatched(), ["user.name"]);
/// assert_eq!(report.to_string(), "no match for field(s): user.name. Fields present: user.id, user.login");
/// # Ok::<(), mcp_fields::Error>(())
/// ```
///
/// A name that only ran into nulls or empty arrays is not listed: it may be right, and the result
/// has nothing to show for it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    unmatched: Vec<String>,
    nothing_matched: bool,
    available: Vec<String>,
    is_truncated: bool,
}

impl Report {
    /// The most names that [`Self::available`] lists.
    pub const MAX_AVAILABLE: usize = 100;
    const MAX_NAME_BYTES: usize = 200;
    const MAX_UNMATCHED_SHOWN: usize = 20;

    /// `is_unmatched` has an entry for each name of `selection`.
    pub(crate) fn new(selection: &Selection, is_unmatched: &[bool], present: Present) -> Self {
        let names = selection.names().zip(is_unmatched);
        let unmatched: Vec<_> = names
            .filter(|&(_, &is_unmatched)| is_unmatched)
            .map(|(name, _)| name.to_owned())
            .collect();
        if unmatched.is_empty() {
            return Self::default();
        }
        Self {
            nothing_matched: unmatched.len() == is_unmatched.len(),
            unmatched,
            available: present.names.into_iter().collect(),
            is_truncated: present.is_truncated,
        }
    }

    /// Whether there is nothing to report.
    pub fn all_matched(&self) -> bool {
        self.unmatched.is_empty()
    }

    /// Whether there were names, and every one is [unmatched](Self::unmatched).
    pub fn nothing_matched(&self) -> bool {
        self.nothing_matched
    }

    /// The names that matched nothing, in the order given.
    pub fn unmatched(&self) -> &[String] {
        &self.unmatched
    }

    /// The names that were there, at the points where the unmatched ones went astray; sorted.
    ///
    /// It is taken from the first 100 objects at each such point, and is empty when everything matched.
    pub fn available(&self) -> &[String] {
        &self.available
    }

    /// Whether [`Self::available`] leaves names out: those past [`Self::MAX_AVAILABLE`], or over
    /// 200 bytes long.
    pub fn is_truncated(&self) -> bool {
        self.is_truncated
    }
}

/// One line for a person or a model, with control characters escaped.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.all_matched() {
            return f.write_str("every field matched");
        }
        let shown = self.unmatched.len().min(Self::MAX_UNMATCHED_SHOWN);
        f.write_str("no match for field(s): ")?;
        write_list(f, &self.unmatched[..shown], shown < self.unmatched.len())?;
        f.write_str(". Fields present: ")?;
        write_list(f, &self.available, self.is_truncated)
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, names: &[String], has_more: bool) -> fmt::Result {
    if names.is_empty() && !has_more {
        return f.write_str("(none)");
    }
    let names = names
        .iter()
        .map(String::as_str)
        .chain(has_more.then_some("..."));
    for (index, name) in names.enumerate() {
        let separator = if index == 0 { "" } else { ", " };
        let name: String = name.chars().take(Report::MAX_NAME_BYTES).collect();
        write!(f, "{separator}{}", name.escape_debug())?;
    }
    Ok(())
}

/// Collects the names that were there. It keeps the first in sort order, so the outcome does not
/// depend on the order of a document's members.
#[derive(Debug, Default)]
pub(crate) struct Present {
    names: BTreeSet<String>,
    is_truncated: bool,
    /// Hashes of names already added. Rows repeat their keys, and this is quicker than the set.
    recent: Vec<u64>,
}

impl Present {
    /// Notes `key`, seen in the object that the path `parent` leads to.
    pub(crate) fn add(&mut self, parent: Option<&str>, key: &str) {
        let hash = FixedState::default().hash_one((parent, key));
        self.recent.resize(256, 0);
        if std::mem::replace(&mut self.recent[usize::from(hash as u8)], hash) == hash {
            return;
        }
        if parent.map_or(0, |parent| parent.len() + 1) + key.len() > Report::MAX_NAME_BYTES {
            self.is_truncated = true;
            return;
        }
        let name = parent.map_or_else(|| key.to_owned(), |parent| [parent, key].join("."));
        self.names.insert(name);
        if self.names.len() > Report::MAX_AVAILABLE {
            self.names.pop_last();
            self.is_truncated = true;
        }
    }
}
