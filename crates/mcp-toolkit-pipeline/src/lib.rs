#![doc = include_str!("../README.md")]

mod arguments;
mod before;
mod budget;
mod caller;
mod edit;
mod error;
mod explain;
mod fields;
mod guard;
mod list;
mod observe;
mod own_tools;
mod pipeline;
mod plan;
mod result;
mod running;
mod search;
mod settings;
mod step;
mod tasks;
mod tool;

pub use arguments::Arguments;
pub use budget::{BYTES_PER_TOKEN, HeldResult, MemoryStore, Store};
pub use caller::Caller;
pub use error::Error;
pub use explain::Explanation;
pub use guard::PathGuard;
pub use observe::{Call, Outcome};
pub use pipeline::Pipeline;
pub use result::{Answer, Part, ToolResult, json_size};
pub use running::Running;
pub use settings::ToolSettings;
pub use step::{Prepared, Step};
pub use tool::{Origin, Tool};

/// A JSON object, such as a schema or a call's arguments.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// No critical section in this crate can leave its data half changed, so poison means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
