//! Roots with a single member, whose key a name may spell out or leave out.

use std::{borrow::Cow, ops::ControlFlow};

use super::{Id, Kind, LINKS, Node, Paths, Places};
use crate::Selection;

/// How many wrappers, one inside the other, are looked through.
const MAX_WRAPPERS: usize = 4;

/// The keys of the wrappers around the document's real root, outermost first.
pub(super) fn wrapper_keys(document: &dyn Node) -> Vec<String> {
    fn descend(node: &dyn Node, keys: &mut Vec<String>) {
        if keys.len() == MAX_WRAPPERS || node.kind() != Kind::Object {
            return;
        }
        let mut members = 0;
        let has_several = node.any_child(&mut |_, _| {
            members += 1;
            members > 1
        });
        if !has_several {
            let _ = node.children(&mut |key, value| {
                if key != LINKS && matches!(value.kind(), Kind::Array | Kind::Object) {
                    // No name is longer, so the rest of a huge key would change nothing.
                    keys.push(key.chars().take(Selection::MAX_BYTES + 1).collect());
                    descend(value, keys);
                }
                ControlFlow::Break(())
            });
        }
    }
    let mut keys = Vec::new();
    descend(document, &mut keys);
    keys
}

/// Runs `look` on what lies inside that many wrappers. Only a document that changes between two
/// looks, as a hand-written `Serialize` can, gives `None`.
pub(super) fn inside<T>(
    node: &dyn Node,
    wrappers: usize,
    look: impl FnOnce(&dyn Node) -> T,
) -> Option<T> {
    if wrappers == 0 {
        return Some(look(node));
    }
    let (mut look, mut result) = (Some(look), None);
    let _ = node.children(&mut |_, value| {
        result = look
            .take()
            .and_then(|look| inside(value, wrappers - 1, look));
        ControlFlow::Break(())
    });
    result
}

/// Every way to read each name inside a document's wrappers.
#[derive(Debug)]
pub(super) struct Readings<'s> {
    pub(super) paths: Cow<'s, Paths>,
    written_ends: &'s [Id],
    /// By name; unused if there are no wrappers.
    ends: Vec<Vec<Id>>,
}

impl<'s> Readings<'s> {
    pub(super) fn new(selection: &'s Selection, wrapper_keys: &[String]) -> Self {
        let (written, written_ends) = (selection.paths(), selection.ends());
        if wrapper_keys.is_empty() {
            return Self {
                paths: Cow::Borrowed(written),
                written_ends,
                ends: Vec::new(),
            };
        }
        let mut starts = Places::at(Paths::ROOT);
        for key in wrapper_keys {
            written
                .next(&starts, key, || false)
                .reached()
                .for_each(|id| starts.add(id));
        }
        let is_start = |id: &Id| starts.reached().any(|start| start == *id);
        let mut paths = Paths::new();
        let ends = written_ends.iter().map(|end| {
            if is_start(end) {
                return Vec::new();
            }
            let reading = |start| {
                let spelt_out = if start == Paths::ROOT {
                    0
                } else {
                    written.path(start).len() + ".".len()
                };
                paths
                    .insert(Paths::ROOT, &written.path(*end)[spelt_out..])
                    .0
            };
            written
                .ancestry(*end)
                .filter(is_start)
                .map(reading)
                .collect()
        });
        let ends = ends.collect();
        Self {
            paths: Cow::Owned(paths),
            written_ends,
            ends,
        }
    }

    /// Where the readings of the name at this position end, the shortest first. The name of a
    /// wrapper has none.
    pub(super) fn ends(&self, name: usize) -> &[Id] {
        self.ends
            .get(name)
            .map_or(&self.written_ends[name..=name], Vec::as_slice)
    }
}
