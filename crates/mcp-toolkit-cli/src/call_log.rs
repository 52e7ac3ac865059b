//! `serve --log`: a line of JSON for each call.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write},
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::SystemTime,
};

use mcp_toolkit_rmcp::server::Call;
use same_file::Handle;
use serde_json::json;

use crate::output::{messages, text::inert_json};

pub struct CallLog {
    path: PathBuf,
    is_broken: AtomicBool,
    stdout: Option<Handle>,
}

impl CallLog {
    /// Creates the file, so that a fault shows at start-up.
    pub fn new(path: PathBuf) -> Self {
        let log = Self {
            path,
            is_broken: AtomicBool::new(false),
            stdout: Handle::stdout().ok(),
        };
        log.report(log.open().map(drop));
        log
    }

    pub fn append(&self, call: &Call) {
        let line = json!({
            "time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "tool": call.tool,
            "intent": call.intent,
            "conversation_id": call.conversation_id.map(|id| id.to_string()),
            "model": call.model,
            "duration_ms": call.duration.as_micros() as f64 / 1000.0,
            "is_error": call.outcome.is_error(),
            "bytes_before": call.bytes_before,
            "bytes_after": call.bytes_after,
        });
        // One write to a file opened for appending, so that gateways can share a log.
        let line = inert_json(&format!("{line}\n"));
        self.report(
            self.open()
                .and_then(|mut file| file.write_all(line.as_bytes())),
        );
    }

    /// Opening anew for each line follows a log that is rotated, deleted or mended.
    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        {
            use std::os::unix::fs::OpenOptionsExt;
            // Intents are private, and a pipe that nobody reads must not hold up a call.
            options.mode(0o600).custom_flags(libc::O_NONBLOCK);
        }
        let file = options.create(true).append(true).open(&self.path)?;
        if self.stdout.is_some() && Handle::from_file(file.try_clone()?).ok() == self.stdout {
            return Err(io::Error::other("it is stdout, which carries the protocol"));
        }
        Ok(file)
    }

    /// Speaks once each time the log breaks.
    fn report(&self, outcome: io::Result<()>) {
        let was_broken = self.is_broken.swap(outcome.is_err(), Relaxed);
        if let (Err(error), false) = (outcome, was_broken) {
            let path = self.path.display();
            messages::warning(format_args!(
                "{path}: the log cannot be written: {error}; calls go on unlogged until it can"
            ));
        }
    }
}
