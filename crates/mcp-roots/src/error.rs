use std::path::PathBuf;

use crate::Reason;

/// Why a URI or a folder cannot be a root.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text does not start with `file://`.
    #[error("{uri:?} is not a file URI; write it as file:///absolute/path")]
    NotFileUri {
        /// The text as given.
        uri: String,
    },
    /// The URI is malformed, or could be read in more than one way.
    #[error("invalid file URI {uri:?}: {problem}")]
    InvalidUri {
        /// The text as given.
        uri: String,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The URI has a `..` segment, plain or encoded.
    #[error("{uri:?} has a `..` segment; name the place directly")]
    Traversal {
        /// The text as given.
        uri: String,
    },
    /// The URI names another machine, and [shares](crate::UriOptions::shares) are not allowed.
    #[error("{uri:?} names another host; a local path has three slashes, as in file:///path")]
    RemoteHost {
        /// The text as given.
        uri: String,
    },
    /// The path has no `file://` form.
    #[error("cannot write {path:?} as a file URI: {problem}")]
    InvalidPath {
        /// The path as given.
        path: PathBuf,
        /// What is wrong with it.
        problem: &'static str,
    },
    /// The folder is missing, or cannot be reached.
    #[error("cannot use {path:?} as a root: {reason}")]
    Unusable {
        /// The folder as given.
        path: PathBuf,
        /// What stood in the way.
        reason: Reason,
    },
}
