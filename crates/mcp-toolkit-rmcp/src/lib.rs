//! Put the mcp-toolkit crates on any rmcp server, and connect many servers as one.

#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "client")]
pub mod client;
#[cfg(feature = "server")]
mod locked;
#[cfg(feature = "client")]
pub mod policy_file;
#[cfg(feature = "server")]
pub mod server;

/// The release of rmcp whose types this crate takes and gives.
pub use rmcp;
