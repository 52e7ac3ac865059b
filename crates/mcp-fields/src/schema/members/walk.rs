//! Following a selection's paths through an outline, in every reading that a shape allows.
//!
//! Each pair of a subschema and a step is visited at most once for each [`Reading`], so recursive
//! and widely shared definitions cost no more than their size.

use std::{
    collections::{BTreeSet, HashMap, VecDeque, hash_map},
    rc::Rc,
};

use super::outline::{Entry, Outline};
use crate::{
    rules::{Id as Step, Kind, LINKS, Paths, Places, Via},
    schema::{
        document::{Id, ROOT},
        types::Types,
    },
    shape::Shape,
};

/// The members of the objects that each step leads to: the path to the object, which ends with a
/// dot unless it is empty, and the key.
pub(super) type Keys<'a> = HashMap<Step, BTreeSet<(Rc<str>, &'a str)>>;

/// The keys by which the walk first came to a state: a position in [`Walk::routes`], or the root.
type Route = Option<usize>;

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
struct StepState {
    is_wanted: bool,
    is_found: bool,
    /// The step leads to a value that may hold anything.
    is_open: bool,
}

pub(super) struct Walk<'a> {
    entries: &'a [Entry],
    paths: &'a Paths,
    marks: Vec<StepState>,
    missing: usize,
    seen: HashMap<State, Route>,
    pending: VecDeque<(State, Route)>,
    /// Each route is another and one more key.
    routes: Vec<(Route, &'a str)>,
    /// The route to the states that are being added.
    route: Route,
}

impl<'a> Walk<'a> {
    /// Stops as soon as every name is found.
    pub(super) fn new(outline: &'a Outline, paths: &'a Paths, shape: Shape) -> Self {
        let mut walk = Self {
            entries: &outline.entries,
            paths,
            marks: vec![StepState::default(); paths.len()],
            missing: paths.ends().len(),
            seen: HashMap::new(),
            pending: VecDeque::new(),
            routes: Vec::new(),
            route: None,
        };
        for &end in paths.ends() {
            walk.marks[end as usize].is_wanted = true;
        }
        let reading = match shape {
            Shape::Auto => Reading::Auto,
            Shape::Record => Reading::Record,
            Shape::Collection => Reading::Collection,
        };
        walk.enter(ROOT, &paths.roots(), reading);
        while walk.missing > 0
            && let Some((state, route)) = walk.pending.pop_front()
        {
            walk.route = route;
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
        for (state, &route) in &self.seen {
            let members = &self.entries[state.entry].members;
            if let Reading::Record | Reading::Either | Reading::Auto = state.reading
                && !members.is_empty()
            {
                let path = self.path(route);
                for place in state.at.as_slice() {
                    let listed = members.iter().map(|it| (Rc::clone(&path), &*it.key));
                    keys.entry(place.id).or_default().extend(listed);
                }
            }
        }
        keys
    }

    fn path(&self, route: Route) -> Rc<str> {
        let routes = std::iter::successors(route, |&at| self.routes[at].0);
        let mut keys: Vec<_> = routes.flat_map(|at| [".", self.routes[at].1]).collect();
        keys.reverse();
        keys.concat().into()
    }

    /// Adds states that lie one key further on, or as far as now if it is `None`.
    fn through(&mut self, key: Option<&'a str>, add: impl FnOnce(&mut Self)) {
        let route = self.route;
        if let Some(key) = key {
            self.route = Some(self.routes.len());
            self.routes.push((route, key));
        }
        add(self);
        self.route = route;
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
        if let hash_map::Entry::Vacant(unseen) = self.seen.entry(state.clone()) {
            unseen.insert(self.route);
            self.pending.push_back((state, self.route));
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
            // A name never needs the key of a wrapper that is always there.
            let is_only = entry.members.len() == 1 && reading == Reading::Auto;
            let shown = Some(&*member.key).filter(|_| !is_only);
            self.member(
                at,
                &member.key,
                shown,
                member.value,
                member.can_be_alone,
                reading,
            );
        }
        for &value in &entry.map_values {
            if reading != Reading::Collection {
                let may_be_alone = reading == Reading::Auto;
                self.through(Some("*"), |walk| {
                    walk.step_into_map(value, at, may_be_alone, true)
                });
            }
            // Of all the keys that a map may have, this one leads furthest without being named.
            self.member(at, LINKS, Some("*"), value, true, reading);
        }
    }

    /// `shown` stands for the key in a path where a name leaves the key out.
    fn member(
        &mut self,
        at: &Places,
        key: &'a str,
        shown: Option<&'a str>,
        value: Id,
        can_be_alone: bool,
        reading: Reading,
    ) {
        let is_wrapper = can_be_alone && reading == Reading::Auto;
        match reading {
            Reading::Record => {}
            Reading::Collection => self.enter(value, at, Reading::Rows),
            _ if is_wrapper => self.through(shown, |walk| walk.enter(value, at, Reading::Auto)),
            _ => self.through(shown, |walk| walk.enter(value, at, Reading::Rows)),
        }
        if reading == Reading::Collection {
            return;
        }
        let kinds = match self.entries[value].types & Types::CONTAINERS {
            Types::CONTAINERS => &[Kind::Object, Kind::Array][..],
            Types::OBJECT => &[Kind::Object],
            Types::ARRAY => &[Kind::Array],
            _ => &[Kind::Scalar],
        };
        let next = self.paths.next_for_any(at, key.as_bytes(), kinds);
        next.reached().for_each(|step| self.find(step));
        for &place in next.as_slice() {
            let shown = (place.via != Via::Links).then(|| shown.unwrap_or(key));
            self.through(shown, |walk| {
                walk.enter(value, &Places::One(place), inside(is_wrapper))
            });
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
            // After an array, a `*` stands for each element.
            if let Some(element) = paths.wildcard(step)
                && self.entries[value].types.meets(Types::ARRAY)
            {
                self.find(element);
                self.enter(value, &Places::at(element), Reading::Rows);
            }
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
