//! Loosening an output schema until pruning cannot break it.
//!
//! `rules` says, keyword by keyword, what pruning can do to a verdict, `facts` spreads that
//! through the schema, and `rewrite` copies the schema without the keywords that would not hold.

mod facts;
mod rewrite;
mod rules;
mod wrapped;

use super::document::{Document, Object};

/// Returns an output schema that a result still satisfies after any pruning.
///
/// Clients validate `structuredContent` against the schema a tool advertises, and reject a result
/// that lacks a `required` member. Advertise this schema on every tool that takes a selection.
/// Keywords that pruning cannot break stay as they are, and so do descriptions and key order.
///
/// ```
/// use serde_json::{Value, json};
///
/// let schema = json!({
///     "type": "object",
///     "properties": { "id": { "type": "integer" }, "title": { "type": "string" } },
///     "required": ["id", "title"],
/// });
/// let relaxed = mcp_fields::relax(schema.as_object().unwrap());
/// assert_eq!(
///     Value::Object(relaxed),
///     json!({
///         "type": "object",
///         "properties": { "id": { "type": "integer" }, "title": { "type": "string" } },
///     })
/// );
/// ```
///
/// Read [`Members`](crate::Members) from the original schema, which says more.
#[must_use]
pub fn relax(schema: &serde_json::Map<String, serde_json::Value>) -> Object {
    rewrite::relaxed(&Document::new(schema))
}
