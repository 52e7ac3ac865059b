//! Following a selection's paths through an outline, in every reading that a shape allows.
//!
//! Each pair of a subschema and a step is visited at most once for each [`Reading`], so recursive
//! and widely shared definitions cost no more than their size.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::outline::{Entry, Outline};
use crate::{
    Selection, Shape,
    rules::{Id as Step, LINKS, Paths, Places},
    schema::{
        document::{Id, ROOT},
        types::Types,
    },
};

/// The keys listed in the objects that each step leads to.
pub(super) type Keys<'a> = HashMap<Step, BTreeSet<&'a str>>;

/// Where in a value the paths may go on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    /// In its members.
    Record,
    /// In the rows of its arrays.
    Collection,
    /// In either.
    Either,
    /// In either, or inside a member that is alone, with or without naming it.
    Auto,
    /// In its elements, if it is an array.
    Rows,
    /// In a map's value, or in more of its key, which may have dots.
    AfterMapKey { may_be_alone: bool },
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    entry: Id,
    /// A single place: sets of them could be exponentially many.
    at: Places,
    reading: Reading,
}

#[derive(Clone, Copy, Default)]
struct Marks {
    is_wanted: bool,
    is_found: bool,
    /// The step leads to a value that may hold anything.
    is_open: bool,
}

pub(super) struct Walk<'a> {
    entries: &'a [Entry],
    paths: &'a Paths,
    marks: Vec<Marks>,
    missing: usize,
    seen: HashSet<State>,
    pending: Vec<State>,
}

impl<'a> Walk<'a> {
    /// Stops as soon as every name is found.
    pub(super) fn new(outline: &'a Outline, selection: &'a Selection, shape: Shape) -> Self {
        let mut walk = Self {
            entries: &outline.entries,
            paths: selection.paths(),
            marks: vec![Marks::default(); selection.paths().len()],
            missing: selection.ends().len(),
            seen: HashSet::new(),
            pending: Vec::new(),
        };
        for &end in selection.ends() {
            walk.marks[end as usize].is_wanted = true;
        }
        let reading = match shape {
            Shape::Auto => Reading::Auto,
            Shape::Record => Reading::Record,
            Shape::Collection => Reading::Collection,
        };
        walk.enter(ROOT, &Places::at(Paths::ROOT), reading);
        while walk.missing > 0
            && let Some(state) = walk.pending.pop()
        {
            walk.visit(&state);
        }
        walk
    }

    pub(super) fn admits(&self, end: Step) -> bool {
        let mut way = self.paths.ancestry(end);
        self.marks[end as usize].is_found || way.any(|step| self.marks[step as usize].is_open)
    }

    pub(super) fn keys(&self) -> Keys<'a> {
        let mut keys = Keys::new();
        for state in &self.seen {
            if let Reading::Record | Reading::Either | Reading::Auto = state.reading {
                for member in &self.entries[state.entry].members {
                    for place in state.at.as_slice() {
                        keys.entry(place.id).or_default().insert(&member.key);
                    }
                }
            }
        }
        keys
    }

    /// Comes to a value, as opposed to a further description of the same one.
    fn enter(&mut self, entry: Id, at: &Places, reading: Reading) {
        let holders = match reading {
            Reading::Rows => Types::ARRAY,
            _ => Types::CONTAINERS,
        };
        for &place in at.as_slice() {
            if self.entries[entry].undescribed.meets(holders) {
                self.marks[place.id as usize].is_open = true;
            } else if self.entries[entry].types.meets(holders) {
                self.push(entry, &Places::One(place), reading);
            }
        }
    }

    fn push(&mut self, entry: Id, at: &Places, reading: Reading) {
        let at = at.clone();
        let state = State { entry, at, reading };
        if self.seen.insert(state.clone()) {
            self.pending.push(state);
        }
    }

    fn visit(&mut self, State { entry, at, reading }: &State) {
        let id = *entry;
        let entry = &self.entries[id];
        let reading = match *reading {
            Reading::AfterMapKey { may_be_alone } => {
                self.enter(id, at, inside(may_be_alone));
                return self.step_into_map(id, at, may_be_alone, false);
            }
            Reading::Auto if entry.requires_several => Reading::Either,
            reading => reading,
        };
        for &part in &entry.parts {
            self.push(part, at, reading);
        }
        for &item in &entry.items {
            self.enter(item, at, Reading::Record);
        }
        if reading == Reading::Rows {
            return;
        }
        for member in &entry.members {
            self.member(at, &member.key, member.value, member.can_be_alone, reading);
        }
        for &value in &entry.map_values {
            // Of all the keys that a map may have, this one leads furthest without being named.
            self.member(at, LINKS, value, true, reading);
            if reading != Reading::Collection {
                self.step_into_map(value, at, reading == Reading::Auto, true);
            }
        }
    }

    fn member(&mut self, at: &Places, key: &str, value: Id, can_be_alone: bool, reading: Reading) {
        let is_wrapper = can_be_alone && reading == Reading::Auto;
        if is_wrapper {
            self.enter(value, at, Reading::Auto);
        } else if reading != Reading::Record {
            self.enter(value, at, Reading::Rows);
        }
        if reading != Reading::Collection {
            let is_object = || self.entries[value].types.meets(Types::OBJECT);
            let next = self.paths.next(at, key, is_object);
            next.reached().for_each(|step| self.find(step));
            self.enter(value, &next, inside(is_wrapper));
        }
    }

    /// Takes any next step as a key of a map, or as more of one. A `*` is a whole key by itself.
    fn step_into_map(&mut self, value: Id, at: &Places, may_be_alone: bool, starts_key: bool) {
        let paths = self.paths;
        for step in at.as_slice().iter().flat_map(|it| paths.children(it.id)) {
            if paths.name(step) != "*" {
                self.push(
                    value,
                    &Places::at(step),
                    Reading::AfterMapKey { may_be_alone },
                );
            } else if starts_key {
                self.enter(value, &Places::at(step), inside(may_be_alone));
            } else {
                continue;
            }
            self.find(step);
        }
    }

    fn find(&mut self, step: Step) {
        let marks = &mut self.marks[step as usize];
        self.missing -= usize::from(marks.is_wanted && !marks.is_found);
        marks.is_found = true;
    }
}

fn inside(is_wrapper: bool) -> Reading {
    if is_wrapper {
        Reading::Auto
    } else {
        Reading::Record
    }
}
