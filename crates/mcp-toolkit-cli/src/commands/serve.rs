use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::{Result, bail};
use clap::Args;
use mcp_toolkit_rmcp::{
    client::{self, Gateway, Status, Toolbox, ToolboxBuilder},
    policy_file::{Reloader, Setup},
    server::Toolkit,
};
use tokio::{sync::Notify, time::timeout};

use super::Outcome;
use crate::{
    call_log::CallLog,
    flags::{
        self,
        parameters::ParameterFlags,
        policy::PolicyFlags,
        seconds,
        servers::{Launch, ServerFlags},
        tokens::TokenFlags,
    },
    output::{events, messages, progress, text::list},
    runtime,
};

const EXAMPLES: &str = "\
Examples:
  mcp-toolkit serve --budget 8000 -- npx -y @modelcontextprotocol/server-memory
  mcp-toolkit serve --read-only --root ~/code -- uvx mcp-server-git
  mcp-toolkit serve --config servers.json --policy policy.toml --profile triage
  mcp-toolkit serve --config servers.json --search --inject context --log calls.jsonl";

/// How long a server with roots may hold up the others, so that its roots are checked first.
const ROOTS_CHECK_TIMEOUT: Duration = Duration::from_secs(5);

/// Serve one server, or all those of a config file, to an MCP client on stdio
#[derive(Args)]
#[command(after_help = EXAMPLES, override_usage = "\
mcp-toolkit serve [OPTIONS] --config <FILE>
       mcp-toolkit serve [OPTIONS] -- <COMMAND> [ARG]...")]
pub struct Serve {
    /// Append a line of JSON for each call; never its arguments or its result
    #[arg(long, value_name = "FILE", value_parser = flags::path())]
    log: Option<PathBuf>,

    /// How long a call may take, unless its server's entry says [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    servers: ServerFlags,

    #[command(flatten)]
    tokens: TokenFlags,

    #[command(flatten)]
    policy: PolicyFlags,

    #[command(flatten)]
    parameters: ParameterFlags,
}

impl Serve {
    pub fn run(self) -> Result<Outcome> {
        messages::detach();
        events::show_warnings_and_servers();
        let Launch {
            setup,
            builder,
            files,
            ..
        } = self.servers.prepare(&self.policy)?;
        let builder = self
            .timeout
            .into_iter()
            .fold(builder, ToolboxBuilder::call_timeout);
        if io::stdin().is_terminal() {
            messages::note(
                "waiting for an MCP client on stdin; to see what it would get, run `mcp-toolkit tools`",
            );
        }
        runtime::block_on(self.start(&setup, builder, files)).map(|()| Outcome::Clean)
    }

    async fn start(&self, setup: &Setup, builder: ToolboxBuilder, files: Reloader) -> Result<()> {
        let changed = Arc::new(Notify::new());
        let notify = changed.clone();
        let builder = builder.on_status(move |_| notify.notify_one());
        let gateway = match progress::during(Gateway::stdio(builder), || {
            list(setup.registry().ids())
        })
        .await
        {
            Err(client::Error::Interrupted) => return Ok(()),
            gateway => gateway?,
        };
        let toolbox = gateway.toolbox().clone();
        let outcome = self.serve(gateway, setup, files, &changed).await;
        toolbox.shutdown().await;
        outcome
    }

    async fn serve(
        &self,
        gateway: Gateway,
        setup: &Setup,
        files: Reloader,
        changed: &Notify,
    ) -> Result<()> {
        let toolbox = gateway.toolbox().clone();
        self.check_servers(&toolbox)?;
        setup.check(&toolbox)?;
        let roots_checked = async {
            while runtime::starting(&toolbox).any(|id| setup.has_roots(&id)) {
                changed.notified().await;
            }
        };
        let _ = timeout(ROOTS_CHECK_TIMEOUT, roots_checked).await;
        // From here on, nothing that a server does ends the gateway.
        setup.check(&toolbox)?;
        tokio::spawn(files.follow(toolbox));
        Ok(gateway.serve(self.toolkit()?).await?)
    }

    /// The gateway stands in for a lone command, so it fails as that would.
    fn check_servers(&self, toolbox: &Toolbox) -> Result<()> {
        for server in toolbox
            .servers()
            .into_iter()
            .filter(|_| self.servers.is_lone())
        {
            match server.status {
                Status::Ready => {}
                // The toolbox has logged the cause.
                Status::Failed(_) => bail!("server {:?} failed to start", server.id),
                status => bail!("server {:?} is {status}", server.id),
            }
        }
        Ok(())
    }

    fn toolkit(&self) -> Result<Toolkit> {
        let toolkit = self.parameters.add_to(self.tokens.add_to(Toolkit::new())?);
        Ok(match self.log.clone().map(CallLog::new) {
            Some(log) => toolkit.on_call(move |call| log.append(call)),
            None => toolkit,
        })
    }
}
