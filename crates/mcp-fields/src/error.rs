use crate::{JsonError, Selection};

/// Why a selection, a shape or a document was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The selection is neither a string nor an array of strings.
    #[error("fields must be a comma-separated string or an array of strings, but found {found}")]
    NotNames {
        /// What stood in place of a name, such as `a number`.
        found: &'static str,
    },
    /// The selection starts like a JSON array of strings, but is not valid JSON.
    #[error("fields looks like a JSON array but is not one ({reason}); write names as a,b,c")]
    MalformedArray {
        /// The syntax error and its position.
        reason: String,
    },
    /// The selection is longer than [`Selection::MAX_BYTES`].
    #[error("fields is over the limit of {} KiB; select fewer names", Selection::MAX_BYTES / 1024)]
    TooLong,
    /// The selection has more than [`Selection::MAX_NAMES`] different names.
    #[error(
        "fields is over the limit of {} names; select their parent, or use *",
        Selection::MAX_NAMES
    )]
    TooManyNames,
    /// A name has more than [`Selection::MAX_STEPS`] steps.
    #[error(
        "the field starting {start:?} is over the limit of {} steps; select a parent",
        Selection::MAX_STEPS
    )]
    TooManySteps {
        /// The first characters of the name.
        start: String,
    },
    /// The text names no [`Shape`](crate::Shape).
    #[error("unknown shape {name:?}; use auto, record or collection")]
    UnknownShape {
        /// The text as given.
        name: String,
    },
    /// The document is not valid JSON.
    #[error(transparent)]
    Json(#[from] JsonError),
}
