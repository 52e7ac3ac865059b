//! Add parameters to an MCP tool's schemas and take them back out of its calls.
//!
//! A server can ask every caller why it is calling, which conversation the call belongs to, or
//! anything else, without its tools knowing.
//!
//! ```
//! use mcp_schema_mutation::{Injection, JsonObject};
//! use serde_json::json;
//!
//! let injection = Injection::all();
//! let schema: JsonObject =
//!     serde_json::from_str(r#"{ "type": "object", "properties": { "city": {} } }"#)?;
//!
//! // tools/list: advertise the new schema.
//! let listed = injection.inject(&schema);
//! assert_eq!(listed.schema["required"], json!(["context", "llm_model"]));
//!
//! // tools/call: the original schema is enough to tell which arguments are ours.
//! let mut arguments = serde_json::from_str(r#"{ "city": "Oslo", "context": "Plan a trip" }"#)?;
//! let taken = injection.ownership(&schema).take(&mut arguments);
//! assert_eq!(taken.intent(), Some("Plan a trip"));
//! assert_eq!(json!(arguments), json!({ "city": "Oslo" }));
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! # The law
//!
//! A call is valid under the new schema exactly when it is valid under the old one once our
//! arguments are removed, and ours are well-typed and present where required. Where that cannot be
//! proved, or the tool has a use of its own for a name, the parameter is left out and a [`Skip`]
//! says why.
//!
//! Nothing here validates a call, and what a model says about itself is not authentication.
//!
//! # Public dependencies
//!
//! `serde` and `serde_json`.

mod analysis;
mod conversation;
mod error;
mod injection;
mod outcome;
mod output;
mod ownership;
mod parameter;
mod preset;
mod rewrite;

pub use conversation::ConversationId;
pub use error::Error;
pub use injection::Injection;
pub use outcome::{Injected, Outcome, Skip};
pub use output::INSTRUCTIONS_KEY;
pub use ownership::{Ownership, Taken};
pub use parameter::Parameter;
pub use preset::Preset;

/// A schema or the arguments of a call. The same type as rmcp's `JsonObject`.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
