use std::{io, time::Duration};

use rmcp::ErrorData;

use super::text::printable;

/// Why a toolbox could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No tool is exposed under this name.
    #[error("tool {name:?} not found")]
    ToolNotFound {
        /// The name that was asked for.
        name: String,
    },
    /// A server failed.
    #[error("server {server:?} {failure}")]
    Server {
        /// The server's id.
        server: String,
        /// What went wrong.
        failure: Failure,
    },
    /// A policy does not fit the servers.
    #[error(transparent)]
    Policy(#[from] mcp_toolconfig::Error),
    /// The limit on exposed names leaves no room to tell them apart.
    #[error("a name limit of {limit} is too low; use at least {least}")]
    NameLimit {
        /// The limit that was set.
        limit: usize,
        /// The lowest limit that works.
        least: usize,
    },
    /// A signal arrived, or the client left, during start-up. Every server has been stopped.
    #[error("interrupted during start-up")]
    Interrupted,
    /// Signals could not be listened for.
    #[error("cannot listen for signals: {0}")]
    Signals(#[source] io::Error),
    /// The client did not open the conversation as the protocol requires.
    #[error("cannot serve the client: {}", printable(.reason))]
    Client {
        /// What the client did.
        reason: String,
    },
}

/// What went wrong with a server. It displays as the rest of a sentence that begins with the
/// server's name, and shows none of the entry's arguments, variables, headers or URL path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// The program could not be run, or the entry cannot be used.
    #[error("could not be started: {reason}")]
    Launch {
        /// The cause.
        reason: String,
    },
    /// The entry names the HTTP+SSE transport of protocol 2024-11-05.
    #[error(
        "uses the legacy SSE transport, which is not supported; give it the server's Streamable HTTP URL"
    )]
    LegacySse,
    /// The process ended.
    #[error("ended ({status}){}{stderr}", if .stderr.is_empty() { "" } else { "; its last words on stderr: " })]
    Exited {
        /// Its exit status or signal.
        status: String,
        /// The last lines it wrote to stderr, escaped.
        stderr: String,
    },
    /// An HTTP request got no answer, or an answer without a message.
    #[error("at {origin} {reason}")]
    Http {
        /// The scheme, host and port.
        origin: String,
        /// The HTTP status, if there was an answer.
        status: Option<u16>,
        /// The cause.
        reason: String,
    },
    /// The server did not connect and list its tools in time.
    #[error("did not finish starting within {after:?}")]
    StartTimeout {
        /// The time-out.
        after: Duration,
    },
    /// A request timed out and was cancelled.
    #[error("did not answer within {after:?}")]
    Timeout {
        /// The time-out.
        after: Duration,
    },
    /// The server answered with a JSON-RPC error.
    #[error("answered with error {}: {}", .0.code.0, printable(&.0.message))]
    Refused(Box<ErrorData>),
    /// The server's reply is not valid, or is over a limit.
    #[error("sent a reply that cannot be used: {}", printable(.reason))]
    BadReply {
        /// What is wrong with it.
        reason: String,
    },
    /// The server needs input that the caller did not give.
    #[error("asked for input that the caller could not give: {}", printable(.reason))]
    NoInput {
        /// Why not.
        reason: String,
    },
    /// The tool's definition changed after the call was checked against it. The call was not sent.
    #[error("changed this tool just now; list the tools and call again")]
    ToolChanged,
    /// The server keeps failing, and is not tried again just yet.
    #[error("{last} (next attempt in {:.1} s at the earliest)", .wait.as_secs_f32())]
    BackingOff {
        /// Its last failure.
        last: Box<Failure>,
        /// How much of the pause is left.
        wait: Duration,
    },
    /// The caller cancelled the request, or the toolbox was shut down.
    #[error("was stopped before it answered")]
    Stopped,
}

impl Failure {
    pub(crate) fn bad_reply(reason: impl ToString) -> Self {
        Self::BadReply {
            reason: reason.to_string(),
        }
    }

    pub(crate) fn launch(reason: impl ToString) -> Self {
        Self::Launch {
            reason: reason.to_string(),
        }
    }

    pub(crate) fn of(self, server: &str) -> Error {
        Error::Server {
            server: server.to_owned(),
            failure: self,
        }
    }
}

impl From<Error> for ErrorData {
    /// A server's own error passes unchanged.
    fn from(error: Error) -> Self {
        match error {
            Error::Server {
                failure: Failure::Refused(error),
                ..
            } => *error,
            Error::ToolNotFound { .. } => Self::invalid_params("tool not found", None),
            error => Self::internal_error(error.to_string(), None),
        }
    }
}
