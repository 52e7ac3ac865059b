use std::{fmt, path::PathBuf, time::Duration};

use mcp_registry::{Entry, Lock, Registry};
use mcp_roots::{Root, Roots};
use mcp_toolconfig::Policy;
use rmcp::model::{Implementation, InitializeRequestParams};
use tokio::sync::watch;

use super::{
    Rules, ServerReport, Toolbox,
    names::{DEFAULT_LIMIT, MIN_NAME_LIMIT},
};
use crate::{
    client::{Error, upstream::SignInSettings},
    server::Toolkit,
};

/// The name that a toolbox gives when it has no client or lone server to stand in for.
pub(crate) fn own_name() -> Implementation {
    Implementation::new("mcp-toolkit", env!("CARGO_PKG_VERSION"))
}

pub(super) type StatusCallback = Box<dyn Fn(&ServerReport) + Send + Sync>;

/// The settings of a [`Toolbox`]. Begin with [`Toolbox::builder`] or [`Toolbox::lone`].
#[must_use]
pub struct ToolboxBuilder {
    pub(super) registry: Registry,
    pub(super) is_lone: bool,
    pub(super) rules: Rules,
    pub(super) toolkit: Toolkit,
    pub(super) startup_timeout: Option<Duration>,
    pub(super) call_timeout: Duration,
    pub(super) name_limit: usize,
    pub(super) config_file: Option<PathBuf>,
    pub(super) sign_in: SignInSettings,
    pub(super) sent_roots: Option<Vec<Root>>,
    pub(super) client: Option<InitializeRequestParams>,
    pub(super) on_status: Option<StatusCallback>,
    /// For a gateway: whether its client has fallen behind in reading.
    pub(super) paused: Option<watch::Receiver<bool>>,
}

impl Toolbox {
    /// A toolbox of a registry's servers, whose tools are exposed as `server__tool`.
    pub fn builder(registry: Registry) -> ToolboxBuilder {
        ToolboxBuilder {
            registry,
            is_lone: false,
            rules: Rules::new(),
            toolkit: Toolkit::new(),
            startup_timeout: None,
            call_timeout: Duration::from_secs(600),
            name_limit: DEFAULT_LIMIT,
            config_file: None,
            sign_in: SignInSettings::default(),
            sent_roots: None,
            client: None,
            on_status: None,
            paused: None,
        }
    }

    /// A toolbox that stands in for one command. Its tools and prompts keep their own names, and
    /// it inherits the whole environment.
    pub fn lone(entry: Entry) -> ToolboxBuilder {
        ToolboxBuilder {
            is_lone: true,
            ..Self::builder(entry.with_all_env_inherited().into())
        }
    }
}

impl ToolboxBuilder {
    /// Applies a toolkit to every list and call. It stays when the [`Rules`] are replaced.
    pub fn toolkit(mut self, toolkit: Toolkit) -> Self {
        self.toolkit = toolkit.and(&self.toolkit);
        self
    }

    /// The rules to begin with, in place of any given so far.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Short for [`Rules::servers_allowed_by`].
    pub fn servers_allowed_by(mut self, policy: Policy) -> Self {
        self.rules = self.rules.servers_allowed_by(policy);
        self
    }

    /// Short for [`Rules::lock`].
    ///
    /// A server may describe a tool differently in each protocol version. With a lock, servers are
    /// therefore offered the default version first, whatever the client speaks; pin with that too.
    pub fn lock(mut self, lock: Lock) -> Self {
        self.rules = self.rules.lock(lock);
        self
    }

    /// Short for [`Rules::guard_roots`].
    pub fn guard_roots(mut self, roots: Roots) -> Self {
        self.rules = self.rules.guard_roots(roots);
        self
    }

    /// The time a server has to connect and list its tools, unless its entry has its own. 30 s by default.
    ///
    /// A client's first list waits this long for a slow server. If this is not set, it waits 8 s.
    pub fn startup_timeout(mut self, timeout: Duration) -> Self {
        self.startup_timeout = Some(timeout);
        self
    }

    /// The time a server has to answer a request, unless its entry has its own. 10 min by default.
    pub fn call_timeout(mut self, timeout: Duration) -> Self {
        self.call_timeout = timeout;
        self
    }

    /// The most characters in an exposed name: 64 by default, and at least 24. Lower it for a
    /// client that adds a prefix of its own.
    pub fn name_limit(self, limit: usize) -> Self {
        Self {
            name_limit: limit,
            ..self
        }
    }

    /// Roots to give every server that asks, in place of the client's.
    ///
    /// Some servers replace their configured folders with these, so they can widen access.
    pub fn send_roots(mut self, roots: impl IntoIterator<Item = Root>) -> Self {
        self.sent_roots = Some(roots.into_iter().collect());
        self
    }

    /// The file that the registry came from, so that a gateway listed in it does not start itself.
    pub fn config_file(self, path: impl Into<PathBuf>) -> Self {
        Self {
            config_file: Some(path.into()),
            ..self
        }
    }

    /// Where the tokens of remote servers are kept. By default, in the user's state folder.
    #[cfg(feature = "auth")]
    pub fn token_store(
        mut self,
        store: std::sync::Arc<dyn crate::client::auth::TokenStore>,
    ) -> Self {
        self.sign_in.store = Some(store);
        self
    }

    /// The name, capabilities and protocol version to introduce to the servers.
    ///
    /// By default they are offered protocol 2025-11-25 first, with elicitation, sampling and
    /// roots. A [`Gateway`](crate::client::Gateway) introduces its real client.
    pub fn client(self, client: InitializeRequestParams) -> Self {
        Self {
            client: Some(client),
            ..self
        }
    }

    /// Calls `callback` whenever a server's status changes. It must not block.
    pub fn on_status(self, callback: impl Fn(&ServerReport) + Send + Sync + 'static) -> Self {
        Self {
            on_status: Some(Box::new(callback)),
            ..self
        }
    }

    /// Starts the servers side by side, and waits until each is ready or has failed.
    ///
    /// # Errors
    ///
    /// Only for a setting that cannot work. A server that fails gets a [`Status`](crate::client::Status).
    pub async fn connect(self) -> Result<Toolbox, Error> {
        let toolbox = self.start()?;
        toolbox.settled().await;
        Ok(toolbox)
    }

    /// Like [`connect`](Self::connect), but returns at once; see [`Toolbox::settled`].
    ///
    /// # Panics
    ///
    /// Outside a Tokio runtime.
    pub fn start(self) -> Result<Toolbox, Error> {
        if self.name_limit < MIN_NAME_LIMIT {
            return Err(Error::NameLimit {
                limit: self.name_limit,
                least: MIN_NAME_LIMIT,
            });
        }
        Toolbox::start(self)
    }

    /// Sets the toolbox up for one client, who is already waiting.
    pub(in crate::client) fn for_gateway(
        mut self,
        client: Option<InitializeRequestParams>,
        paused: watch::Receiver<bool>,
    ) -> Self {
        self.client = self.client.or(client);
        self.paused = Some(paused);
        self
    }
}

impl fmt::Debug for ToolboxBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolboxBuilder")
            .field("registry", &self.registry)
            .finish_non_exhaustive()
    }
}
