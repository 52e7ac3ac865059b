//! Describe, load, spawn and fingerprint MCP servers.
//!
//! ```
//! use mcp_registry::{Entry, Environment, Registry, StdioServer};
//!
//! let notes = StdioServer::new(["notes-mcp", "--stdio"])?.with_env("NOTES_TOKEN", "hunter2")?;
//! let registry = Registry::from_entries([
//!     Entry::new("notes", notes)?.with_private(true),
//!     Entry::http("wiki", "https://wiki.example/mcp?key=hunter2")?,
//! ])?;
//! assert!(registry.is_private());
//! assert!(!format!("{registry:?}").contains("hunter2"));
//!
//! let command = registry.get("notes").unwrap().command_with_secrets(&Environment::current())?;
//! assert_eq!(command.get_program(), "notes-mcp");
//! # Ok::<(), mcp_registry::Error>(())
//! ```
//!
//! `Debug`, `Display` and errors show names, the program and a URL's origin. Arguments, values and
//! whole URLs come only from calls with `reveal` or `secrets` in their name.
//!
//! With the features `json`, `toml` and `yaml`, `Loader` reads the config files of 13 MCP clients and
//! finds them in their usual places. [`Fingerprint`] and [`Lock`] notice when a server's tools change.
//! With the feature `edit`, the module of that name puts `mcp-toolkit serve` into a config.

#![cfg_attr(docsrs, feature(doc_cfg))]

mod canonical;
mod digest;
#[cfg(feature = "edit")]
pub mod edit;
mod entry;
mod environment;
mod error;
pub mod file;
mod filter;
mod fingerprint;
#[cfg(feature = "load")]
#[cfg_attr(
    docsrs,
    doc(cfg(any(feature = "json", feature = "toml", feature = "yaml")))
)]
mod load;
mod lock;
mod oauth;
mod registry;
mod remote;
mod secret;
mod spawn;
mod stdio;
mod stored;
mod summary;

pub use digest::{Digest, ToolDigest};
pub use entry::{Entry, Transport};
pub use environment::{Environment, Platform};
pub use error::Error;
pub use filter::{NameSyntax, ToolFilter};
pub use fingerprint::Fingerprint;
#[cfg(feature = "load")]
#[cfg_attr(
    docsrs,
    doc(cfg(any(feature = "json", feature = "toml", feature = "yaml")))
)]
pub use load::{
    Client, Config, Discovered, LoadError, Loader, Note, Place, Problem, ProblemKind, Warning,
    WarningKind,
};
pub use lock::{Changes, Lock, ToolStatus};
pub use oauth::OAuth;
pub use registry::Registry;
pub use remote::RemoteServer;
pub use secret::Secret;
pub use stdio::StdioServer;
pub use summary::Summary;

#[cfg(all(doctest, feature = "load"))]
#[doc = include_str!("../README.md")]
struct Readme;
