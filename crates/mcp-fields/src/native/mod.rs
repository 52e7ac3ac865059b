//! Selecting while a value serializes, so that nothing is built and skipped members cost nothing.

mod compound;
mod filter;
mod look;
mod probe;
mod raw;
mod sieve;
mod wants;

use std::ops::ControlFlow;

use serde::{Serialize, Serializer};

use self::{filter::Pruning, probe::Probe, sieve::Guide};
use crate::{
    Report, Selection, Shape,
    rules::{Kind, Node, Paths, Places, Plan, Resolution, Verdict},
};

impl Selection {
    /// A view of `value` that serializes only the selected members.
    ///
    /// It gives the same JSON as [pruning](Self::prune) `serde_json::to_value(value)`, but builds
    /// no `Value`, and does not serialize the members that it skips.
    ///
    /// ```
    /// use mcp_fields::{Selection, Shape};
    ///
    /// #[derive(serde::Serialize)]
    /// struct Issue { id: u64, title: &'static str, body: &'static str }
    ///
    /// let issues = [Issue { id: 7, title: "Crash", body: "A long story" }];
    /// let fields: Selection = "id,title".parse()?;
    /// let json = serde_json::to_string(&fields.select(&issues, Shape::Auto))?;
    /// assert_eq!(json, r#"[{"id":7,"title":"Crash"}]"#);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// To find where names apply, [`Shape::Auto`] and [`Shape::Collection`] look at a value before
    /// they write it, so its `Serialize` must give the same answer twice. Looking for rows starts
    /// to serialize each member of the root, and stops at the first sign of its type.
    pub fn select<'a, T: Serialize + ?Sized>(
        &'a self,
        value: &'a T,
        shape: Shape,
    ) -> Selected<'a, T> {
        Selected {
            selection: self,
            value,
            shape,
        }
    }
}

/// A value that serializes only its selected members. [`Selection::select`] makes one.
#[derive(Debug)]
pub struct Selected<'a, T: ?Sized> {
    selection: &'a Selection,
    value: &'a T,
    shape: Shape,
}

impl<T: Serialize + ?Sized> Selected<'_, T> {
    /// The names that match nothing in the value. This takes a look of its own.
    pub fn report(&self) -> Report {
        let document = Probe::new(self.value);
        Resolution::new(self.selection, self.shape, &document).report(&document)
    }
}

impl<T: Serialize + ?Sized> Serialize for Selected<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let document = Probe::new(self.value);
        let plan = match self.shape {
            Shape::Record => Plan::record(self.selection),
            Shape::Collection => Plan::collection(self.selection),
            Shape::Auto if names_only_members(self.selection, &document) => {
                Plan::record(self.selection)
            }
            Shape::Auto => Resolution::new(self.selection, Shape::Auto, &document).plan(),
        };
        match plan.root() {
            Verdict::Prune(cursor) => {
                Pruning::new(&Guide::new(&plan), cursor, self.value).serialize(serializer)
            }
            _ => self.value.serialize(serializer),
        }
    }
}

/// Whether every name is a member of the root itself, the usual case for one small record.
///
/// Resolving would say the same, but costs more than writing such a record does.
fn names_only_members(selection: &Selection, root: &impl Node) -> bool {
    let (paths, at) = (selection.paths(), Places::at(Paths::ROOT));
    if paths.len() > u64::BITS as usize || root.kind() != Kind::Object {
        return false;
    }
    let mut missing = selection
        .ends()
        .iter()
        .fold(0_u64, |steps, end| steps | 1 << end);
    let search = root.likely_children(&paths.filter(&at), &mut |key, _| {
        paths
            .next(&at, key, || false)
            .reached()
            .for_each(|step| missing &= !(1 << step));
        match missing {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    });
    search.is_break()
}
