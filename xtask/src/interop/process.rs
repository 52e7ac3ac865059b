//! Runs other programs, which are heard only when they fail.

use std::{
    io::{BufRead, BufReader},
    panic,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
};

use anyhow::{Context, ensure};
use xshell::Cmd;

/// Returns the command's stdout, or fails with all that it printed.
pub fn quietly(command: Cmd<'_>) -> anyhow::Result<String> {
    let command = command.ignore_status();
    let output = command.output()?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`{command}` ended with {}\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout.into_owned())
}

/// Gives each item a thread, waits for them all, and reports every failure.
pub fn side_by_side<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> anyhow::Result<T> + Sync,
) -> anyhow::Result<Vec<T>> {
    let (mut results, mut failures) = (Vec::new(), Vec::new());
    thread::scope(|scope| {
        let threads: Vec<_> = items
            .iter()
            .map(|item| scope.spawn(|| work(item)))
            .collect();
        for thread in threads {
            match thread
                .join()
                .unwrap_or_else(|cause| panic::resume_unwind(cause))
            {
                Ok(result) => results.push(result),
                Err(error) => failures.push(format!("{error:#}")),
            }
        }
    });
    ensure!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(results)
}

/// `interop-server` on a loopback port. It ends with its input, so it cannot outlive this process.
pub struct HttpServer {
    child: Child,
    pub url: String,
}

impl HttpServer {
    pub fn start(program: &Path, flags: &[&str]) -> anyhow::Result<Self> {
        let mut command = Command::new(program);
        command.arg("--http").args(flags);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = Self {
            child: child.with_context(|| format!("cannot start {}", program.display()))?,
            url: String::new(),
        };
        let stdout = server.child.stdout.take().expect("stdout is piped");
        let first_line = BufReader::new(stdout).lines().next();
        server.url = first_line.context("the server ended before printing its URL")??;
        Ok(server)
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
