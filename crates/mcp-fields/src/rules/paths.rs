use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{KeyFilter, LINKS, Places, places::Place};

/// Names a step in [`Paths`].
pub(crate) type Id = u32;

/// No step: a root is never a child, so its number is free.
const NONE: Id = 0;

/// How many children a step may have before they are looked up by hash.
const FEW: u32 = 8;

/// Paths as a tree of their dot-separated steps.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    text: String,
    steps: Vec<Step>,
    /// The children of steps that have more than a [`FEW`], by [`Self::hash`].
    table: HashTable<Id>,
}

#[derive(Clone, Debug, Default)]
struct Step {
    /// In `text`, `path_start..end` is the path so far and `start..end` is this step.
    path_start: u32,
    start: u32,
    end: u32,
    /// A root is its own parent.
    parent: Id,
    first_child: Id,
    next_sibling: Id,
    children: u32,
    wildcard: Id,
    is_end: bool,
    /// Passes every key that may lead on from here.
    filter: KeyFilter,
}

impl Paths {
    pub(crate) const ROOT: Id = 0;

    pub(crate) fn new() -> Self {
        Self::for_text(0)
    }

    /// With room for a typical list of paths that is `len` bytes long.
    pub(crate) fn for_text(len: usize) -> Self {
        let mut steps = Vec::with_capacity(2 + len / 5);
        steps.push(Step::default());
        Self { text: String::with_capacity(len), steps, table: HashTable::new() }
    }

    /// Starts another tree beside the one at [`Self::ROOT`].
    pub(crate) fn add_root(&mut self) -> Id {
        let id = self.steps.len() as Id;
        self.steps.push(Step { parent: id, ..Step::default() });
        id
    }

    /// Returns the last step of `path`, and whether no path ended there before.
    pub(crate) fn insert(&mut self, root: Id, path: &str) -> (Id, bool) {
        let path_start = self.text.len() as u32;
        self.text.push_str(path);
        let (mut parent, mut start) = (root, path_start);
        for name in path.as_bytes().split(|&byte| byte == b'.') {
            let end = start + name.len() as u32;
            parent = self.child(parent, name).unwrap_or_else(|| {
                self.add_child(name, Step { path_start, start, end, parent, ..Step::default() })
            });
            start = end + 1;
        }
        (parent, !std::mem::replace(&mut self.steps[parent as usize].is_end, true))
    }

    #[inline]
    fn add_child(&mut self, name: &[u8], mut step: Step) -> Id {
        let (id, parent) = (self.steps.len() as Id, step.parent);
        let above = &mut self.steps[parent as usize];
        step.next_sibling = std::mem::replace(&mut above.first_child, id);
        above.filter.admit(name, above.children);
        above.children += 1;
        if name == b"*" {
            above.wildcard = id;
            above.filter = KeyFilter::ANY;
        }
        let children = above.children;
        self.steps.push(step);
        if children > FEW {
            let mut table = std::mem::take(&mut self.table);
            let hash = |&id: &Id| Self::hash(self.step(id).parent, self.name_bytes(id));
            let unlisted = if children == FEW + 1 { children } else { 1 };
            for child in self.children(parent).take(unlisted as usize) {
                table.insert_unique(hash(&child), child, hash);
            }
            self.table = table;
        }
        id
    }

    /// How many steps there are, roots included. Every [`Id`] is below this.
    pub(crate) fn len(&self) -> usize {
        self.steps.len()
    }

    /// The path that leads to `id`, as written.
    pub(crate) fn path(&self, id: Id) -> &str {
        let step = self.step(id);
        &self.text[step.path_start as usize..step.end as usize]
    }

    /// The last part of [`Self::path`].
    pub(crate) fn name(&self, id: Id) -> &str {
        let step = self.step(id);
        &self.text[step.start as usize..step.end as usize]
    }

    pub(crate) fn parent(&self, id: Id) -> Option<Id> {
        Some(self.step(id).parent).filter(|&parent| parent != id)
    }

    /// `id`, then each step above it up to its root.
    pub(crate) fn ancestry(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub(crate) fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let some = |id| (id != NONE).then_some(id);
        std::iter::successors(some(self.step(id).first_child), move |&id| {
            some(self.step(id).next_sibling)
        })
    }

    #[inline]
    pub(crate) fn is_end(&self, id: Id) -> bool {
        self.step(id).is_end
    }

    /// Whether a path ends at one of `places`, so that the value there is kept whole.
    #[inline]
    pub(crate) fn ends_at(&self, places: &Places) -> bool {
        places.reached().any(|id| self.is_end(id))
    }

    /// Passes at least the keys for which [`Self::next`] leads anywhere.
    #[inline(always)]
    pub(crate) fn filter(&self, at: &Places) -> KeyFilter {
        at.as_slice().iter().fold(KeyFilter::LINKS, |filter, place| filter | &self.step(place.id).filter)
    }

    /// Where the member `key` of an object at `from` leads. Arrays are walked without moving.
    ///
    /// `is_object` is about the member's value, and is asked only of `links`.
    #[inline(always)]
    pub(crate) fn next(&self, from: &Places, key: &str, is_object: impl FnOnce() -> bool) -> Places {
        let mut next = Places::None;
        for place in from.as_slice() {
            if let Some(id) = self.descend(place.id, key.as_bytes()) {
                next.add(id);
            }
            // To `*`, a `links` block is one key like any other.
            let wildcard = self.step(place.id).wildcard;
            if wildcard != NONE && !place.is_inherited {
                next.add(wildcard);
            }
        }
        if key == LINKS && !from.in_links() && is_object() {
            for id in from.reached() {
                next.add_place(Place { id, is_inherited: true });
            }
        }
        next
    }

    /// The step that `key` spells from `parent`: several steps down, if it has dots.
    #[inline(always)]
    fn descend(&self, parent: Id, key: &[u8]) -> Option<Id> {
        self.child(parent, key).or_else(|| {
            let has_dots = key.contains(&b'.');
            let mut names = key.split(|&byte| byte == b'.');
            has_dots.then(|| names.try_fold(parent, |id, name| self.child(id, name)))?
        })
    }

    #[inline(always)]
    fn child(&self, parent: Id, name: &[u8]) -> Option<Id> {
        let is_named = |id: Id| {
            let step = self.step(id);
            (step.end - step.start) as usize == name.len() && self.name_bytes(id) == name
        };
        if self.step(parent).children > FEW {
            let is_it = |&id: &Id| self.step(id).parent == parent && is_named(id);
            return self.table.find(Self::hash(parent, name), is_it).copied();
        }
        self.children(parent).find(|&id| is_named(id))
    }

    /// The limit on names bounds what colliding ones can cost, so a fixed seed will do.
    #[inline]
    fn hash(parent: Id, name: &[u8]) -> u64 {
        FixedState::with_seed(parent.into()).hash_one(name)
    }

    #[inline(always)]
    fn name_bytes(&self, id: Id) -> &[u8] {
        let step = self.step(id);
        &self.text.as_bytes()[step.start as usize..step.end as usize]
    }

    #[inline(always)]
    fn step(&self, id: Id) -> &Step {
        &self.steps[id as usize]
    }
}
