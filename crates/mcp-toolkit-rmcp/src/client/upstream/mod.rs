//! The connection to one server: its transport, its handshake, and keeping it running.

mod connection;
mod handshake;
mod http;
mod listing;
mod process;
mod server;
mod session;
mod supervisor;

pub(crate) use connection::{Event, Owner, Pending, Question};
pub(crate) use http::mirrored_arguments;
pub(crate) use server::{Server, Timeouts};
pub(crate) use session::{Request, Session};
pub(crate) use supervisor::supervise;
