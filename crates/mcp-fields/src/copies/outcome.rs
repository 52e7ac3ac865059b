//! What to tell the caller about a pruned result.

use std::collections::HashSet;

use serde_json::Value;

use super::structured::sole_member;
use crate::{Report, Selection, report::Present, schema::near_miss};

/// Members that mark an object as a record rather than a page of them.
const IDENTITY: [&str; 3] = ["id", "name", "title"];

/// What [`Selection::prune_result`] did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The selection was applied. The report lists the names that matched in no copy.
    Pruned(Report),
    /// No name matched in any copy, so the result is whole.
    NothingMatched(Report),
    /// The result holds no JSON object or array, so it is whole.
    NotJson,
}

impl Outcome {
    pub(super) fn new(selection: &Selection, findings: &[Finding]) -> Self {
        let Some(first) = findings.first() else {
            return Self::NotJson;
        };
        let is_empty_page = findings.iter().all(|finding| finding.is_empty_page);
        let report = if !is_empty_page && findings.iter().all(|it| it.report == first.report) {
            first.report.clone()
        } else {
            let present = || findings.iter().flat_map(|it| it.report.available());
            let mut is_unmatched = unmatched_in_all(selection, findings);
            if is_empty_page {
                for (name, is_unmatched) in selection.names().zip(&mut is_unmatched) {
                    *is_unmatched &= seems_meant_for(name, present().map(String::as_str));
                }
            }
            let mut merged = Present::default();
            present().for_each(|name| merged.add(None, name));
            Report::new(selection, &is_unmatched, merged)
        };
        if report.nothing_matched() {
            Self::NothingMatched(report)
        } else {
            Self::Pruned(report)
        }
    }

    /// One line of plain data to add after the result, or `None` if there is nothing to say.
    pub fn note(&self) -> Option<String> {
        match self {
            Self::Pruned(report) if report.all_matched() => None,
            Self::Pruned(report) => Some(report.to_string()),
            Self::NothingMatched(report) => Some(format!("fields not applied: {report}")),
            Self::NotJson => {
                Some("fields not applied: the result is not a JSON object or array".into())
            }
        }
    }
}

/// How the names fared in one document.
#[derive(Clone)]
pub(super) struct Finding {
    pub(super) report: Report,
    /// A name that it lacks may be meant for the rows that it does not have.
    is_empty_page: bool,
}

impl Finding {
    pub(super) fn new(report: Report, document: Option<&Value>) -> Self {
        let is_empty_page = !report.all_matched() && document.is_some_and(is_empty_page);
        Self {
            report,
            is_empty_page,
        }
    }
}

/// For each name, whether it matched in none of the documents.
pub(super) fn unmatched_in_all(selection: &Selection, findings: &[Finding]) -> Vec<bool> {
    let mut is_unmatched = vec![true; selection.names().len()];
    for finding in findings {
        let here: HashSet<&str> = finding.report.unmatched().iter().map(|it| &**it).collect();
        for (name, is_unmatched) in selection.names().zip(&mut is_unmatched) {
            *is_unmatched &= here.contains(name);
        }
    }
    is_unmatched
}

fn is_empty_page(mut document: &Value) -> bool {
    while let Some((_, inner @ Value::Object(_))) = sole_member(document) {
        document = inner;
    }
    let Some(members) = document.as_object() else {
        return false;
    };
    let arrays = || members.values().filter_map(Value::as_array);
    arrays().any(Vec::is_empty)
        && !arrays().flatten().any(Value::is_object)
        && !IDENTITY.iter().any(|&key| members.contains_key(key))
}

/// Whether `name` is a slip for one of the names that are `present`, or went astray among them.
fn seems_meant_for<'a>(name: &str, present: impl Iterator<Item = &'a str> + Clone) -> bool {
    let first_step = |name: &'_ str| name.split('.').next().map(str::to_owned);
    present.clone().any(|it| first_step(it) == first_step(name))
        || near_miss(name, present).is_some()
}
