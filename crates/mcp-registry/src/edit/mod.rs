//! Put `mcp-toolkit serve` in front of the servers in a client's config, and take it out again.
//!
//! ```
//! use mcp_registry::Environment;
//! use mcp_registry::edit::Wrapper;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("mcp.json");
//! let original = r#"{ "mcpServers": { "git": { "command": "uvx", "args": ["mcp-server-git"] } } }"#;
//! std::fs::write(&path, original)?;
//!
//! let wrapper = Wrapper::new("/bin/mcp-toolkit", Environment::empty()).flags(["--read-only"]);
//! wrapper.wrap(&path)?.save()?;
//! assert!(std::fs::read_to_string(&path)?.contains(
//!     r#""command": "/bin/mcp-toolkit", "args": ["serve", "--read-only", "--", "uvx", "mcp-server-git"]"#,
//! ));
//!
//! wrapper.unwrap(&path)?.save()?;
//! assert_eq!(std::fs::read_to_string(&path)?, original);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Only the words of a command change, at the places that the JSON or TOML parser reports.
//! Comments, layout, encoding and variables stay as they are. A document editor would not give the
//! same bytes back: `toml_edit`, for one, drops carriage returns and reorders dotted keys.

mod backup;
mod command;
mod flags;
mod launch;
mod outcome;
mod save;
mod splice;
mod wrapper;

pub use outcome::{Action, Change, EditError, Reason};
pub use save::Edit;
pub use wrapper::Wrapper;
