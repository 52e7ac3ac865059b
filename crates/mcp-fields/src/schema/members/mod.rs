//! The members a result can have, and checking a selection against them.

mod outline;
mod unknown;
mod walk;

use serde_json::{Map, Value};

pub use unknown::UnknownFields;
pub(crate) use unknown::near_miss;

use self::{outline::Outline, walk::Walk};
use crate::{Selection, Shape};

/// The members that a result can have, for refusing a mistyped name before any work is done.
///
/// Build it once for each tool, and [check](Self::check) each call's selection.
///
/// ```
/// use mcp_fields::{Members, Shape};
/// use serde_json::json;
///
/// let schema = json!({
///     "type": "array",
///     "items": { "properties": { "id": { "type": "integer" }, "title": { "type": "string" } } },
/// });
/// let members = Members::from_schema(schema.as_object().unwrap());
/// assert!(members.check(&"id,title".parse()?, Shape::Auto).is_ok());
///
/// let error = members.check(&"id,titel".parse()?, Shape::Auto).unwrap_err();
/// assert_eq!(
///     error.to_string(),
///     "unknown field(s): titel. Selectable fields for this resource: id, title"
/// );
/// assert_eq!(error.hint().unwrap(), "Did you mean title instead of titel?");
/// # Ok::<(), mcp_fields::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Members(Source);

#[derive(Clone, Debug, Default)]
enum Source {
    #[default]
    Unknown,
    Declared(Outline),
    Schema(Outline),
}

impl Members {
    /// Members that nobody listed, so that every name passes. This is the default.
    pub fn unknown() -> Self {
        Self::default()
    }

    /// A resource's attributes and the keys of its `links` block, which share one namespace.
    ///
    /// `links` itself is not a member, and any path inside a member passes.
    ///
    /// ```
    /// use mcp_fields::{Members, Shape};
    ///
    /// let book = Members::declared(&["id", "title"], &["author"]);
    /// assert!(book.check(&"title,author.href".parse()?, Shape::Record).is_ok());
    /// assert!(book.check(&"links".parse()?, Shape::Record).is_err());
    /// # Ok::<(), mcp_fields::Error>(())
    /// ```
    pub fn declared<S: AsRef<str>>(attributes: &[S], links: &[S]) -> Self {
        let names = attributes.iter().chain(links).map(S::as_ref);
        Self(Source::Declared(Outline::declared(names)))
    }

    /// The members that an output schema describes, read before it is [relaxed](crate::relax).
    ///
    /// An object counts as known if it lists properties and does not explicitly admit others.
    /// Whatever the schema leaves open is unknown, as is what lies behind a `$ref` that dangles,
    /// loops or leaves the document. Nothing is fetched.
    pub fn from_schema(schema: &Map<String, Value>) -> Self {
        Self(Source::Schema(Outline::from_schema(schema)))
    }

    /// Refuses the names that can match in no result, when pruning it with this `shape`.
    ///
    /// Declared members are those of one record or row, so for them the shape makes no difference.
    pub fn check(&self, selection: &Selection, shape: Shape) -> Result<(), UnknownFields> {
        let (outline, shape) = match &self.0 {
            _ if selection.is_all() => return Ok(()),
            Source::Unknown => return Ok(()),
            Source::Schema(outline) if outline.wraps_text && shape == Shape::Auto => return Ok(()),
            Source::Schema(outline) => (outline, shape),
            Source::Declared(outline) => (outline, Shape::Record),
        };
        let walk = Walk::new(outline, selection, shape);
        let ends = selection.ends().iter().copied();
        let refused: Vec<_> = ends.filter(|&end| !walk.admits(end)).collect();
        if refused.is_empty() {
            Ok(())
        } else {
            Err(UnknownFields::new(
                selection.paths(),
                &refused,
                &walk.keys(),
            ))
        }
    }
}
