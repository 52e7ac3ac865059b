//! The builder, and the state that the servers it wraps share.

use std::{
    fmt,
    sync::{Arc, Once},
};

use mcp_roots::Roots;
use mcp_schema_mutation::Injection;
use mcp_toolconfig::{Patterns, Policy};
use rmcp::{RoleServer, ServerHandler, service::RequestContext};

use super::{
    Call, PathGuard, Wrapped,
    access::Access,
    fields::{self, Offer},
    observe::Observer,
    plan::Plans,
    tasks::Tasks,
};

/// What to add to a server. Choose the parts, then [`wrap`](Self::wrap) it.
///
/// ```
/// use mcp_roots::Roots;
/// use mcp_schema_mutation::Injection;
/// use mcp_toolconfig::{Base, Level, Policy};
/// use mcp_toolkit_rmcp::server::Toolkit;
/// # struct MyServer;
/// # impl rmcp::ServerHandler for MyServer {}
///
/// let policy = Policy::new(Base::All).with_level("global", Level::new().deny(["delete_*"])?);
/// let server = Toolkit::new()
///     .fields()
///     .inject(Injection::all())
///     .policy(policy)
///     .guard_paths(Roots::new(["."])?, ["path", "paths"])
///     .on_call(|call| eprintln!("{call:?}"))
///     .wrap(MyServer);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Over HTTP, build it once, outside the factory, and call `wrap` inside. The servers wrapped by
/// one toolkit or its clones share prepared schemas and the selections of running tasks.
#[derive(Clone, Default)]
pub struct Toolkit(pub(super) Arc<Shared>);

#[derive(Clone, Default)]
pub(super) struct Settings {
    pub fields: Offer,
    pub injection: Injection,
    pub access: Access,
    pub guards: Vec<PathGuard>,
    pub observers: Vec<Observer>,
}

pub(super) struct Shared {
    pub settings: Settings,
    pub injection_with_fields: Injection,
    pub plans: Plans,
    pub tasks: Tasks,
    pub rules_reviewed: Once,
}

impl Default for Shared {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Shared {
    fn new(mut settings: Settings) -> Self {
        settings.injection = settings.injection.composed(true);
        Self {
            injection_with_fields: settings.injection.clone().with(fields::parameter()),
            settings,
            plans: Plans::default(),
            tasks: Tasks::default(),
            rules_reviewed: Once::new(),
        }
    }
}

impl Toolkit {
    /// A toolkit that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives every tool a `fields` parameter, unless it has its own, and prunes results to match.
    ///
    /// Output schemas are relaxed so that pruned results satisfy them. A handler can read the
    /// selection through [`Fields`](super::Fields).
    #[must_use]
    pub fn fields(self) -> Self {
        self.with(|settings| settings.fields = Offer::Everywhere)
    }

    /// Like [`fields`](Self::fields), for the tools whose listed or own name matches.
    #[must_use]
    pub fn fields_for(self, tools: Patterns) -> Self {
        self.with(|settings| settings.fields = Offer::Matching(tools))
    }

    /// Adds these parameters to every tool that can take them, and takes them out of its calls.
    ///
    /// Composed roots gain them wherever that is safe, whatever [`Injection::composed`] says. The
    /// presets reach the [observer](Self::on_call), and a handler finds all the values in its
    /// request's extensions, as a [`Taken`](mcp_schema_mutation::Taken).
    #[must_use]
    pub fn inject(self, injection: Injection) -> Self {
        self.with(|settings| settings.injection = injection)
    }

    /// Hides the tools that `policy` does not allow. Given several policies, a tool needs them all.
    #[must_use]
    pub fn policy(self, policy: Policy) -> Self {
        self.with(|settings| settings.access.add_fixed(policy))
    }

    /// Like [`policy`](Self::policy), with one chosen for each request.
    ///
    /// If `choose` fails or panics, that caller has no tools. Tool lists are marked private.
    ///
    /// ```
    /// use mcp_toolconfig::{Base, Level, Policy};
    /// use mcp_toolkit_rmcp::server::Toolkit;
    ///
    /// /// What your authentication layer found out.
    /// #[derive(Clone)]
    /// struct User {
    ///     admin: bool,
    /// }
    ///
    /// let everything = Policy::new(Base::All);
    /// let reading = everything.clone().with_level("guest", Level::new().read_only(true));
    /// let toolkit = Toolkit::new().policy_per_request(move |request| {
    ///     match request.extensions.get::<User>() {
    ///         Some(User { admin: true }) => Ok(everything.clone()),
    ///         Some(_) => Ok(reading.clone()),
    ///         None => Err("not signed in"),
    ///     }
    /// });
    /// ```
    #[must_use]
    pub fn policy_per_request<E: fmt::Display>(
        self,
        choose: impl Fn(&RequestContext<RoleServer>) -> Result<Policy, E> + Send + Sync + 'static,
    ) -> Self {
        self.with(|settings| settings.access.add_per_request(choose))
    }

    /// Refuses a call unless the paths in these arguments lie inside `roots`.
    ///
    /// Short for [`guard`](Self::guard) with [`PathGuard::arguments`].
    #[must_use]
    pub fn guard_paths(
        self,
        roots: Roots,
        arguments: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.guard(PathGuard::new(roots).arguments(arguments))
    }

    /// Adds a guard. A call must pass every guard that applies to its tool.
    #[must_use]
    pub fn guard(self, guard: PathGuard) -> Self {
        self.with(|settings| settings.guards.push(guard))
    }

    /// Adds an observer, which hears of each call as it ends, refused ones included.
    ///
    /// It runs before the answer is sent, so keep it quick. If it panics, the call is unharmed.
    #[must_use]
    pub fn on_call(self, observer: impl Fn(&Call) + Send + Sync + 'static) -> Self {
        self.with(|settings| settings.observers.push(Arc::new(observer)))
    }

    /// Puts the toolkit on a server. The result is a [`ServerHandler`] too.
    pub fn wrap<H: ServerHandler>(&self, handler: H) -> Wrapped<H> {
        Wrapped::new(Arc::clone(&self.0), handler)
    }

    /// Starts from fresh state, since what was prepared under other settings does not hold.
    fn with(self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = self.0.settings.clone();
        change(&mut settings);
        Self(Arc::new(Shared::new(settings)))
    }
}

impl fmt::Debug for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let settings = &self.0.settings;
        f.debug_struct("Toolkit")
            .field("fields", &settings.fields)
            .field("injection", &settings.injection)
            .field("policies", &settings.access.fixed())
            .field("guards", &settings.guards)
            .finish_non_exhaustive()
    }
}
