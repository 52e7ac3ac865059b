//! Where each name applies in a document, and which names match nothing.

use std::{borrow::Cow, ops::ControlFlow};

use super::{
    Cursor, Id, Kind, LINKS, Node, Paths, Places, Plan, Reach, Verdict,
    listing::list_keys,
    plan::Envelope,
    survey::{Site, Survey},
};
use crate::{Report, Selection, Shape, report::Present};

/// How many wrappers, one inside the other, [`Shape::Auto`] looks through.
const MAX_WRAPPERS: usize = 4;

/// A selection held against one document.
#[derive(Debug)]
pub(crate) struct Resolution<'s> {
    selection: &'s Selection,
    shape: Shape,
    /// How many wrappers lie around the root that `readings` start at.
    wrappers: usize,
    root_is_object: bool,
    /// Every way to read each name inside the wrappers.
    readings: Cow<'s, Paths>,
    /// One for each name.
    outcomes: Vec<Outcome>,
    at_root: Survey,
    in_rows: Survey,
}

#[derive(Clone, Copy, Debug)]
struct Outcome {
    /// The end of the best reading; none if the name is that of a wrapper.
    end: Option<Id>,
    /// None if it is nowhere.
    site: Option<Site>,
    reach: Reach,
}

impl<'s> Resolution<'s> {
    /// Reads no more of `document` than it takes to find each name once.
    pub(crate) fn new(selection: &'s Selection, shape: Shape, document: &dyn Node) -> Self {
        let keys = match shape {
            Shape::Auto if !selection.is_all() => wrapper_keys(document),
            _ => Vec::new(),
        };
        let (readings, ends) = readings(selection, &keys);
        let ends_of = |name: usize| match &ends {
            Some(ends) => &ends[name][..],
            None => &selection.ends()[name..=name],
        };
        let names = 0..selection.ends().len();

        inside(document, keys.len(), |root| {
            let root_is_object = !selection.is_all() && root.kind() == Kind::Object;
            let uses_root = !(root_is_object && shape == Shape::Collection);
            let uses_rows = root_is_object && shape != Shape::Record;
            let survey = |site, wanted: &dyn Fn(usize) -> bool| {
                let ends = names.clone().filter(|&name| wanted(name)).flat_map(ends_of);
                Survey::new(&readings, ends.copied(), site, root)
            };
            let at_root = survey(Site::Root, &|_| uses_root);
            let best = |survey: &Survey, site, name| {
                let outcome = |&end: &Id| match survey.reach(&readings, end) {
                    // That a root has an empty array says nothing for a name nobody placed there.
                    (_, false) if site == Site::Rows && uses_root => (Reach::Missing, end),
                    (reach, _) => (reach, end),
                };
                match ends_of(name)
                    .iter()
                    .rev()
                    .map(outcome)
                    .max_by_key(|&(reach, _)| reach)
                {
                    Some((reach, end)) => Outcome {
                        end: Some(end),
                        site: (reach > Reach::Missing).then_some(site),
                        reach,
                    },
                    None => Outcome {
                        end: None,
                        site: Some(Site::Root),
                        reach: Reach::Found,
                    },
                }
            };
            let from_root = |name| uses_root.then(|| best(&at_root, Site::Root, name));
            let needs_rows =
                |name| uses_rows && from_root(name).is_none_or(|root| root.reach != Reach::Found);
            let in_rows = survey(Site::Rows, &needs_rows);
            let outcomes = names.clone().filter_map(|name| {
                let from_rows = needs_rows(name).then(|| best(&in_rows, Site::Rows, name));
                // The last of equals wins.
                from_rows
                    .into_iter()
                    .chain(from_root(name))
                    .max_by_key(|outcome| outcome.reach)
            });
            let outcomes = outcomes.collect();
            (root_is_object, outcomes, at_root, in_rows)
        })
        .map(|(root_is_object, outcomes, at_root, in_rows)| Self {
            selection,
            shape,
            wrappers: keys.len(),
            root_is_object,
            readings,
            outcomes,
            at_root,
            in_rows,
        })
        .unwrap_or_else(|| Self::new(selection, Shape::Record, document))
    }

    /// How each name fared, in the selection's order.
    pub(crate) fn reaches(&self) -> impl Iterator<Item = Reach> {
        self.outcomes.iter().map(|outcome| outcome.reach)
    }

    /// Whether some name applies at the root rather than in rows.
    pub(crate) fn uses_root(&self) -> bool {
        self.outcomes
            .iter()
            .any(|outcome| outcome.site == Some(Site::Root))
    }

    pub(crate) fn plan(&self) -> Plan<'s> {
        let is_collection = self.root_is_object && !self.uses_root();
        let is_record = !self.root_is_object
            || self
                .outcomes
                .iter()
                .all(|outcome| outcome.site == Some(Site::Root));
        match self.shape {
            Shape::Record => return Plan::record(self.selection),
            Shape::Collection => return Plan::collection(self.selection),
            Shape::Auto if self.wrappers > 0 => {}
            Shape::Auto if is_record => return Plan::record(self.selection),
            Shape::Auto if is_collection => return Plan::collection(self.selection),
            Shape::Auto => {}
        }

        let mut paths = Paths::new();
        let mut rows = None;
        for outcome in &self.outcomes {
            let Some(end) = outcome.end else {
                return Plan {
                    paths: Cow::Owned(paths),
                    root: Verdict::Keep,
                };
            };
            let start = match outcome.site {
                Some(Site::Rows) if !is_collection => *rows.get_or_insert_with(|| paths.add_root()),
                _ => Paths::ROOT,
            };
            paths.insert(start, self.readings.path(end));
        }
        let inner = if is_record {
            Cursor::Paths(Places::at(Paths::ROOT))
        } else if is_collection {
            Cursor::Envelope(Envelope::Collection)
        } else {
            let keeps_empty_arrays = self.outcomes.iter().any(|outcome| outcome.site.is_none());
            Cursor::Envelope(Envelope::Mixed {
                rows,
                keeps_empty_arrays,
            })
        };
        let cursor = (0..self.wrappers).fold(inner, |inner, _| Cursor::Wrapper(Box::new(inner)));
        Plan {
            paths: Cow::Owned(paths),
            root: Verdict::Prune(cursor),
        }
    }

    /// `document` is the one resolved against, not yet pruned. It is read only if a name is unmatched.
    pub(crate) fn report(&self, document: &dyn Node) -> Report {
        let is_unmatched: Vec<_> = self.reaches().map(|reach| reach < Reach::Open).collect();
        let mut present = Present::default();
        self.list_present(document, &is_unmatched, &mut present);
        Report::new(self.selection, &is_unmatched, present)
    }

    /// Adds the names that were there at the points where the `chosen` names went astray.
    pub(crate) fn list_present(&self, document: &dyn Node, chosen: &[bool], present: &mut Present) {
        if !chosen.contains(&true) {
            return;
        }
        inside(document, self.wrappers, |root| {
            for (site, survey) in [(Site::Root, &self.at_root), (Site::Rows, &self.in_rows)] {
                let steps: Vec<_> = (self.outcomes.iter().zip(chosen))
                    .filter(|&(_, &is_chosen)| is_chosen)
                    .filter_map(|(outcome, _)| {
                        let last =
                            |survey: &Survey| survey.last_object(&self.readings, outcome.end?);
                        // A name that took a step at one site was not meant for the other's top level.
                        let has_stepped = [&self.at_root, &self.in_rows]
                            .map(last)
                            .iter()
                            .any(|&id| id > Some(Paths::ROOT));
                        last(survey).filter(|&id| id != Paths::ROOT || !has_stepped)
                    })
                    .collect();
                list_keys(&self.readings, &steps, site, root, present);
            }
        });
    }
}

/// The keys of the wrappers around the document's real root, outermost first.
fn wrapper_keys(document: &dyn Node) -> Vec<String> {
    fn descend(node: &dyn Node, keys: &mut Vec<String>) {
        if keys.len() == MAX_WRAPPERS || node.kind() != Kind::Object {
            return;
        }
        let mut members = 0;
        let has_several = node.any_child(&mut |_, _| {
            members += 1;
            members > 1
        });
        if !has_several {
            let _ = node.children(&mut |key, value| {
                if key != LINKS && matches!(value.kind(), Kind::Array | Kind::Object) {
                    // No name is longer, so the rest of a huge key would change nothing.
                    keys.push(key.chars().take(Selection::MAX_BYTES + 1).collect());
                    descend(value, keys);
                }
                ControlFlow::Break(())
            });
        }
    }
    let mut keys = Vec::new();
    descend(document, &mut keys);
    keys
}

/// Runs `look` on what lies inside that many wrappers. Only a document that changes between two
/// looks, as a hand-written `Serialize` can, gives `None`.
fn inside<T>(node: &dyn Node, wrappers: usize, look: impl FnOnce(&dyn Node) -> T) -> Option<T> {
    if wrappers == 0 {
        return Some(look(node));
    }
    let (mut look, mut result) = (Some(look), None);
    let _ = node.children(&mut |_, value| {
        result = look
            .take()
            .and_then(|look| inside(value, wrappers - 1, look));
        ControlFlow::Break(())
    });
    result
}

/// Every way to read each name inside wrappers with these `keys`, each of which it may spell out
/// or leave out. With wrappers, also where each name's readings end, the shortest first; a name
/// that ends at a wrapper has none.
fn readings<'s>(
    selection: &'s Selection,
    keys: &[String],
) -> (Cow<'s, Paths>, Option<Vec<Vec<Id>>>) {
    let written = selection.paths();
    if keys.is_empty() {
        return (Cow::Borrowed(written), None);
    }
    let mut starts = Places::at(Paths::ROOT);
    for key in keys {
        written
            .next(&starts, key, || false)
            .reached()
            .for_each(|id| starts.add(id));
    }
    let is_start = |id: &Id| starts.reached().any(|start| start == *id);
    let mut paths = Paths::new();
    let ends = selection.ends().iter().map(|end| {
        if is_start(end) {
            return Vec::new();
        }
        let reading = |start| {
            let spelt_out = if start == Paths::ROOT {
                0
            } else {
                written.path(start).len() + ".".len()
            };
            paths
                .insert(Paths::ROOT, &written.path(*end)[spelt_out..])
                .0
        };
        written
            .ancestry(*end)
            .filter(is_start)
            .map(reading)
            .collect()
    });
    let ends = ends.collect();
    (Cow::Owned(paths), Some(ends))
}
