use std::fmt;

use crate::client::upstream::printable;

/// Why a tool that a server lists can be neither seen nor called.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hidden {
    /// The filter in the server's own entry leaves it out.
    Ceiling {
        /// The filter's decision, in words.
        reason: String,
    },
    /// The lock does not have it.
    New,
    /// It differs from what the lock has.
    Changed,
    /// Its server has roots, and no tool of that server has an argument that they apply to.
    Unguarded,
    /// Its definition is not that of a tool.
    Undecodable {
        /// What is wrong with it.
        reason: String,
    },
}

impl fmt::Display for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ceiling { reason } => f.write_str(reason),
            Self::New => f.write_str("new since the lock was made"),
            Self::Changed => f.write_str("changed since the lock was made"),
            Self::Unguarded => f.write_str(
                "its server's roots guard no argument; name those that hold paths in `path_args`",
            ),
            Self::Undecodable { reason } => write!(f, "not a valid tool: {}", printable(reason)),
        }
    }
}
