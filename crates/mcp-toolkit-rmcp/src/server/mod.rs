//! Wrap any rmcp server: smaller results, the caller's intent, tools per caller, guarded paths.
//!
//! Start at [`Toolkit`]. Every part is optional, and a call goes one way:
//!
//! 1. The [policy](Toolkit::policy) decides. A hidden tool answers like a missing one.
//! 2. The [injected](Toolkit::inject) arguments are taken out.
//! 3. [`fields`](Toolkit::fields) and [paths](Toolkit::guard_paths) are checked. A fault is an
//!    `isError` result, so that the model can correct itself, and the tool does not run.
//! 4. The tool runs. From here on, its result is never lost or turned into an error.
//! 5. The result is pruned, and gains the conversation id.
//! 6. The [observer](Toolkit::on_call) hears of it.
//!
//! Nothing depends on an earlier listing, so any replica can serve any call.

pub(crate) mod access;
mod call;
mod client_roots;
mod definitions;
mod edit;
mod explain;
mod fields;
mod guard;
mod list;
mod observe;
pub(crate) mod origin;
mod plan;
pub(crate) mod relay;
mod tasks;
mod toolkit;
mod wrapped;

pub use explain::Explanation;
pub use fields::Fields;
pub use guard::PathGuard;
pub use observe::{Call, Outcome};
pub use toolkit::Toolkit;
pub use wrapped::Wrapped;

type Context = rmcp::service::RequestContext<rmcp::RoleServer>;

/// No critical section in this module can leave its data half changed, so poison means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}
