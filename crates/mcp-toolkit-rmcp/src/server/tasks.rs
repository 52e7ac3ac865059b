//! Carries a call's edit over to a result that arrives later, through `tasks/get`.

use std::{
    collections::{HashMap, VecDeque},
    sync::Mutex,
    time::{Duration, Instant},
};

use rmcp::model::{DetailedTask, Task, TaskPayload};

use super::{
    Outcome,
    edit::Edit,
    lock,
    observe::{Observer, Record, Watch},
};

/// Past this many, the oldest task is forgotten and its result comes back whole.
const MAX_TASKS: usize = 10_000;
/// A task is kept for its time to live, counted from the last poll, and at least this long.
const MIN_LIFE: Duration = Duration::from_secs(60 * 60);

#[derive(Default)]
pub(super) struct Tasks(Mutex<Table>);

#[derive(Default)]
struct Table {
    by_id: HashMap<String, Pending>,
    oldest_first: VecDeque<String>,
}

struct Pending {
    edit: Edit,
    /// Taken when the end is first seen. The edit stays, as a result can be fetched again.
    record: Option<Record>,
    last_seen: Instant,
    life: Duration,
}

impl Tasks {
    pub fn remember(&self, task: &Task, edit: Edit, record: Option<Record>) {
        let pending = Pending {
            edit,
            record,
            last_seen: Instant::now(),
            life: life(task),
        };
        let mut table = lock(&self.0);
        table.make_room();
        if table.by_id.insert(task.task_id.clone(), pending).is_none() {
            table.oldest_first.push_back(task.task_id.clone());
        }
    }

    pub fn finish(
        &self,
        DetailedTask { task, payload, .. }: &mut DetailedTask,
        observers: &[Observer],
    ) {
        let (edit, record) = {
            let mut table = lock(&self.0);
            let Some(pending) = table.by_id.get_mut(&task.task_id) else {
                return;
            };
            (pending.last_seen, pending.life) = (Instant::now(), life(task));
            if !task.status.is_terminal() {
                return;
            }
            (pending.edit.clone(), pending.record.take())
        };
        let mut watch = Watch::resume(observers, record);
        match payload {
            TaskPayload::Completed { result } => watch.finish(result, &edit, None),
            TaskPayload::Cancelled => watch.ends(Outcome::Cancelled),
            _ => watch.ends(Outcome::Failed),
        }
    }
}

impl Table {
    fn make_room(&mut self) {
        while let Some(oldest) = self.oldest_first.front() {
            let is_alive = |pending: &Pending| pending.last_seen.elapsed() < pending.life;
            if self.by_id.len() < MAX_TASKS && self.by_id.get(oldest).is_some_and(is_alive) {
                break;
            }
            self.by_id.remove(oldest);
            self.oldest_first.pop_front();
        }
    }
}

fn life(task: &Task) -> Duration {
    task.ttl_ms
        .map_or(Duration::MAX, Duration::from_millis)
        .max(MIN_LIFE)
}
