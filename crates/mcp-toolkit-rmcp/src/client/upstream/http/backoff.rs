//! The pauses between attempts to open something that keeps closing.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::client::upstream::backoff::pause;

/// What stays open this long has worked, and the pauses start afresh.
const MIN_HEALTHY_UPTIME: Duration = Duration::from_secs(5);
/// The most that a server can ask us to wait.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);

pub(super) struct Backoff {
    failures: u32,
    attempt_began: Instant,
}

impl Backoff {
    pub fn new() -> Self {
        Self {
            failures: 1,
            attempt_began: Instant::now(),
        }
    }

    /// Even the first failure is followed by a pause, or a stream that ends at once would spin.
    pub fn reset(&mut self) {
        self.failures = 1;
    }

    /// Waits twice as long as last time, or as long as the server has asked if that is longer.
    pub async fn wait(&mut self, requested: Option<Duration>) {
        if self.attempt_began.elapsed() >= MIN_HEALTHY_UPTIME {
            self.reset();
        }
        let requested = requested.unwrap_or_default().min(MAX_RETRY_AFTER);
        self.failures = self.failures.saturating_add(1);
        let pause = pause(self.failures).max(requested);
        self.attempt_began = Instant::now() + pause;
        sleep(pause).await;
    }
}
