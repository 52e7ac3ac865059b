//! The keys that were there, for a report.

use std::ops::ControlFlow;

use super::{Id, Kind, Node, Paths, Places, survey::Site};
use crate::report::Present;

/// How many objects are listed for each step. More would mostly repeat the same keys.
const SAMPLE: u32 = 100;

/// Adds to `present` the keys of the objects that one of `steps` leads to.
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
        wanted: vec![Wanted::default(); paths.len()],
        present,
    };
    for &step in steps {
        if std::mem::replace(&mut lister.wanted[step as usize].here, SAMPLE) == 0 {
            paths
                .ancestry(step)
                .for_each(|id| lister.wanted[id as usize].here_or_below += SAMPLE);
        }
    }
    site.each(root, &mut |node| {
        lister.visit(&Places::at(Paths::ROOT), node)
    });
}

/// How many more objects to list.
#[derive(Clone, Copy, Default)]
struct Wanted {
    here: u32,
    here_or_below: u32,
}

struct Lister<'a> {
    paths: &'a Paths,
    wanted: Vec<Wanted>,
    present: &'a mut Present,
}

impl Lister<'_> {
    fn visit(&mut self, at: &Places, node: &dyn Node) -> ControlFlow<()> {
        if !self.wants_more(at) {
            return ControlFlow::Break(());
        }
        match node.kind() {
            Kind::Array => node.children(&mut |_, element| self.visit(at, element)),
            Kind::Object => self.visit_object(at, node),
            Kind::Null | Kind::Scalar => ControlFlow::Continue(()),
        }
    }

    fn visit_object(&mut self, at: &Places, object: &dyn Node) -> ControlFlow<()> {
        let paths = self.paths;
        let mut parents = Vec::new();
        for place in at.as_slice() {
            if self.wanted[place.id as usize].here > 0 {
                parents.push((place.id != Paths::ROOT).then(|| paths.path(place.id)));
            }
        }
        let _ = object.children(&mut |key, value| {
            parents
                .iter()
                .for_each(|&parent| self.present.add(parent, key));
            let next = paths.next(at, key, || value.kind() == Kind::Object);
            let _ = self.visit(&next, value);
            ControlFlow::Continue(())
        });
        for id in at.reached() {
            if self.wanted[id as usize].here > 0 {
                self.wanted[id as usize].here -= 1;
                paths
                    .ancestry(id)
                    .for_each(|id| self.wanted[id as usize].here_or_below -= 1);
            }
        }
        ControlFlow::Continue(())
    }

    fn wants_more(&self, at: &Places) -> bool {
        at.as_slice()
            .iter()
            .any(|place| self.wanted[place.id as usize].here_or_below > 0)
    }
}
