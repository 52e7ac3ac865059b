use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mcp_registry::{Config, Entry, Summary, file::FileError};
use serde_json::json;

use super::Outcome;
use crate::{
    flags::{
        self,
        config::{self, ConfigFlags},
    },
    output::{
        self, messages,
        style::{BAD, FAINT, GOOD, HEADING, PLAIN},
        table::Table,
        text::{count, list, paint},
    },
};

const EXAMPLES: &str = "\
Examples:
  mcp-toolkit check
  mcp-toolkit check .vscode/mcp.json --input forge-token=abc
  mcp-toolkit check ~/.claude.json --workspace . --json";

/// Show the servers in clients' config files, and what is wrong with them; starts nothing
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// The files to read [default: the clients' usual places, for you and the current folder]
    #[arg(value_name = "CONFIG", value_parser = flags::path())]
    files: Vec<PathBuf>,

    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,

    /// Show arguments and whole URLs, which may hold secrets
    #[arg(long)]
    reveal: bool,

    #[command(flatten)]
    flags: ConfigFlags,
}

impl Check {
    pub fn run(self) -> Result<Outcome> {
        let (configs, unreadable) = self.load();
        if self.json {
            let entries = configs.iter().flat_map(|config| &config.registry);
            let servers: Vec<_> = entries.map(|entry| self.summary(entry)).collect();
            output::json(&json!({ "servers": servers }))?;
        } else {
            let sections: Vec<_> = configs.iter().map(|config| self.section(config)).collect();
            output::page(&sections.join("\n"))?;
        }

        configs.iter().for_each(config::report);
        unreadable.iter().for_each(messages::error);
        if configs.is_empty() && unreadable.is_empty() {
            messages::note("no config file in the clients' usual places; name one to check");
        }
        let entries_are_good = configs.iter().all(|config| config.problems.is_empty());
        Ok(Outcome::clean_if(entries_are_good && unreadable.is_empty()))
    }

    fn load(&self) -> (Vec<Config>, Vec<FileError>) {
        if self.files.is_empty() {
            let found = self.flags.discover();
            return (found.configs, found.errors);
        }
        let (mut configs, mut unreadable) = (Vec::new(), Vec::new());
        for file in &self.files {
            match self.flags.load(file) {
                Ok(config) => configs.push(config),
                Err(error) => unreadable.push(error),
            }
        }
        (configs, unreadable)
    }

    fn summary(&self, entry: &Entry) -> Summary {
        if self.reveal {
            entry.reveal_summary()
        } else {
            entry.summary()
        }
    }

    fn section(&self, config: &Config) -> String {
        let mut table = Table::new(["SERVER", "STATE", "TYPE", "COMMAND OR URL"]);
        for server in config.registry.iter().map(|entry| self.summary(entry)) {
            let state = if server.enabled {
                (GOOD, "ok")
            } else {
                (FAINT, "off")
            };
            table.row([
                (PLAIN, &server.id),
                state,
                (PLAIN, server.transport),
                (PLAIN, &target(&server)),
            ]);
            details(&server).for_each(|detail| table.detail(FAINT, &detail));
        }
        for problem in &config.problems {
            let id = problem.id().unwrap_or_default();
            table.row([(PLAIN, id), (BAD, "bad"), (PLAIN, ""), (PLAIN, "")]);
        }
        let client = config
            .client
            .map(|client| format!("{client}, "))
            .unwrap_or_default();
        let servers = count(config.registry.len() + config.problems.len(), "server");
        format!(
            "{} ({client}{servers})\n{table}",
            paint(HEADING, &config.path.to_string_lossy())
        )
    }
}

/// The URL, or the command with quotes around any word that would not read as one.
fn target(server: &Summary) -> String {
    let words = server.command.iter().flatten().map(|word| {
        if word.is_empty() || word.contains(char::is_whitespace) {
            format!("\"{word}\"")
        } else {
            word.clone()
        }
    });
    words
        .chain(server.url.clone())
        .collect::<Vec<_>>()
        .join(" ")
}

fn details(server: &Summary) -> impl Iterator<Item = String> {
    let allowed = server.allow_tools.as_ref();
    let allowed = allowed.map(|names| {
        if names.is_empty() {
            "(none)".to_owned()
        } else {
            list(names)
        }
    });
    let details = [
        ("folder", server.cwd.clone()),
        ("variables", server.env_keys.as_ref().map(list)),
        ("headers", server.header_keys.as_ref().map(list)),
        ("only tools", allowed),
        ("not tools", Some(list(&server.deny_tools))),
    ];
    details.into_iter().filter_map(|(label, value)| {
        value
            .filter(|value| !value.is_empty())
            .map(|value| format!("{label}: {value}"))
    })
}
