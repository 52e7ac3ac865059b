//! What becomes of each member, once it is settled where the names apply.

use std::borrow::Cow;

use super::{Id, Kind, Node, Paths, Places};
use crate::Selection;

/// A selection, resolved against a document. It owns no part of that document, so it can be
/// applied to another copy; for one that lacks a wrapper, start from the verdict on that member.
#[derive(Clone, Debug)]
pub(crate) struct Plan<'s> {
    pub(super) paths: Cow<'s, Paths>,
    pub(super) root: Verdict,
}

#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Drop,
    Keep,
    /// Keep a null or scalar, prune each element of an array with the same cursor, and ask
    /// [`Plan::member`] about each member of an object.
    Prune(Cursor),
}

#[derive(Clone, Debug)]
pub(crate) enum Cursor {
    /// In a record, or further along its paths.
    Paths(Places),
    /// In a root that holds rows.
    Envelope(Envelope),
    /// In a root with a single member, whatever its key.
    Wrapper(Box<Cursor>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Envelope {
    /// Every array holds rows, and the other members are kept.
    Collection,
    /// Paths start both at the root and, from `rows`, in the arrays where they are found.
    Mixed {
        rows: Option<Id>,
        keeps_empty_arrays: bool,
    },
}

impl<'s> Plan<'s> {
    /// Every name applies at the root. This needs no look at the document.
    pub(crate) fn record(selection: &'s Selection) -> Self {
        Self::starting(selection, Cursor::Paths(Places::at(Paths::ROOT)))
    }

    /// Every name applies in the rows of a root object, or of a root array.
    pub(crate) fn collection(selection: &'s Selection) -> Self {
        Self::starting(selection, Cursor::Envelope(Envelope::Collection))
    }

    fn starting(selection: &'s Selection, cursor: Cursor) -> Self {
        let root = if selection.is_all() {
            Verdict::Keep
        } else {
            Verdict::Prune(cursor)
        };
        Self {
            paths: Cow::Borrowed(selection.paths()),
            root,
        }
    }

    /// The verdict on the whole document, which is never [`Verdict::Drop`].
    pub(crate) fn root(&self) -> &Verdict {
        &self.root
    }

    /// Whether this is [`Self::record`].
    pub(crate) fn is_record(&self) -> bool {
        matches!(
            (&self.paths, &self.root),
            (Cow::Borrowed(_), Verdict::Prune(Cursor::Paths(_)))
        )
    }

    pub(crate) fn paths(&self) -> &Paths {
        &self.paths
    }

    /// The cursor for the elements of an array. It differs from `cursor` only for a root array.
    pub(crate) fn elements<'c>(&self, cursor: &'c Cursor) -> Cow<'c, Cursor> {
        match cursor {
            Cursor::Paths(_) => Cow::Borrowed(cursor),
            Cursor::Envelope(_) => Cow::Owned(Cursor::Paths(Places::at(Paths::ROOT))),
            Cursor::Wrapper(inner) => self.elements(inner),
        }
    }

    /// The verdict on one member of an object. In a record, `value` is looked at only for `links`.
    pub(crate) fn member(&self, cursor: &Cursor, key: &str, value: &dyn Node) -> Verdict {
        match cursor {
            Cursor::Paths(at) => self.record_member(at, key, value),
            Cursor::Wrapper(inner) => Verdict::Prune(Cursor::clone(inner)),
            Cursor::Envelope(Envelope::Collection) => match value.kind() {
                Kind::Array => Verdict::Prune(Cursor::Paths(Places::at(Paths::ROOT))),
                _ => Verdict::Keep,
            },
            &Cursor::Envelope(Envelope::Mixed {
                rows,
                keeps_empty_arrays,
            }) => {
                match (
                    self.record_member(&Places::at(Paths::ROOT), key, value),
                    rows,
                ) {
                    (Verdict::Prune(Cursor::Paths(mut at)), Some(rows))
                        if value.kind() == Kind::Array =>
                    {
                        at.add(rows);
                        Verdict::Prune(Cursor::Paths(at))
                    }
                    (Verdict::Drop, _) if value.kind() == Kind::Array => match rows.map(Places::at)
                    {
                        Some(at) if self.finds_anything(&at, value, false) => {
                            Verdict::Prune(Cursor::Paths(at))
                        }
                        _ if keeps_empty_arrays && value.is_empty() => Verdict::Keep,
                        _ => Verdict::Drop,
                    },
                    (verdict, _) => verdict,
                }
            }
        }
    }

    fn record_member(&self, at: &Places, key: &str, value: &dyn Node) -> Verdict {
        let next = self.paths.next(at, key, || value.kind() == Kind::Object);
        let mut is_kept =
            |key: &str, _: &dyn Node| !self.paths.next(&next, key, || false).is_empty();
        if self.paths.ends_at(&next) {
            Verdict::Keep
        } else if next.is_empty() || next.in_links() && !value.any_child(&mut is_kept) {
            Verdict::Drop
        } else {
            Verdict::Prune(Cursor::Paths(next))
        }
    }

    /// Whether a path ends in `node`, or takes a step and then runs out of document.
    fn finds_anything(&self, at: &Places, node: &dyn Node, has_stepped: bool) -> bool {
        match node.kind() {
            Kind::Null | Kind::Scalar => has_stepped,
            Kind::Array => {
                has_stepped && node.is_empty()
                    || node
                        .any_child(&mut |_, element| self.finds_anything(at, element, has_stepped))
            }
            Kind::Object => node.any_child(&mut |key, value| {
                let next = self.paths.next(at, key, || value.kind() == Kind::Object);
                self.paths.ends_at(&next)
                    || !next.is_empty() && self.finds_anything(&next, value, true)
            }),
        }
    }
}
