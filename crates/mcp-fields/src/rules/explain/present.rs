//! The keys that were there, at the points where names went astray.

use std::{collections::BTreeSet, hash::BuildHasher, ops::ControlFlow};

use foldhash::quality::FixedState;

use super::maps::is_map;
use crate::{
    hints::MAX_NAME_BYTES,
    report::Report,
    rules::{
        document::Document,
        node::{Kind, Node},
        paths::Paths,
        places::{Id, Places},
    },
    shape::Shape,
};

/// How many objects are listed for each step. More would mostly repeat the same keys.
const SAMPLE: u32 = 100;

/// How many more objects to list.
#[derive(Clone, Copy, Default)]
struct ObjectsToList {
    here: u32,
    here_or_below: u32,
}

/// Lists the keys of the objects that some steps lead to. Past the limit it keeps the first in sort
/// order, so the outcome does not depend on the order of a document's members.
pub(super) struct KeyLister<'a> {
    paths: &'a Paths,
    wanted: Vec<ObjectsToList>,
    names: BTreeSet<String>,
    is_truncated: bool,
    /// Hashes of names already added. Rows repeat their keys, and this is quicker than the set.
    recent: [u64; 256],
}

impl<'a> KeyLister<'a> {
    pub(super) fn new(paths: &'a Paths, steps: impl Iterator<Item = Id>) -> Self {
        let mut wanted = vec![ObjectsToList::default(); paths.len()];
        for step in steps {
            if std::mem::replace(&mut wanted[step as usize].here, SAMPLE) == 0 {
                (paths.ancestry(step)).for_each(|id| wanted[id as usize].here_or_below += SAMPLE);
            }
        }
        Self {
            paths,
            wanted,
            names: BTreeSet::new(),
            is_truncated: false,
            recent: [0; 256],
        }
    }

    pub(super) fn add(&mut self, document: Document<'_>, shape: Shape) {
        let paths = self.paths;
        if !self.wants_more(&paths.roots()) {
            return;
        }
        document.with_root(paths, shape, &mut |root| {
            if root.has_members {
                let _ = self.visit(&root.at, root.node);
            }
            root.each_array(paths, &mut |at, rows| {
                let _ = self.visit(at, rows);
                ControlFlow::Continue(())
            });
        });
    }

    /// The names, sorted, and whether some are left out.
    pub(super) fn into_names(self) -> (Vec<String>, bool) {
        (self.names.into_iter().collect(), self.is_truncated)
    }

    fn visit(&mut self, at: &Places, node: &dyn Node) -> ControlFlow<()> {
        if !self.wants_more(at) {
            return ControlFlow::Break(());
        }
        match node.kind() {
            Kind::Array => return node.children(&mut |_, element| self.visit(at, element)),
            Kind::Object => self.visit_object(at, node),
            Kind::Null | Kind::Scalar => {}
        }
        ControlFlow::Continue(())
    }

    fn visit_object(&mut self, at: &Places, object: &dyn Node) {
        let paths = self.paths;
        let steps = at.as_slice().iter().map(|place| place.id);
        let parents: Vec<_> = steps
            .filter(|&id| self.wanted[id as usize].here > 0)
            .collect();
        let is_map = !parents.is_empty() && is_map(object);
        object.each_child(&mut |key, value| {
            for &parent in &parents {
                match (is_map, value.kind()) {
                    (false, _) => self.add_name(parent, key),
                    (true, Kind::Object) => {
                        value.each_child(&mut |key, _| {
                            self.add_name(parent, &[b"*.", key].concat())
                        });
                    }
                    (true, _) => self.add_name(parent, b"*"),
                }
            }
            let _ = self.visit(&paths.next(at, key, || value.kind()), value);
        });
        for id in at.reached() {
            if self.wanted[id as usize].here > 0 {
                self.wanted[id as usize].here -= 1;
                (paths.ancestry(id)).for_each(|id| self.wanted[id as usize].here_or_below -= 1);
            }
        }
    }

    fn add_name(&mut self, parent: Id, key: &[u8]) {
        let hash = FixedState::default().hash_one((parent, key));
        if std::mem::replace(&mut self.recent[usize::from(hash as u8)], hash) == hash {
            return;
        }
        if self.paths.path(parent).len() + key.len() > MAX_NAME_BYTES {
            self.is_truncated = true;
            return;
        }
        let key = String::from_utf8_lossy(key);
        self.names.insert(self.paths.path_of_member(parent, &key));
        if self.names.len() > Report::MAX_AVAILABLE {
            self.names.pop_last();
            self.is_truncated = true;
        }
    }

    fn wants_more(&self, at: &Places) -> bool {
        (at.as_slice().iter()).any(|place| self.wanted[place.id as usize].here_or_below > 0)
    }
}
