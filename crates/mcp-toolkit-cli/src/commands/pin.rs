use std::{fmt::Write, path::PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use mcp_registry::{Changes, Lock};
use mcp_toolkit_rmcp::client::{Status, Toolbox};
use serde_json::{Map, Value, json};

use super::Outcome;
use crate::{
    flags::{
        self,
        policy::PolicyFlags,
        servers::{Launch, ServerFlags},
    },
    output::{
        self, messages,
        text::{count, inert},
    },
    runtime,
};

const EXAMPLES: &str = "\
Examples:
  mcp-toolkit pin --lock tools.lock --config servers.json
  mcp-toolkit pin --lock git.lock -- uvx mcp-server-git
  mcp-toolkit serve --lock git.lock -- uvx mcp-server-git";

/// Approve the servers' tools as they are now, for `serve --lock`
#[derive(Args)]
#[command(after_help = EXAMPLES, override_usage = "\
mcp-toolkit pin --lock <FILE> [OPTIONS] --config <FILE>
       mcp-toolkit pin --lock <FILE> [OPTIONS] -- <COMMAND> [ARG]...")]
pub struct Pin {
    /// The lock file to write; what it holds for other servers is kept
    #[arg(long, value_name = "FILE", value_parser = flags::path())]
    lock: PathBuf,

    #[command(flatten)]
    servers: ServerFlags,
}

impl Pin {
    pub fn run(self) -> Result<Outcome> {
        let old = Lock::read_or_new(&self.lock)?;
        let Launch {
            builder, problems, ..
        } = self.servers.prepare(&PolicyFlags::default())?;
        // Servers are offered the protocol version that they will be offered under `serve --lock`.
        let summary = runtime::with_toolbox(builder.lock(old.clone()), |toolbox| {
            let mut lock = old.clone();
            if toolbox.pin(&mut lock).is_err() {
                for server in toolbox.servers() {
                    if let Status::Failed(failure) = server.status {
                        messages::error(format_args!("server {:?} {failure}", server.id));
                    }
                }
                bail!(
                    "{}: left as it was, since every server must be ready",
                    self.lock.display()
                );
            }
            lock.write(&self.lock)?;
            Ok(summary(toolbox, &old, &lock))
        })?;
        output::page(&summary)?;
        Ok(Outcome::clean_if(problems.is_empty()))
    }
}

/// A line for each server that was pinned.
fn summary(toolbox: &Toolbox, old: &Lock, new: &Lock) -> String {
    let (old, new, mut text) = (json!(old), json!(new), String::new());
    for server in toolbox.servers() {
        let digests = |lock: &Value| lock["servers"][&server.id].as_object().cloned();
        let (Status::Ready, Some(new)) = (&server.status, digests(&new)) else {
            continue;
        };
        let mut line = format!("{}: pinned {}", server.id, count(new.len(), "tool"));
        if let Some(old) = digests(&old) {
            let _ = write!(line, "; {}", changes(old, new));
        }
        text += &(inert(&line) + "\n");
    }
    text
}

/// Compares the locks themselves, since they also hold the tools that the toolbox hides.
fn changes(old: Map<String, Value>, new: Map<String, Value>) -> Changes {
    let mut changes = Changes::default();
    let removed = old.keys().filter(|name| !new.contains_key(*name));
    changes.removed.extend(removed.cloned());
    for (name, digest) in new {
        match old.get(&name) {
            None => changes.added.insert(name),
            Some(pinned) if *pinned != digest => changes.changed.insert(name),
            Some(_) => continue,
        };
    }
    changes
}
