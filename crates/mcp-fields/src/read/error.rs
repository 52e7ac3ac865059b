use super::wording::clip;

/// The longest message, which must fit in the smallest reply.
pub(super) const MAX_MESSAGE_BYTES: usize = 400;

/// Why a [`Query`](crate::Query) was refused. The message says what to send instead.
///
/// It is written for the caller, and has at most [`Query::MIN_BYTES`](crate::Query::MIN_BYTES).
///
/// ```
/// use mcp_fields::Query;
///
/// let issues = r#"[{"id":1,"user":{"login":"ada"}}]"#;
/// let error = Query::new().filter("login=ada")?.read(issues, 1000).unwrap_err();
/// assert_eq!(error.to_string(), r#"No row has "login". It is at user.login."#);
/// # Ok::<(), mcp_fields::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    message: String,
}

impl ReadError {
    pub(super) fn new(message: impl AsRef<str>) -> Self {
        Self {
            message: clip(message.as_ref(), MAX_MESSAGE_BYTES).into_owned(),
        }
    }
}

impl From<crate::Error> for ReadError {
    fn from(error: crate::Error) -> Self {
        Self::new(error.to_string())
    }
}
