use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{KeyFilter, LINKS, Places, ends::Ends, places::Place};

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
    has_grandchildren: bool,
    /// A child's name has a quote in it.
    has_quotes: bool,
    is_end: bool,
    ends: Ends,
}

/// Where a key leads, as far as [`Paths::glance`] can tell.
pub(crate) enum Glance {
    Step {
        id: Id,
        key_len: usize,
        is_end: bool,
    },
    Nowhere,
    Unsure,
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
        Self {
            text: String::with_capacity(len),
            steps,
            table: HashTable::new(),
        }
    }

    /// Starts another tree beside the one at [`Self::ROOT`].
    pub(crate) fn add_root(&mut self) -> Id {
        let id = self.steps.len() as Id;
        self.steps.push(Step {
            parent: id,
            ..Step::default()
        });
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
                self.add_child(
                    name,
                    Step {
                        path_start,
                        start,
                        end,
                        parent,
                        ..Step::default()
                    },
                )
            });
            start = end + 1;
        }
        (
            parent,
            !std::mem::replace(&mut self.steps[parent as usize].is_end, true),
        )
    }

    #[inline]
    fn add_child(&mut self, name: &[u8], mut step: Step) -> Id {
        let (id, parent) = (self.steps.len() as Id, step.parent);
        let above = &mut self.steps[parent as usize];
        step.next_sibling = std::mem::replace(&mut above.first_child, id);
        above.children += 1;
        above.has_quotes |= name.contains(&b'"');
        if name == b"*" {
            above.wildcard = id;
        }
        let (children, grandparent) = (above.children, above.parent);
        self.steps[grandparent as usize].has_grandchildren |= grandparent != parent;
        step.ends = Ends::of(name);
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

    /// Passes at least the keys for which [`Self::next`] leads anywhere from `at`.
    #[inline]
    pub(crate) fn filter(&self, at: &Places) -> KeyFilter {
        match *at {
            Places::One(place) if self.step(place.id).children <= FEW => {
                KeyFilter::new(self.children(place.id).map(|id| self.name_bytes(id)))
            }
            _ => KeyFilter::ANY,
        }
    }

    /// Passes at least the keys that lead anywhere from any step.
    #[inline]
    pub(crate) fn filter_for_all(&self) -> KeyFilter {
        let steps = (0..self.len() as Id).filter(|&id| self.parent(id).is_some());
        KeyFilter::new(steps.map(|id| self.name_bytes(id)))
    }

    /// The step that `at` is, if [`Self::glance`] can be used from there.
    #[inline(always)]
    pub(crate) fn plain_step(&self, at: &Places) -> Option<Id> {
        let &Places::One(place) = at else { return None };
        let step = self.step(place.id);
        (step.children <= FEW && step.wildcard == NONE && !step.has_quotes).then_some(place.id)
    }

    /// A short cut for [`Self::next`] from a [`Self::plain_step`], that does not need the key's
    /// length. `text` starts with the key, which has no escapes, and its closing quote.
    #[inline(always)]
    pub(crate) fn glance(&self, parent: Id, text: &[u8]) -> Glance {
        let Some(&start) = text
            .first_chunk()
            .filter(|start| !start.starts_with(LINKS.as_bytes()))
        else {
            return Glance::Unsure;
        };
        let mut id = self.step(parent).first_child;
        while id != NONE {
            let step = self.step(id);
            let len = step.ends.len;
            if step.ends.may_start(start) {
                match text.get(len) {
                    Some(b'"')
                        if len <= Ends::FIRST
                            || self.is_named(id, &text[..len], Ends::of(&text[..len])) =>
                    {
                        return Glance::Step {
                            id,
                            key_len: len,
                            is_end: step.is_end,
                        };
                    }
                    Some(b'.') => return Glance::Unsure,
                    _ => {}
                }
            }
            id = step.next_sibling;
        }
        Glance::Nowhere
    }

    /// Where the member `key` of an object at `from` leads. Arrays are walked without moving.
    ///
    /// `is_object` is about the member's value, and is asked only of `links`.
    #[inline(always)]
    pub(crate) fn next(
        &self,
        from: &Places,
        key: &str,
        is_object: impl FnOnce() -> bool,
    ) -> Places {
        self.next_for_bytes(from, key.as_bytes(), is_object)
    }

    #[inline(always)]
    pub(crate) fn next_for_bytes(
        &self,
        from: &Places,
        key: &[u8],
        is_object: impl FnOnce() -> bool,
    ) -> Places {
        let enters_links = key == LINKS.as_bytes() && !from.in_links() && is_object();
        if let &Places::One(place) = from {
            match (
                self.descend(place.id, key),
                self.wildcard(place),
                enters_links,
            ) {
                (None, None, false) => return Places::None,
                (Some(id), None, false) | (None, Some(id), false) => return Places::at(id),
                (None, None, true) => {
                    return Places::One(Place {
                        is_inherited: true,
                        ..place
                    });
                }
                _ => {}
            }
        }
        self.next_of_several(from, key, enters_links)
    }

    fn next_of_several(&self, from: &Places, key: &[u8], enters_links: bool) -> Places {
        let mut next = Places::None;
        for &place in from.as_slice() {
            self.descend(place.id, key)
                .into_iter()
                .for_each(|id| next.add(id));
            self.wildcard(place).into_iter().for_each(|id| next.add(id));
            if enters_links {
                next.add_place(Place {
                    is_inherited: true,
                    ..place
                });
            }
        }
        next
    }

    /// To `*`, a `links` block is one key like any other.
    #[inline(always)]
    fn wildcard(&self, place: Place) -> Option<Id> {
        let id = self.step(place.id).wildcard;
        (id != NONE && !place.is_inherited).then_some(id)
    }

    /// The step that `key` spells from `parent`: several steps down, if it has dots.
    #[inline(always)]
    fn descend(&self, parent: Id, key: &[u8]) -> Option<Id> {
        match self.child(parent, key) {
            None if self.step(parent).has_grandchildren => self.descend_dotted(parent, key),
            child => child,
        }
    }

    fn descend_dotted(&self, parent: Id, key: &[u8]) -> Option<Id> {
        key.contains(&b'.').then_some(())?;
        key.split(|&byte| byte == b'.')
            .try_fold(parent, |id, name| self.child(id, name))
    }

    #[inline(always)]
    fn child(&self, parent: Id, name: &[u8]) -> Option<Id> {
        let (above, ends) = (self.step(parent), Ends::of(name));
        if above.children > FEW {
            let is_it = |&id: &Id| self.step(id).parent == parent && self.is_named(id, name, ends);
            return self.table.find(Self::hash(parent, name), is_it).copied();
        }
        let mut id = above.first_child;
        while id != NONE && !self.is_named(id, name, ends) {
            id = self.step(id).next_sibling;
        }
        (id != NONE).then_some(id)
    }

    #[inline(always)]
    fn is_named(&self, id: Id, name: &[u8], ends: Ends) -> bool {
        self.step(id).ends == ends && (name.len() <= Ends::EXACT || self.name_bytes(id) == name)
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
