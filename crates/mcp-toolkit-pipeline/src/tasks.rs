//! Carries a call's edit over to a result that arrives later, through `tasks/get`.

use std::{
    collections::{HashMap, VecDeque},
    sync::Mutex,
    time::{Duration, Instant},
};

use crate::{
    Outcome, ToolResult,
    edit::Edit,
    lock,
    observe::{Record, Recorder},
};

/// Past this many, the oldest task is forgotten and its result comes back whole.
const MAX_TASKS: usize = 10_000;
/// A task is kept for its time to live, counted from the last poll, and at least this long.
const MIN_RETENTION: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub(crate) struct Tasks(Mutex<Table>);

#[derive(Default)]
struct Table {
    by_id: HashMap<String, Task>,
    oldest_first: VecDeque<String>,
}

struct Task {
    edit: Edit,
    /// Taken when the end is first seen. The edit stays, as a result can be fetched again.
    record: Option<Box<Record>>,
    last_seen: Instant,
    life: Duration,
}

impl Tasks {
    pub fn remember(
        &self,
        id: &str,
        ttl: Option<Duration>,
        edit: Edit,
        record: Option<Box<Record>>,
    ) {
        let task = Task {
            edit,
            record,
            last_seen: Instant::now(),
            life: life(ttl),
        };
        let mut table = lock(&self.0);
        table.make_room();
        if table.by_id.insert(id.to_owned(), task).is_none() {
            table.oldest_first.push_back(id.to_owned());
        }
    }

    pub fn polled(&self, id: &str, ttl: Option<Duration>) {
        if let Some(task) = lock(&self.0).by_id.get_mut(id) {
            (task.last_seen, task.life) = (Instant::now(), life(ttl));
        }
    }

    pub fn completed(&self, id: &str, result: &mut impl ToolResult) {
        if let Some((edit, recorder)) = self.resume(id) {
            edit.finish(result, recorder);
        }
    }

    pub fn ended(&self, id: &str, outcome: Outcome) {
        if let Some((_, recorder)) = self.resume(id) {
            recorder.end(outcome);
        }
    }

    fn resume(&self, id: &str) -> Option<(Edit, Recorder)> {
        let mut table = lock(&self.0);
        let task = table.by_id.get_mut(id)?;
        task.last_seen = Instant::now();
        Some((task.edit.clone(), Recorder(task.record.take())))
    }
}

impl Table {
    fn make_room(&mut self) {
        while let Some(oldest) = self.oldest_first.front() {
            let is_alive = |task: &Task| task.last_seen.elapsed() < task.life;
            if self.by_id.len() < MAX_TASKS && self.by_id.get(oldest).is_some_and(is_alive) {
                break;
            }
            self.by_id.remove(oldest);
            self.oldest_first.pop_front();
        }
    }
}

fn life(ttl: Option<Duration>) -> Duration {
    ttl.unwrap_or(Duration::MAX).max(MIN_RETENTION)
}
