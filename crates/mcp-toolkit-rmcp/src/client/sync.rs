//! Small helpers for locks and tasks.

pub(crate) use crate::locked::locked;

/// Does work that waits for the file system, without holding up other calls.
pub(crate) async fn off_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    super::wire::offload(usize::MAX, work).await
}

/// Spawns work from a destructor, which may run after the runtime has gone.
pub(crate) fn in_background(work: impl Future<Output: Send> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(work);
    }
}
