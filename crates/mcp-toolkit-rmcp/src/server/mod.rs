//! Wrap any rmcp server: smaller results, the caller's intent, tools per caller, guarded paths.
//!
//! Start at [`Toolkit`]. The rules and their order are those of [`mcp_toolkit_pipeline`], which this
//! module drives for a `ServerHandler`.

mod call;
pub(crate) mod client_roots;
pub(crate) mod convert;
mod definitions;
mod fields;
mod list;
pub(crate) mod origins;
mod toolkit;
mod wrapped;

pub use fields::Fields;
pub use mcp_toolkit_pipeline::{Call, Error, Explanation, Outcome, PathGuard, Store, ToolSettings};
pub use toolkit::Toolkit;
pub use wrapped::Wrapped;

type Context = rmcp::service::RequestContext<rmcp::RoleServer>;
