//! How far each path gets in a document, and in all the documents so far.
//!
//! A document costs time for what is in it, and none for the names that are not.

use std::ops::ControlFlow;

use super::{
    document::{Document, Root},
    node::{Kind, Node},
    paths::Paths,
    places::{Id, Places},
};
use crate::shape::Shape;

/// After this many objects, a path that is still not found is likely to be misspelt.
const OBJECTS_BEFORE_TEXT_SEARCH: usize = 32;
/// The most paths to ask [`Node::lacks`] about. Each may cost a pass over the text.
const MAX_TEXT_SEARCHES: u32 = 4;

/// How a path fared where it got furthest, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// An object lacked its next step.
    Missing,
    /// It ran into a boolean, number or string.
    Blocked,
    /// It ran only into nulls and empty containers, so it may well be right.
    Open,
    Found,
}

/// What a step has led to.
#[derive(Clone, Copy, Debug, Default)]
struct ValuesSeen {
    /// A path that ends here is found.
    end: bool,
    object: bool,
    scalar: bool,
    nothing: bool,
}

impl ValuesSeen {
    /// How a path fares that gets no further than this step; `None` if it never came here.
    fn reach(self) -> Option<Reach> {
        match self {
            Self { object: true, .. } => Some(Reach::Missing),
            Self { scalar: true, .. } => Some(Reach::Blocked),
            Self { nothing: true, .. } => Some(Reach::Open),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct StepState {
    in_any_document: ValuesSeen,
    /// The number of the document that `now` is about.
    document: u32,
    now: Progress,
}

/// What is known of a step in one document.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    seen: ValuesSeen,
    /// How many paths through this step are found, or known to be absent.
    settled: u32,
    /// Some path through this step is found.
    leads_to_match: bool,
}

/// Looks for a selection's paths in one document after another.
pub(crate) struct Search<'p> {
    paths: &'p Paths,
    shape: Shape,
    steps: Vec<StepState>,
    /// How many paths no document has had.
    unfound: usize,

    // The rest is about the document at hand.
    document: u32,
    objects: usize,
    is_in_rows: bool,
    is_found_at_root: bool,
    /// The steps that led to a scalar or to nothing, and whether that was outside the rows.
    dead_ends: Vec<(Id, bool)>,
}

impl<'p> Search<'p> {
    pub(crate) fn new(paths: &'p Paths, shape: Shape) -> Self {
        Self {
            paths,
            shape,
            steps: vec![StepState::default(); paths.len()],
            unfound: paths.ends().len(),
            document: 0,
            objects: 0,
            is_in_rows: false,
            is_found_at_root: false,
            dead_ends: Vec::new(),
        }
    }

    pub(crate) fn paths(&self) -> &'p Paths {
        self.paths
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    /// Reads no more of `document` than it takes to find each path once.
    pub(crate) fn add(&mut self, document: Document<'_>) {
        document.with_root(self.paths, self.shape, &mut |root| self.add_root(&root));
    }

    pub(super) fn add_root(&mut self, root: &Root<'_>) {
        self.document += 1;
        (self.objects, self.is_in_rows) = (0, false);
        self.dead_ends.clear();

        self.find_ends(&root.at);
        if root.has_members {
            self.visit(root.node, &root.at, root.node);
        }
        self.is_found_at_root = self.progress(Paths::ROOT).leads_to_match;
        self.is_in_rows = true;
        if self.is_pending(&root.at) {
            root.each_array(self.paths, &mut |at, rows| {
                self.visit(root.node, at, rows);
                match self.is_pending(&root.at) {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                }
            });
        }
    }

    /// Whether each path is found in some document.
    pub(crate) fn has_found_all(&self) -> bool {
        self.unfound == 0
    }

    /// How the path that ends at `end` fared in all the documents.
    pub(crate) fn reach(&self, end: Id) -> Reach {
        self.reach_by(end, |id| self.steps[id as usize].in_any_document)
    }

    /// The furthest step on the way to `end` that led to an object in any document.
    pub(super) fn last_object(&self, end: Id) -> Option<Id> {
        let mut above = self.paths.ancestry(end).skip(1);
        above.find(|&id| self.steps[id as usize].in_any_document.object)
    }

    /// How the best path fared in the last document. Exclusions count only if there is no other.
    pub(crate) fn best_reach(&self) -> Reach {
        let counts = |id| self.paths.is_excluded(id) != self.paths.has_inclusions();
        let is_found = |id| counts(id) && self.progress(id).leads_to_match;
        if self.paths.roots().reached().any(is_found) {
            return Reach::Found;
        }
        let dead_ends = self.dead_ends.iter().filter(|&&(id, _)| counts(id));
        let reaches = dead_ends.filter_map(|&(id, _)| self.progress(id).seen.reach());
        reaches.max().unwrap_or(Reach::Missing)
    }

    /// Whether a path to keep applies at the root of the last document: it is found there, or it
    /// runs into a scalar or nothing there and is found nowhere else.
    pub(crate) fn applies_at_root(&self) -> bool {
        self.is_found_at_root
            || self.dead_ends.iter().any(|&(id, is_at_root)| {
                let progress = self.progress(id);
                is_at_root
                    && !self.paths.is_excluded(id)
                    && !progress.leads_to_match
                    && !progress.seen.object
            })
    }

    /// Whether the last document has no sign of some path to keep.
    pub(super) fn misses_a_path(&self) -> bool {
        self.paths.ends().iter().any(|&end| {
            !self.paths.is_excluded(end)
                && self.reach_by(end, |id| self.progress(id).seen) == Reach::Missing
        })
    }

    fn reach_by(&self, end: Id, seen: impl Fn(Id) -> ValuesSeen) -> Reach {
        if seen(end).end {
            return Reach::Found;
        }
        let mut way_back = self.paths.ancestry(end);
        (way_back.find_map(|id| seen(id).reach())).unwrap_or(Reach::Missing)
    }

    #[inline]
    fn progress(&self, id: Id) -> Progress {
        match self.steps[id as usize] {
            StepState { document, now, .. } if document == self.document => now,
            _ => Progress::default(),
        }
    }

    #[inline]
    fn step_mut(&mut self, id: Id) -> &mut StepState {
        let step = &mut self.steps[id as usize];
        if step.document != self.document {
            (step.document, step.now) = (self.document, Progress::default());
        }
        step
    }

    /// Whether a path through one of `at` is still to be looked for.
    #[inline]
    fn is_pending(&self, at: &Places) -> bool {
        let mut steps = at.as_slice().iter().map(|place| place.id);
        steps.any(|id| self.progress(id).settled < self.paths.paths_through(id))
    }

    fn visit(&mut self, root: &dyn Node, at: &Places, node: &dyn Node) {
        let (paths, kind) = (self.paths, node.kind());
        let mut is_empty = true;
        if matches!(kind, Kind::Array | Kind::Object) {
            node.any_likely_child(&|| paths.filter(at), &mut |key, child| {
                is_empty = false;
                if kind == Kind::Array {
                    self.visit(root, at, child);
                } else {
                    let next = paths.next(at, key, || child.kind());
                    self.find_ends(&next);
                    if self.is_pending(&next) {
                        self.visit(root, &next, child);
                    }
                }
                !self.is_pending(at)
            });
        }
        if kind == Kind::Object {
            self.meet_object(root, at, is_empty);
        } else if is_empty {
            at.reached().for_each(|id| self.meet_dead_end(id, kind));
        }
    }

    fn meet_object(&mut self, root: &dyn Node, at: &Places, is_empty: bool) {
        for id in at.reached() {
            let step = self.step_mut(id);
            (step.now.seen.object, step.in_any_document.object) = (true, true);
        }
        // A `*` has nothing to say about an empty map.
        for &place in at.as_slice().iter().filter(|_| is_empty) {
            if let Some(wildcard) = self.paths.wildcard_after(place) {
                self.meet_dead_end(wildcard, Kind::Null);
            }
        }
        self.objects += 1;
        if self.objects == OBJECTS_BEFORE_TEXT_SEARCH {
            self.settle_absent_paths(root);
        }
    }

    fn meet_dead_end(&mut self, id: Id, kind: Kind) {
        let step = self.step_mut(id);
        let is_first = !step.now.seen.scalar && !step.now.seen.nothing;
        for seen in [&mut step.now.seen, &mut step.in_any_document] {
            seen.scalar |= kind == Kind::Scalar;
            seen.nothing |= kind != Kind::Scalar;
        }
        if is_first {
            self.dead_ends.push((id, !self.is_in_rows));
        }
    }

    #[inline]
    fn find_ends(&mut self, at: &Places) {
        let paths = self.paths;
        for end in at.reached().filter(|&id| paths.is_end(id)) {
            let step = self.step_mut(end);
            if std::mem::replace(&mut step.now.seen.end, true) {
                continue;
            }
            let is_new = !std::mem::replace(&mut step.in_any_document.end, true);
            self.unfound -= usize::from(is_new);
            for id in paths.ancestry(end) {
                let progress = &mut self.step_mut(id).now;
                progress.settled += 1;
                progress.leads_to_match = true;
            }
        }
    }

    /// Stops looking for each path that an object lacked the next step of, if no key has that step.
    #[cold]
    fn settle_absent_paths(&mut self, root: &dyn Node) {
        let paths = self.paths;
        let pending = |id| paths.paths_through(id) - self.progress(id).settled;
        if paths.roots().reached().map(pending).sum::<u32>() > MAX_TEXT_SEARCHES {
            return;
        }
        for &end in paths.ends() {
            let mut steps = paths.ancestry(end).zip(paths.ancestry(end).skip(1));
            if !self.progress(end).seen.end
                && let Some((next, _)) = steps.find(|&(_, id)| self.progress(id).seen.object)
                && paths.name(next) != "*"
                && root.lacks(paths.name(next), b'"')
                && (next == end || root.lacks(paths.name(next), b'.'))
            {
                (paths.ancestry(end)).for_each(|id| self.step_mut(id).now.settled += 1);
            }
        }
    }
}
