//! The stdio transport: a child process, and everything that it starts in turn.

use std::{
    collections::VecDeque,
    mem,
    process::Stdio,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    process::ChildStderr,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    connection::{Connection, Outbox},
    text::{Redactor, printable},
};
use crate::client::{
    Failure,
    sync::locked,
    wire::{Line, LineReader, MAX_MESSAGE, TOO_LONG, offload, widen_pipe},
};

/// The time given after end of input, and again after SIGTERM. The official clients kill a gateway
/// two seconds after their own SIGTERM, and its children must be gone by then.
const EXIT_GRACE: Duration = Duration::from_millis(800);
/// How long to keep reading after an exit, when a grandchild holds the pipes open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(250);
/// A server that falls silent for this long inside a line over the limit is ended.
const LONG_LINE_SILENCE: Duration = Duration::from_secs(2);
/// So is one that is still writing that line after this long.
const LONG_LINE_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_LOG_LINE: usize = 64 << 10;
const STDERR_LINES_KEPT: usize = 5;

/// Starts the child. The future runs the connection and ends when no process of it is left.
pub(super) fn spawn(
    command: std::process::Command,
    id: &str,
    redactor: &Redactor,
    connection: Arc<Connection>,
    outgoing: Outbox,
) -> std::io::Result<impl Future<Output = ()> + use<>> {
    let mut processes = ProcessTree::spawn(command)?;
    let stdin = processes.child.stdin().take().expect("stdin is piped");
    let stdout = processes.child.stdout().take().expect("stdout is piped");
    let stderr = processes.child.stderr().take().expect("stderr is piped");
    widen_pipe(&stdout);
    let log = Arc::new(Log {
        server: id.to_owned(),
        redactor: redactor.clone(),
        tail: Mutex::default(),
    });
    let (stray_log, mut has_warned) = (log.clone(), false);
    let on_stray_line = move |line: &[u8]| {
        if !mem::replace(&mut has_warned, true) {
            tracing::warn!(
                "server {:?} writes text that is not MCP to stdout; ignoring it: {}",
                stray_log.server,
                stray_log.safe(line)
            );
        }
    };
    let messages = read_messages(stdout, connection.clone(), on_stray_line);
    let mut messages = AbortOnDropHandle::new(tokio::spawn(messages));
    let diagnostics = AbortOnDropHandle::new(tokio::spawn(read_stderr(stderr, log.clone())));
    Ok(async move {
        // Leaving this closes the child's stdin.
        tokio::select! {
            _ = write_messages(stdin, outgoing) => {}
            _ = &mut messages => {}
            _ = processes.child.inner_mut().wait() => {}
            _ = connection.closed() => {}
        }
        let status = match timeout(EXIT_GRACE, processes.child.inner_mut().wait()).await {
            Ok(Ok(status)) => status.to_string(),
            _ => "it closed its pipes".to_owned(),
        };
        if !connection.is_closed() {
            connection.stop_holding_back();
            let drained = async {
                if !messages.is_finished() {
                    let _ = messages.await;
                }
                let _ = diagnostics.await;
            };
            let _ = timeout(DRAIN_TIMEOUT, drained).await;
            connection.caught_up().await;
            connection.close(Failure::Exited {
                status,
                stderr: log.last_words(),
            });
        }
        processes.end().await;
    })
}

async fn write_messages(
    mut stdin: impl AsyncWrite + Unpin,
    mut outbox: Outbox,
) -> std::io::Result<()> {
    while let Some(outgoing) = outbox.recv().await {
        let line = offload(outgoing.message.size(), move || outgoing.message.to_line()).await;
        stdin.write_all(&line).await?;
        stdin.flush().await?;
    }
    Ok(())
}

pub(super) async fn read_messages(
    stdout: impl AsyncRead + Unpin,
    connection: Arc<Connection>,
    mut on_stray_line: impl FnMut(&[u8]),
) {
    let mut lines = LineReader::new(stdout, MAX_MESSAGE);
    while let Some(line) = lines.next().await {
        match line {
            Line::TooLong(head) => {
                // Until the line ends, every later reply would be lost as a part of it.
                let rest = timeout(LONG_LINE_TIMEOUT, lines.finish_skipping(LONG_LINE_SILENCE));
                if rest.await != Ok(true) {
                    let reason = format!("{TOO_LONG}, and its line never ends");
                    return connection.close(Failure::bad_reply(reason));
                }
                connection.receive_too_long(head).await;
            }
            Line::Whole(line) => {
                let start = match line.get(..MAX_LOG_LINE) {
                    // A slice would keep all of a long line in memory.
                    Some(start) => Bytes::copy_from_slice(start),
                    None => line.clone(),
                };
                if !connection.receive(line, None).await {
                    on_stray_line(&start);
                }
            }
        }
    }
}

async fn read_stderr(stderr: ChildStderr, log: Arc<Log>) {
    let mut lines = LineReader::new(stderr, MAX_LOG_LINE);
    while let Some(Line::Whole(line) | Line::TooLong(line)) = lines.next().await {
        let line = log.safe(&line);
        tracing::info!(target: "mcp_toolkit_rmcp::client::stderr", "[{}] {line}", printable(&log.server));
        let mut tail = locked(&log.tail);
        if tail.len() == STDERR_LINES_KEPT {
            tail.pop_front();
        }
        tail.push_back(line);
    }
}

/// What a child says outside the protocol.
struct Log {
    server: String,
    redactor: Redactor,
    tail: Mutex<VecDeque<String>>,
}

impl Log {
    fn safe(&self, line: &[u8]) -> String {
        printable(&self.redactor.redact(&String::from_utf8_lossy(line)))
    }

    fn last_words(&self) -> String {
        locked(&self.tail).make_contiguous().join(" | ")
    }
}

/// A child and its descendants: a process group, or a job on Windows. Dropping it kills them.
struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    group: Option<nix::unistd::Pid>,
    ended: bool,
}

impl ProcessTree {
    fn spawn(command: std::process::Command) -> std::io::Result<Self> {
        let mut command = tokio::process::Command::from(command);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command
            .wrap(process_wrap::tokio::KillOnDrop)
            .wrap(process_wrap::tokio::JobObject);
        let child = command.spawn()?;
        Ok(Self {
            #[cfg(unix)]
            group: child
                .id()
                .map(|id| nix::unistd::Pid::from_raw(id.cast_signed())),
            child,
            ended: false,
        })
    }

    async fn end(mut self) {
        #[cfg(unix)]
        if let Some(group) = self.group {
            use nix::sys::signal::{Signal, killpg};
            let all_gone = async {
                let mut signal = Some(Signal::SIGTERM);
                while killpg(group, signal.take()).is_ok() {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    // Until it is reaped, the child counts as a member of the group.
                    let _ = self.child.inner_mut().try_wait();
                }
            };
            self.ended = timeout(EXIT_GRACE, all_gone).await.is_ok();
        }
        self.kill();
        let _ = timeout(EXIT_GRACE, self.child.inner_mut().wait()).await;
    }

    fn kill(&mut self) {
        if !mem::replace(&mut self.ended, true) {
            let _ = self.child.start_kill();
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}
