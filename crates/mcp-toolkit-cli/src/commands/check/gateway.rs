//! Follows an entry that runs `mcp-toolkit serve` to its flags and the files that they name.

use std::{
    env,
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgMatches, Args, FromArgMatches, error::ContextKind};
use mcp_registry::{Config, Environment, StdioServer};
use mcp_toolkit_rmcp::policy_file::Servers;

use crate::{
    commands::serve::Serve,
    flags::{
        config::ConfigFlags,
        policy::PolicyFlags,
        servers::{ServerFlags, warn_if_foreign},
    },
};

/// What a gateway stands in front of.
pub enum GatewayTarget {
    Command(StdioServer),
    Config(Box<Config>),
}

pub fn is_gateway(server: &StdioServer) -> bool {
    matches!(server.argv(), [program, command, ..] if command.reveal() == "serve" && is_toolkit(program.reveal()))
}

fn is_toolkit(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next();
    name.is_some_and(|name| name.starts_with("mcp-toolkit"))
}

/// Checks a gateway that would start in `folder`, with `environment`.
pub fn follow(
    gateway: &StdioServer,
    folder: &Path,
    environment: &Environment,
) -> Result<GatewayTarget> {
    let serve = Serve::augment_args(clap::Command::new("serve").no_binary_name(true));
    let words = gateway.argv().iter().skip(2).map(|word| word.reveal());
    let flags = serve.try_get_matches_from(words).map_err(without_values)?;
    // Its relative paths start there, and nothing else is running.
    let here = env::current_dir()?;
    env::set_current_dir(folder).with_context(|| folder.display().to_string())?;
    let behind = prepare(&flags, environment);
    env::set_current_dir(here)?;
    behind
}

/// Everything that `serve` does before it starts a server.
fn prepare(flags: &ArgMatches, environment: &Environment) -> Result<GatewayTarget> {
    let policy = PolicyFlags::from_arg_matches(flags)?;
    if let Some(log) = flags.get_one::<PathBuf>("log") {
        let has_folder = path::absolute(log)?.parent().is_some_and(Path::is_dir);
        ensure!(
            has_folder,
            "{}: the log's folder is not there",
            log.display()
        );
    }
    let Some(file) = flags.get_one::<PathBuf>("config") else {
        ServerFlags::from_arg_matches(flags)?.prepare(&policy)?;
        let command = flags.get_many::<String>("command").into_iter().flatten();
        return Ok(GatewayTarget::Command(StdioServer::new(command)?));
    };
    let config_flags = ConfigFlags::from_arg_matches(flags)?;
    let config = config_flags.load_in(&path::absolute(file)?, environment.clone())?;
    ensure!(
        !config.registry.is_empty() || !config.problems.is_empty(),
        "{}: has no server",
        file.display()
    );
    policy
        .file()?
        .apply(Servers::from(&config), policy.run()?)?;
    if let Some(lock) = policy.lock()? {
        warn_if_foreign(&lock, &config.registry);
    }
    Ok(GatewayTarget::Config(Box::new(config)))
}

/// clap's own message quotes the word at fault, and a word from a config may be a secret.
fn without_values(error: clap::Error) -> anyhow::Error {
    let named = |kind| {
        let name = error.get(kind)?.to_string();
        let name = name.split(['=', ' ']).next()?.to_owned();
        name.starts_with("--").then_some(name)
    };
    let cause = error
        .kind()
        .as_str()
        .unwrap_or("it would only print its help");
    match (
        named(ContextKind::InvalidArg),
        named(ContextKind::SuggestedArg),
    ) {
        (Some(flag), Some(meant)) => anyhow!("`serve` has no flag {flag}; did you mean {meant}?"),
        (Some(flag), None) => anyhow!("`serve`: {cause}: {flag}"),
        (None, _) => {
            anyhow!("`serve`: {cause}; give it flags, then --config FILE or -- and a command")
        }
    }
}
