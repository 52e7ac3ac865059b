use mcp_registry::Registry;
use mcp_toolconfig::Policy;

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
    /// Those of the servers that may be started.
    confinements: Vec<Confinement>,
    needs_single_server: bool,
}

impl Setup {
    pub(super) fn new(file: &PolicyFile, mut servers: Servers, run: &Run) -> Result<Self, Error> {
        servers.adjust(file, run)?;
        let named = servers.named();
        let policy = file
            .policy(run)?
            .for_servers(named.iter().map(ServerReport::subject))?;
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
        Ok(Self {
            servers,
            policy,
            confinements,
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
        let toolkit = Toolkit::new().policy(self.policy.clone());
        let guard = |toolkit, confinement: &Confinement| confinement.guard(toolkit);
        Ok(self.confinements.iter().fold(toolkit, guard))
    }

    /// Checks what only running servers can show. A server that is not ready is passed over, so
    /// call this again when it is.
    ///
    /// # Errors
    ///
    /// If the run has roots and several servers, a server's roots guard none of its arguments, or a
    /// deny rule such as `files__write` names neither a lone command nor one of its tools.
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
        toolbox.fit(&self.policy)?;
        if self.confinements.is_empty() {
            return Ok(());
        }
        let inventory = toolbox.inventory();
        for server in servers
            .iter()
            .filter(|server| server.status == Status::Ready)
        {
            let tools = inventory.iter().filter(|tool| tool.server == server.id);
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
