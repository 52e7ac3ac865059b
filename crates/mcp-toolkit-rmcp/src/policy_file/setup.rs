use mcp_registry::Registry;
use mcp_toolconfig::{Level, Policy, Setting, Tool};

use super::{
    Error, PolicyFile, Run, Servers,
    confinement::{self, Confinement},
};
use crate::{
    client::{ServerReport, Status, Toolbox, ToolboxBuilder},
    server::Toolkit,
};

/// A policy file applied to some servers, from [`PolicyFile::apply`].
///
/// Start its [`toolbox`](Self::toolbox) and serve that inside its [`toolkit`](Self::toolkit). The
/// toolkit is what hides tools and guards paths; calls made straight to the toolbox go around it.
#[derive(Debug)]
pub struct Setup {
    servers: Servers,
    policy: Policy,
    /// The same, knowing no servers.
    written: Policy,
    /// Those of the servers that may be started.
    confinements: Vec<Confinement>,
    has_servers_in_use: bool,
    needs_single_server: bool,
}

impl Setup {
    pub(super) fn new(file: &PolicyFile, mut servers: Servers, run: &Run) -> Result<Self, Error> {
        servers.adjust(file, run)?;
        let named = servers.named();
        let written = file.policy(run)?;
        let policy = written.for_servers(named.iter().map(ServerReport::subject))?;
        let run_roots = run.roots.as_deref().map(confinement::open).transpose()?;
        let is_used = |server: &&ServerReport| {
            server.status != Status::Disabled && policy.allows_server(server.subject())
        };
        let confine = |server: &ServerReport| {
            Confinement::new(&server.id, file.server.get(&server.id), run_roots.as_ref())
                .transpose()
        };
        let confinements = named
            .iter()
            .filter(is_used)
            .filter_map(confine)
            .collect::<Result<_, _>>()?;
        let has_servers_in_use = named.iter().any(|server| is_used(&server));
        Ok(Self {
            servers,
            policy,
            written,
            confinements,
            has_servers_in_use,
            needs_single_server: run_roots.is_some(),
        })
    }

    /// The policy, which knows these servers.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The servers, with `private` and `inherit_env` applied.
    pub fn registry(&self) -> &Registry {
        &self.servers.registry
    }

    /// Whether this server is in use and has roots.
    pub fn has_roots(&self, server: &str) -> bool {
        self.confinements
            .iter()
            .any(|confinement| confinement.server == server)
    }

    /// A toolbox that starts only the servers the policy allows. Add a lock or time-outs to it.
    pub fn toolbox(&self) -> ToolboxBuilder {
        let builder = self
            .servers
            .builder()
            .servers_allowed_by(self.policy.clone());
        // These only take effect in front of a single server, whichever one that turns out to be.
        let roots = self
            .confinements
            .iter()
            .map(|confinement| confinement.roots.clone());
        roots
            .reduce(|all, next| all.narrow(&next))
            .into_iter()
            .fold(builder, ToolboxBuilder::guard_roots)
    }

    /// The policy and the path guards, once the toolbox has passed [`check`](Self::check).
    pub fn toolkit(&self, toolbox: &Toolbox) -> Result<Toolkit, Error> {
        self.check(toolbox)?;
        let toolkit = Toolkit::new().policy(self.tool_policy());
        let guard =
            |toolkit, confinement: &Confinement| confinement.guard(toolkit, self.servers.is_lone);
        Ok(self.confinements.iter().fold(toolkit, guard))
    }

    /// A lone command's tools come with no server. A policy that knew it would take it for one that
    /// is not running, and keep quiet about the rules that name it and match nothing.
    fn tool_policy(&self) -> Policy {
        if !self.servers.is_lone || !self.has_servers_in_use {
            return self.policy.clone();
        }
        let add = |policy: Policy, (name, level): (&str, &Level)| {
            let servers = Setting::default();
            policy.with_level(
                name,
                Level {
                    servers,
                    ..level.clone()
                },
            )
        };
        self.written
            .levels()
            .fold(Policy::new(self.written.base()), add)
    }

    /// Checks what only running servers can show. A server that is not ready is passed over, so
    /// call this again when it is.
    ///
    /// # Errors
    ///
    /// If the run has roots and several servers, a server's roots guard none of its arguments, or a
    /// deny rule such as `files__write` has a server part and the server is a lone command.
    pub fn check(&self, toolbox: &Toolbox) -> Result<(), Error> {
        let mut servers = toolbox.servers();
        servers.retain(|server| {
            matches!(
                server.status,
                Status::Starting | Status::Ready | Status::Failed(_)
            )
        });
        if self.needs_single_server && servers.len() > 1 {
            return Err(Error::SeveralServers {
                servers: servers.into_iter().map(|server| server.id).collect(),
            });
        }
        let inventory = toolbox.inventory();
        for server in servers
            .iter()
            .filter(|server| server.status == Status::Ready)
        {
            let tools = inventory.iter().filter(|tool| tool.server == server.id);
            if self.servers.is_lone {
                // The toolkit sees these tools with no server, so no server part can match them.
                self.written
                    .check_lone(tools.clone().map(|tool| Tool::new(&tool.own_name)))
                    .map_err(|error| match error {
                        mcp_toolconfig::Error::UnknownServer { level, rule, .. } => {
                            Error::ServerPart { level, rule }
                        }
                        other => other.into(),
                    })?;
            }
            if let Some(confinement) = self
                .confinements
                .iter()
                .find(|confinement| confinement.server == server.id)
            {
                confinement.review(tools.map(|tool| &tool.tool))?;
            }
        }
        Ok(())
    }
}
