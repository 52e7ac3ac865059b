//! What people are told on stderr: one line each, and never able to drive the terminal.

use std::{
    fmt::Display,
    io::Write,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

use anstyle::Style;

use super::{
    progress,
    style::{BAD, DOUBTFUL, PLAIN},
    text::{inert, paint},
};

/// Lines are dropped while this many bytes are waiting for a reader.
const MAX_BACKLOG: usize = 4 << 20;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

static QUEUE: OnceLock<Sender<Queued>> = OnceLock::new();
static BACKLOG: AtomicUsize = AtomicUsize::new(0);

enum Queued {
    Line(String),
    Flush(Sender<()>),
}

pub fn error(text: impl Display) {
    labelled(BAD, "error:", &text);
}

pub fn warning(text: impl Display) {
    labelled(DOUBTFUL, "warning:", &text);
}

pub fn note(text: impl Display) {
    labelled(PLAIN, "note:", &text);
}

pub fn plain(text: &str) {
    send(inert(text) + "\n");
}

/// From now on another thread writes, so that a client that never reads stderr holds up no call.
pub fn detach() {
    let (queue, queued) = mpsc::channel();
    let writer = move || {
        for item in queued {
            match item {
                Queued::Line(line) => {
                    write(&line);
                    BACKLOG.fetch_sub(line.len(), Relaxed);
                }
                Queued::Flush(done) => drop(done),
            }
        }
    };
    if thread::Builder::new().spawn(writer).is_ok() {
        let _ = QUEUE.set(queue);
    }
}

/// Gives the lines that are still waiting a last chance.
pub fn flush() {
    if let Some(queue) = QUEUE.get() {
        let (done, written) = mpsc::channel();
        let _ = queue.send(Queued::Flush(done));
        let _ = written.recv_timeout(FLUSH_TIMEOUT);
    }
}

fn labelled(style: Style, label: &str, text: &dyn Display) {
    send(format!(
        "{} {}\n",
        paint(style.bold(), label),
        inert(&text.to_string())
    ));
}

fn send(line: String) {
    match QUEUE.get() {
        None => write(&line),
        Some(_) if BACKLOG.load(Relaxed) > MAX_BACKLOG => {}
        Some(queue) => {
            BACKLOG.fetch_add(line.len(), Relaxed);
            let _ = queue.send(Queued::Line(line));
        }
    }
}

fn write(line: &str) {
    let _ = progress::aside(|| anstream::stderr().write_all(line.as_bytes()));
}
