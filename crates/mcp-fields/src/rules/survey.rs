//! How far each path gets in a document.

use std::ops::ControlFlow;

use super::{Id, Kind, Node, Paths, Places};
use crate::report::Present;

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
    fn each(self, root: &dyn Node, visit: &mut dyn FnMut(&dyn Node) -> ControlFlow<()>) {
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
        let mut survey = Self { seen };
        if survey.is_pending(Paths::ROOT) {
            site.each(root, &mut |node| {
                survey.visit(paths, &Places::at(Paths::ROOT), node)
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

    fn visit(&mut self, paths: &Paths, at: &Places, node: &dyn Node) -> ControlFlow<()> {
        let kind = node.kind();
        let mut is_empty = true;
        if matches!(kind, Kind::Array | Kind::Object) {
            let _ = node.likely_children(&paths.filter(at), &mut |key, child| {
                is_empty = false;
                match kind {
                    Kind::Array => self.visit(paths, at, child),
                    _ => self.visit_member(paths, at, key, child),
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
        self.go_on(&Places::at(Paths::ROOT))
    }

    fn visit_member(
        &mut self,
        paths: &Paths,
        at: &Places,
        key: &str,
        value: &dyn Node,
    ) -> ControlFlow<()> {
        let next = paths.next(at, key, || value.kind() == Kind::Object);
        for end in next.reached() {
            if !std::mem::replace(&mut self.seen[end as usize].found, true) {
                paths
                    .ancestry(end)
                    .for_each(|id| self.seen[id as usize].pending -= 1);
            }
        }
        match self.go_on(&next) {
            ControlFlow::Continue(()) => self.visit(paths, &next, value),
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

/// Adds to `present` the keys of every object that one of `steps` leads to.
pub(super) fn list_keys(
    paths: &Paths,
    steps: &[Id],
    site: Site,
    root: &dyn Node,
    present: &mut Present,
) {
    if steps.is_empty() {
        return;
    }
    let mut lister = Lister {
        paths,
        on_the_way: vec![false; paths.len()],
        listed: vec![false; paths.len()],
        present,
    };
    for &step in steps {
        lister.listed[step as usize] = true;
        paths
            .ancestry(step)
            .for_each(|id| lister.on_the_way[id as usize] = true);
    }
    site.each(root, &mut |node| {
        lister.visit(&Places::at(Paths::ROOT), node)
    });
}

struct Lister<'a> {
    paths: &'a Paths,
    on_the_way: Vec<bool>,
    listed: Vec<bool>,
    present: &'a mut Present,
}

impl Lister<'_> {
    fn visit(&mut self, at: &Places, node: &dyn Node) -> ControlFlow<()> {
        match node.kind() {
            Kind::Array => node.children(&mut |_, element| self.visit(at, element)),
            Kind::Object => node.children(&mut |key, value| {
                for place in at
                    .as_slice()
                    .iter()
                    .filter(|place| self.listed[place.id as usize])
                {
                    let parent = (place.id != Paths::ROOT).then(|| self.paths.path(place.id));
                    self.present.add(parent, key);
                }
                let next = self.paths.next(at, key, || value.kind() == Kind::Object);
                if next
                    .as_slice()
                    .iter()
                    .any(|place| self.on_the_way[place.id as usize])
                {
                    self.visit(&next, value)?;
                }
                ControlFlow::Continue(())
            }),
            Kind::Null | Kind::Scalar => ControlFlow::Continue(()),
        }
    }
}
