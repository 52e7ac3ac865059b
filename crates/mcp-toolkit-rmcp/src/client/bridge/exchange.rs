use std::{sync::Arc, time::Duration};

use tokio::time::{Instant, timeout};

use crate::client::{
    sync::in_background,
    upstream::{Pending, Session},
    wire::Object,
};

/// The wait for a server to confirm that a task is cancelled.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(5);

/// A request that a server is working on.
pub(super) struct Exchange {
    pub pending: Pending,
    pub deadline: Instant,
    pub session: Arc<Session>,
    /// The `taskId` parameter of a task that the toolbox began, and cancels if it is dropped.
    pub task: Option<Object>,
}

impl Drop for Exchange {
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            let session = self.session.clone();
            in_background(async move {
                timeout(CANCEL_TIMEOUT, session.request("tasks/cancel", task)).await
            });
        }
    }
}
