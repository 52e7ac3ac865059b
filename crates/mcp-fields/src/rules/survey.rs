//! How far each path gets in a document.

use std::ops::ControlFlow;

use super::{Id, Kind, Node, Paths, Places};

/// After this many objects, a path that is still not found is likely to be misspelt.
const PATIENCE: usize = 32;
/// The most paths to ask [`Node::lacks`] about. Each may cost a pass over the text.
const MAX_DOUBTED: u32 = 4;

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

/// Which part of a document paths start in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    Root,
    /// The rows of the root's arrays.
    Rows,
}

impl Site {
    pub(super) fn each(self, root: &dyn Node, visit: &mut dyn FnMut(&dyn Node) -> ControlFlow<()>) {
        let _ = match self {
            Self::Root => visit(root),
            Self::Rows => root.children(&mut |_, member| match member.kind() {
                Kind::Array => visit(member),
                _ => ControlFlow::Continue(()),
            }),
        };
    }
}

/// What one step of a path led to, anywhere in the document.
#[derive(Clone, Copy, Debug, Default)]
struct Seen {
    /// The paths through or to this step that are not found yet.
    pending: u32,
    found: bool,
    object: bool,
    scalar: bool,
    nothing: bool,
}

#[derive(Debug)]
pub(super) struct Survey {
    seen: Vec<Seen>,
    objects: usize,
}

impl Survey {
    /// Looks for the paths that end at `ends`, and stops as soon as all are found.
    pub(super) fn new(
        paths: &Paths,
        ends: impl Iterator<Item = Id>,
        site: Site,
        root: &dyn Node,
    ) -> Self {
        let mut seen = vec![
            Seen {
                found: true,
                ..Seen::default()
            };
            paths.len()
        ];
        for end in ends {
            if std::mem::take(&mut seen[end as usize].found) {
                paths
                    .ancestry(end)
                    .for_each(|id| seen[id as usize].pending += 1);
            }
        }
        let mut survey = Self { seen, objects: 0 };
        if survey.is_pending(Paths::ROOT) {
            site.each(root, &mut |node| {
                survey.visit(paths, root, &Places::at(Paths::ROOT), node)
            });
        }
        survey
    }

    /// How the path that ends at `end` fared, and whether it got past its first step.
    pub(super) fn reach(&self, paths: &Paths, end: Id) -> (Reach, bool) {
        if self.seen[end as usize].found {
            return (Reach::Found, true);
        }
        for (next, id) in paths.ancestry(end).zip(paths.ancestry(end).skip(1)) {
            let reach = match self.seen[id as usize] {
                // `*` misses only in an empty map.
                Seen { object: true, .. } if paths.name(next) == "*" => Reach::Open,
                Seen { object: true, .. } => Reach::Missing,
                Seen { scalar: true, .. } => Reach::Blocked,
                Seen { nothing: true, .. } => Reach::Open,
                _ => continue,
            };
            return (reach, id != Paths::ROOT);
        }
        (Reach::Missing, false)
    }

    /// The furthest step on the way to `end` that led to an object.
    pub(super) fn last_object(&self, paths: &Paths, end: Id) -> Option<Id> {
        paths
            .ancestry(end)
            .skip(1)
            .find(|&id| self.seen[id as usize].object)
    }

    fn is_pending(&self, id: Id) -> bool {
        self.seen[id as usize].pending > 0
    }

    fn visit(
        &mut self,
        paths: &Paths,
        root: &dyn Node,
        at: &Places,
        node: &dyn Node,
    ) -> ControlFlow<()> {
        let kind = node.kind();
        let mut is_empty = true;
        if matches!(kind, Kind::Array | Kind::Object) {
            let _ = node.likely_children(&paths.filter(at), &mut |key, child| {
                is_empty = false;
                match kind {
                    Kind::Array => self.visit(paths, root, at, child),
                    _ => self.visit_member(paths, root, at, key, child),
                }?;
                self.go_on(at)
            });
        }
        for id in at.reached() {
            let seen = &mut self.seen[id as usize];
            seen.object |= kind == Kind::Object;
            seen.scalar |= kind == Kind::Scalar;
            seen.nothing |= is_empty;
        }
        if kind == Kind::Object {
            self.objects += 1;
            if self.objects == PATIENCE && self.seen[Paths::ROOT as usize].pending <= MAX_DOUBTED {
                self.give_up_on_absent(paths, root);
            }
        }
        self.go_on(&Places::at(Paths::ROOT))
    }

    /// Stops looking for each path that an object lacked the next step of, if no key has that step.
    #[cold]
    fn give_up_on_absent(&mut self, paths: &Paths, root: &dyn Node) {
        for end in 0..paths.len() as Id {
            if !self.seen[end as usize].found
                && let Some(last) = self.last_object(paths, end)
                && let Some(next) = paths
                    .ancestry(end)
                    .find(|&id| paths.parent(id) == Some(last))
                && paths.name(next) != "*"
                && root.lacks(paths.name(next), b'"')
                && (next == end || root.lacks(paths.name(next), b'.'))
            {
                self.settle(paths, end);
            }
        }
    }

    fn settle(&mut self, paths: &Paths, end: Id) {
        paths
            .ancestry(end)
            .for_each(|id| self.seen[id as usize].pending -= 1);
    }

    fn visit_member(
        &mut self,
        paths: &Paths,
        root: &dyn Node,
        at: &Places,
        key: &str,
        value: &dyn Node,
    ) -> ControlFlow<()> {
        let next = paths.next(at, key, || value.kind() == Kind::Object);
        for end in next.reached() {
            if !std::mem::replace(&mut self.seen[end as usize].found, true) {
                self.settle(paths, end);
            }
        }
        match self.go_on(&next) {
            ControlFlow::Continue(()) => self.visit(paths, root, &next, value),
            ControlFlow::Break(()) => ControlFlow::Continue(()),
        }
    }

    fn go_on(&self, at: &Places) -> ControlFlow<()> {
        match at.as_slice().iter().any(|place| self.is_pending(place.id)) {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}
