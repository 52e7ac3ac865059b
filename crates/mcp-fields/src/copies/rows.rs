//! Text blocks that are the rows of one list, as some SDKs send it.
//!
//! Pruned by itself, a row that lacks the selected members would come back whole.

use std::collections::{BTreeSet, HashMap};

use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Pruning, outcome::unmatched_in_all, text};

impl Pruning<'_, '_> {
    /// Prunes those blocks together that are rows. `structured` is the other copy, unwrapped.
    pub(super) fn blocks_as_rows(&mut self, structured: Option<&Value>, wrapper: Option<&str>) {
        let list = structured.and_then(Value::as_array);
        if self.blocks.len() < 2 && list.is_none_or(|list| list.len() != self.blocks.len()) {
            return;
        }
        let keys: Vec<_> = self.blocks.iter().map(|block| text::keys(block)).collect();
        let is_certain = list.is_some_and(|list| are_rows_of(list, &keys));
        let is_row = match is_certain {
            true => keys.iter().map(Option::is_some).collect(),
            false => share_a_key(&keys),
        };
        let rows = self.blocks.iter().zip(&is_row);
        let rows: Vec<&str> = rows.filter(|it| *it.1).map(|it| it.0.as_str()).collect();
        if rows.is_empty() {
            return;
        }
        let array = format!("[{}]", rows.join(","));
        let Some(pruned) = text::prune(self.selection, &array, wrapper) else {
            return;
        };
        let missed = pruned.finding.report.unmatched().len();
        if !is_certain && missed > 0 {
            // Blocks that are alike may also be pages, each with rows of its own.
            let pages = rows
                .iter()
                .filter_map(|page| text::prune(self.selection, page, wrapper));
            let pages: Vec<_> = pages.map(|page| page.finding).collect();
            let missed_in_pages = unmatched_in_all(self.selection, &pages);
            if missed_in_pages.into_iter().filter(|&it| it).count() < missed {
                return;
            }
        }

        let mut is_row = is_row.into_iter();
        let rows = self.blocks.extract_if(.., |_| is_row.next() == Some(true));
        let rows: Vec<_> = rows.collect();
        if !pruned.finding.report.nothing_matched() {
            for (block, row) in rows.into_iter().zip(elements(&pruned.json)) {
                *block = row.to_owned();
            }
        }
        self.findings.push(pruned.finding);
    }
}

/// The keys of each block, or `None` for one that is no object.
type BlockKeys = [Option<BTreeSet<String>>];

fn are_rows_of(list: &[Value], blocks: &BlockKeys) -> bool {
    let rows: Vec<_> = list.iter().filter_map(Value::as_object).collect();
    let blocks: Vec<_> = blocks.iter().flatten().collect();
    // One copy may leave out the members that are null in the other.
    rows.len() == blocks.len()
        && rows.iter().zip(blocks).all(|(row, keys)| {
            keys.iter().all(|key| row.contains_key(key)) || row.keys().all(|key| keys.contains(key))
        })
}

fn share_a_key(blocks: &BlockKeys) -> Vec<bool> {
    let mut holders = HashMap::<&str, usize>::new();
    for key in blocks.iter().flatten().flatten() {
        *holders.entry(key).or_default() += 1;
    }
    let shares =
        |keys: &Option<BTreeSet<String>>| keys.iter().flatten().any(|key| holders[&**key] > 1);
    blocks.iter().map(shares).collect()
}

/// The elements of a compact array of objects.
fn elements(mut array: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = array.strip_prefix(['[', ','])?;
        (IgnoredAny, array) = text::split_value(start)?;
        Some(&start[..start.len() - array.len()])
    })
}
