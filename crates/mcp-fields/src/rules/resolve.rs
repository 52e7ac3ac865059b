//! Where each name applies in a document, and which names match nothing.

use std::borrow::Cow;

use super::{
    Cursor, Id, Kind, Node, Paths, Places, Plan, Reach, Verdict,
    listing::list_keys,
    plan::Envelope,
    survey::{Site, Survey},
    wrappers::{Readings, inside, wrapper_keys},
};
use crate::{Report, Selection, Shape, report::Present};

/// A selection held against one document.
#[derive(Debug)]
pub(crate) struct Resolution<'s> {
    selection: &'s Selection,
    shape: Shape,
    /// How many wrappers lie around the root that `readings` start at.
    wrappers: usize,
    root_is_object: bool,
    readings: Readings<'s>,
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

impl Outcome {
    /// The best of a name's readings at one site, and the shortest of equals.
    fn best(
        readings: &Readings<'_>,
        name: usize,
        site: Site,
        survey: &Survey,
        needs_a_step: bool,
    ) -> Self {
        let reach = |&end: &Id| match survey.reach(&readings.paths, end) {
            (_, false) if needs_a_step => (Reach::Missing, end),
            (reach, _) => (reach, end),
        };
        let best = readings
            .ends(name)
            .iter()
            .rev()
            .map(reach)
            .max_by_key(|&(reach, _)| reach);
        match best {
            Some((reach, end)) => Self {
                end: Some(end),
                site: (reach > Reach::Missing).then_some(site),
                reach,
            },
            None => Self {
                end: None,
                site: Some(Site::Root),
                reach: Reach::Found,
            },
        }
    }
}

/// Whether `document` has no wrapper, rows or empty array. [`Shape::Auto`] then prunes it as a
/// record, provided that any name is found.
pub(crate) fn is_plain_record(document: &dyn Node) -> bool {
    let mut may_hold_rows = |_: &str, member: &dyn Node| {
        let mut is_container =
            |_: &str, element: &dyn Node| matches!(element.kind(), Kind::Array | Kind::Object);
        member.kind() == Kind::Array && (member.is_empty() || member.any_child(&mut is_container))
    };
    !document.any_child(&mut may_hold_rows) && wrapper_keys(document).is_empty()
}

impl<'s> Resolution<'s> {
    /// Reads no more of `document` than it takes to find each name once.
    pub(crate) fn new(selection: &'s Selection, shape: Shape, document: &dyn Node) -> Self {
        let keys = match shape {
            Shape::Auto if !selection.is_all() => wrapper_keys(document),
            _ => Vec::new(),
        };
        inside(document, keys.len(), |root| {
            Self::at_root(selection, shape, &keys, root)
        })
        .unwrap_or_else(|| Self::at_root(selection, shape, &[], document))
    }

    /// `root` is what lies inside wrappers with these `keys`.
    fn at_root(selection: &'s Selection, shape: Shape, keys: &[String], root: &dyn Node) -> Self {
        let readings = Readings::new(selection, keys);
        let names = 0..selection.ends().len();
        let root_is_object = !selection.is_all() && root.kind() == Kind::Object;
        let uses_root = !(root_is_object && shape == Shape::Collection);
        let uses_rows = root_is_object && shape != Shape::Record;
        let survey = |site, is_wanted: &dyn Fn(usize) -> bool| {
            let wanted = names.clone().filter(|&name| is_wanted(name));
            let ends = wanted.flat_map(|name| readings.ends(name));
            Survey::new(&readings.paths, ends.copied(), site, root)
        };

        let at_root = survey(Site::Root, &|_| uses_root);
        let from_root =
            |name| uses_root.then(|| Outcome::best(&readings, name, Site::Root, &at_root, false));
        let needs_rows =
            |name| uses_rows && from_root(name).is_none_or(|root| root.reach != Reach::Found);
        let in_rows = survey(Site::Rows, &needs_rows);
        // Unless the shape says so, an empty array is no sign that a name belongs in its rows.
        let from_rows = |name| {
            needs_rows(name)
                .then(|| Outcome::best(&readings, name, Site::Rows, &in_rows, uses_root))
        };
        // The last of equals wins, which is the root.
        let better = |name| {
            from_rows(name)
                .into_iter()
                .chain(from_root(name))
                .max_by_key(|outcome| outcome.reach)
        };
        let outcomes = names.clone().filter_map(better).collect();
        Self {
            selection,
            shape,
            wrappers: keys.len(),
            root_is_object,
            readings,
            outcomes,
            at_root,
            in_rows,
        }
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
            paths.insert(start, self.readings.paths.path(end));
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
                        let last = |survey: &Survey| {
                            survey.last_object(&self.readings.paths, outcome.end?)
                        };
                        // A name that took a step at one site was not meant for the other's top level.
                        let has_stepped = [&self.at_root, &self.in_rows]
                            .map(last)
                            .iter()
                            .any(|&id| id > Some(Paths::ROOT));
                        last(survey).filter(|&id| id != Paths::ROOT || !has_stepped)
                    })
                    .collect();
                list_keys(&self.readings.paths, &steps, site, root, present);
            }
        });
    }
}
