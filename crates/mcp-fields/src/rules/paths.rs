use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{
    filter::KeyFilter,
    node::Kind,
    packed::PackedName,
    places::{Id, LINKS, Place, Places, Via},
};

/// No step: a root is never a child, so its number is free.
const NONE: Id = 0;

/// How many children a step may have before they are looked up by hash.
const MAX_UNHASHED_CHILDREN: u32 = 8;

/// Paths as two trees of their dot-separated steps: those to keep, and those to leave out.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    text: String,
    steps: Vec<Step>,
    /// The children of steps that have more than a [`MAX_UNHASHED_CHILDREN`], by [`Self::hash`].
    table: HashTable<Id>,
    /// The last step of each path, in the order given.
    ends: Vec<Id>,
    /// The root of the paths to leave out, or [`NONE`].
    exclusions: Id,
    /// Some name has a quote in it.
    has_quotes: bool,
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
    is_end: bool,
    is_excluded: bool,
    /// How many paths end here or further down.
    paths: u32,
    packed: PackedName,
}

/// Where a key leads, as far as [`Paths::match_key`] can tell.
pub(crate) enum KeyMatch {
    Step {
        id: Id,
        key_len: usize,
        is_end: bool,
    },
    /// The key is `links`, which no path names, but the keys in it may lead on.
    Links,
    None,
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
            ends: Vec::with_capacity(len / 5),
            exclusions: NONE,
            has_quotes: false,
        }
    }

    /// Adds a path to keep, or one to leave out. Returns its last step.
    pub(crate) fn insert(&mut self, path: &str, is_excluded: bool) -> Id {
        let root = if is_excluded {
            self.text.push('-');
            self.root_of_exclusions()
        } else {
            Self::ROOT
        };
        let path_start = self.text.len() as u32;
        self.text.push_str(path);
        let (mut parent, mut start) = (root, path_start);
        let mut has_quotes = self.has_quotes;
        let is_dot = |&byte: &u8| {
            has_quotes |= byte == b'"';
            byte == b'.'
        };
        for name in path.as_bytes().split(is_dot) {
            let end = start + name.len() as u32;
            parent = self.child(parent, name).unwrap_or_else(|| {
                self.add_child(
                    name,
                    Step {
                        path_start,
                        start,
                        end,
                        parent,
                        is_excluded,
                        ..Step::default()
                    },
                )
            });
            start = end + 1;
        }
        self.has_quotes = has_quotes;
        let end = parent;
        if !std::mem::replace(&mut self.steps[end as usize].is_end, true) {
            self.ends.push(end);
            let mut above = Some(end);
            while let Some(id) = above {
                self.steps[id as usize].paths += 1;
                above = self.parent(id);
            }
        }
        end
    }

    fn root_of_exclusions(&mut self) -> Id {
        if self.exclusions == NONE {
            self.exclusions = self.steps.len() as Id;
            self.steps.push(Step {
                parent: self.exclusions,
                is_excluded: true,
                ..Step::default()
            });
        }
        self.exclusions
    }

    /// The last step of each path, in the order given.
    pub(crate) fn ends(&self) -> &[Id] {
        &self.ends
    }

    /// Where a walk starts.
    #[inline]
    pub(crate) fn roots(&self) -> Places {
        let mut roots = Places::at(Self::ROOT);
        if self.has_exclusions() {
            roots.add(self.exclusions);
        }
        roots
    }

    /// Whether some path says what to keep. Without one, all is kept that is not excluded.
    #[inline]
    pub(crate) fn has_inclusions(&self) -> bool {
        self.paths_through(Self::ROOT) > 0
    }

    #[inline]
    pub(crate) fn has_exclusions(&self) -> bool {
        self.exclusions != NONE
    }

    #[inline]
    pub(crate) fn is_excluded(&self, id: Id) -> bool {
        self.step(id).is_excluded
    }

    /// How many paths end at `id` or further down.
    #[inline]
    pub(crate) fn paths_through(&self, id: Id) -> u32 {
        self.step(id).paths
    }

    /// The path that ends at `id` as a caller would write it, with a `-` if it is excluded.
    pub(crate) fn signed_path(&self, id: Id) -> &str {
        let step = self.step(id);
        &self.text[step.path_start as usize - usize::from(step.is_excluded)..step.end as usize]
    }

    /// The path to the member `key` of the object that `id` leads to.
    pub(crate) fn path_of_member(&self, id: Id, key: &str) -> String {
        match self.parent(id) {
            Some(_) => [self.path(id), key].join("."),
            None => key.to_owned(),
        }
    }

    #[inline]
    fn add_child(&mut self, name: &[u8], mut step: Step) -> Id {
        let (id, parent) = (self.steps.len() as Id, step.parent);
        let above = &mut self.steps[parent as usize];
        step.next_sibling = std::mem::replace(&mut above.first_child, id);
        above.children += 1;
        if name == b"*" {
            above.wildcard = id;
        }
        let (children, grandparent) = (above.children, above.parent);
        self.steps[grandparent as usize].has_grandchildren |= grandparent != parent;
        step.packed = PackedName::of(name);
        self.steps.push(step);
        if children > MAX_UNHASHED_CHILDREN {
            let mut table = std::mem::take(&mut self.table);
            let hash = |&id: &Id| Self::hash(self.step(id).parent, self.name_bytes(id));
            let unlisted = if children == MAX_UNHASHED_CHILDREN + 1 {
                children
            } else {
                1
            };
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

    /// Whether a path to keep ends at one of `places`, so that the value there is selected whole.
    #[inline]
    pub(crate) fn selects(&self, places: &Places) -> bool {
        (places.reached()).any(|id| self.is_end(id) && !self.is_excluded(id))
    }

    /// Whether a path to leave out ends at one of `places`.
    #[inline]
    pub(crate) fn excludes(&self, places: &Places) -> bool {
        self.has_exclusions()
            && (places.reached()).any(|id| self.is_end(id) && self.is_excluded(id))
    }

    /// Whether one of `places` lies on a path to keep.
    #[inline]
    pub(crate) fn leads_on(&self, places: &Places) -> bool {
        (places.as_slice().iter()).any(|place| !self.is_excluded(place.id))
    }

    /// Whether a key that leads from `at` to `next` only spells again what a key above it did, as
    /// the inner `data` does for `data.id` in `{"data":[{"id":1,"data":"…"}]}`.
    #[inline]
    pub(crate) fn repeats(&self, at: &Places, next: &Places) -> bool {
        let mut kept = next.as_slice().iter().filter(|it| !self.is_excluded(it.id));
        at.as_slice().len() > 1
            && !at.in_links()
            && kept.all(|next| next.via != Via::Links && at.reached().any(|id| id == next.id))
    }

    /// Passes at least the keys for which [`Self::next`] leads anywhere from `at`.
    pub(crate) fn filter(&self, at: &Places) -> KeyFilter {
        let steps = at.as_slice().iter().map(|place| place.id);
        if steps.clone().map(|id| self.step(id).children).sum::<u32>() > MAX_UNHASHED_CHILDREN {
            return KeyFilter::ANY;
        }
        let children = steps.flat_map(|id| self.children(id));
        KeyFilter::new(children.map(|id| self.name_bytes(id)))
    }

    /// Passes at least the keys that lead anywhere from any step.
    #[inline]
    pub(crate) fn filter_for_all(&self) -> KeyFilter {
        let steps = (0..self.len() as Id).filter(|&id| self.parent(id).is_some());
        KeyFilter::new(steps.map(|id| self.name_bytes(id)))
    }

    /// Whether [`Self::match_key`] can be used from `at`.
    #[inline(always)]
    pub(crate) fn are_plain(&self, at: &[Place]) -> bool {
        at.iter().all(|&place| {
            let step = self.step(place.id);
            step.children <= MAX_UNHASHED_CHILDREN
                && self.wildcard_after(place).is_none()
                && !self.has_quotes
        })
    }

    /// A short cut for [`Self::next`] from places that [`Self::are_plain`], which does not need the
    /// key's length. `text` starts with the key, which has no escapes, and its closing quote.
    #[inline(always)]
    pub(crate) fn match_key(&self, at: &[Place], text: &[u8]) -> KeyMatch {
        let Some(&start) = text.first_chunk() else {
            return KeyMatch::Unsure;
        };
        let mut found = KeyMatch::None;
        for place in at {
            match (self.match_child(place.id, start, text), &found) {
                (KeyMatch::None, _) => {}
                // See `Self::repeats`.
                (KeyMatch::Step { id, .. }, _) if at.iter().any(|place| place.id == id) => {
                    return KeyMatch::Unsure;
                }
                (first, KeyMatch::None) => found = first,
                _ => return KeyMatch::Unsure,
            }
        }
        match (found, start.starts_with(b"links\"")) {
            (found, false) => found,
            (KeyMatch::None, true) => KeyMatch::Links,
            (_, true) => KeyMatch::Unsure,
        }
    }

    #[inline(always)]
    fn match_child(&self, parent: Id, start: [u8; PackedName::FIRST], text: &[u8]) -> KeyMatch {
        let mut id = self.step(parent).first_child;
        while id != NONE {
            let step = self.step(id);
            let len = step.packed.len;
            if step.packed.may_start(start) {
                match text.get(len) {
                    Some(b'"')
                        if len <= PackedName::FIRST
                            || self.is_named(id, &text[..len], PackedName::of(&text[..len])) =>
                    {
                        if step.wildcard != NONE {
                            return KeyMatch::Unsure;
                        }
                        return KeyMatch::Step {
                            id,
                            key_len: len,
                            is_end: step.is_end,
                        };
                    }
                    Some(b'.') => return KeyMatch::Unsure,
                    _ => {}
                }
            }
            id = step.next_sibling;
        }
        KeyMatch::None
    }

    /// Where the member `key` of an object at `from` leads. `kind` is that of the member's value,
    /// and is asked only of `links` and before a `*`.
    #[inline(always)]
    pub(crate) fn next(&self, from: &Places, key: &[u8], kind: impl Fn() -> Kind) -> Places {
        if let &Places::One(place) = from
            && key != LINKS.as_bytes()
        {
            match (self.descend(place.id, key), self.wildcard_after(place)) {
                (None, None) => return Places::None,
                (Some(id), None) | (None, Some(id)) if self.wildcard(id).is_none() => {
                    return Places::at(id);
                }
                _ => {}
            }
        }
        self.next_of_several(from, key, &kind)
    }

    fn next_of_several(&self, from: &Places, key: &[u8], kind: &dyn Fn() -> Kind) -> Places {
        let enters_links = key == LINKS.as_bytes() && !from.in_links() && kind() == Kind::Object;
        let mut next = Places::None;
        for &place in from.as_slice() {
            let steps = [self.descend(place.id, key), self.wildcard_after(place)];
            for id in steps.into_iter().flatten() {
                match self.wildcard(id) {
                    // In `items.*.id`, the `*` stands for each element of the array.
                    Some(element) if kind() == Kind::Array => {
                        next.add(element);
                        next.add_place(Place { id, via: Via::Rows });
                    }
                    _ => next.add(id),
                }
            }
            if enters_links {
                next.add_place(Place {
                    via: Via::Links,
                    ..place
                });
            }
        }
        next
    }

    /// Like [`Self::next`] for a member that may be any of these `kinds`.
    pub(crate) fn next_for_any(&self, from: &Places, key: &[u8], kinds: &[Kind]) -> Places {
        let mut all = Places::None;
        for &kind in kinds {
            let next = self.next(from, key, || kind);
            (next.as_slice().iter()).for_each(|&place| all.add_place(place));
        }
        all
    }

    /// Like [`Self::next`] for a member whose key a name may also leave out: a wrapper, or an array
    /// at the root.
    pub(crate) fn next_or_same(&self, from: &Places, key: &[u8], kind: Kind) -> Places {
        let mut next = self.next(from, key, || kind);
        for &place in from.as_slice() {
            let via = match self.wildcard(place.id) {
                Some(_) if kind == Kind::Array => Via::Rows,
                _ => place.via,
            };
            next.add_place(Place { via, ..place });
        }
        next
    }

    /// Whether a `*` can come next.
    #[inline]
    pub(crate) fn has_wildcard(&self, at: &Places) -> bool {
        (at.as_slice().iter()).any(|&place| self.wildcard_after(place).is_some())
    }

    /// The `*` that follows a step.
    #[inline(always)]
    pub(crate) fn wildcard(&self, id: Id) -> Option<Id> {
        Some(self.step(id).wildcard).filter(|&id| id != NONE)
    }

    #[inline(always)]
    pub(super) fn wildcard_after(&self, place: Place) -> Option<Id> {
        self.wildcard(place.id).filter(|_| place.via == Via::Key)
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
        key.iter()
            .fold(false, |has, &byte| has | (byte == b'.'))
            .then_some(())?;
        key.split(|&byte| byte == b'.')
            .try_fold(parent, |id, name| self.child(id, name))
    }

    #[inline(always)]
    fn child(&self, parent: Id, name: &[u8]) -> Option<Id> {
        let (above, packed) = (self.step(parent), PackedName::of(name));
        if above.children > MAX_UNHASHED_CHILDREN {
            let is_it =
                |&id: &Id| self.step(id).parent == parent && self.is_named(id, name, packed);
            return self.table.find(Self::hash(parent, name), is_it).copied();
        }
        let mut id = above.first_child;
        while id != NONE && !self.is_named(id, name, packed) {
            id = self.step(id).next_sibling;
        }
        (id != NONE).then_some(id)
    }

    #[inline(always)]
    fn is_named(&self, id: Id, name: &[u8], packed: PackedName) -> bool {
        self.step(id).packed == packed
            && (name.len() <= PackedName::EXACT || self.name_bytes(id) == name)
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
