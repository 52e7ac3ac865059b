//! What a selection means, whatever holds the document.
//!
//! - [`Paths`] is the compiled names. From some [`Places`] in them, a key leads to the next.
//! - [`Node`] is a read-only view of a document, which each representation provides.
//! - [`Resolution`] looks at a document and decides where each name applies.
//! - Its [`Plan`] then gives a [`Verdict`] on each member, which each representation carries out.

mod ends;
mod filter;
mod listing;
mod node;
mod paths;
mod places;
mod plan;
mod resolve;
mod survey;
mod wrappers;

pub(crate) use filter::KeyFilter;
pub(crate) use node::{Kind, Node, Visit};
pub(crate) use paths::{Glance, Id, Paths};
pub(crate) use places::Places;
pub(crate) use plan::{Cursor, Plan, Verdict};
pub(crate) use resolve::{Resolution, is_plain_record};
pub(crate) use survey::Reach;

/// The member whose keys count as its parent's own.
pub(crate) const LINKS: &str = "links";
