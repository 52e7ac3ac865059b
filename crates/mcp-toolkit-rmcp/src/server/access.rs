//! Which tools a request may see: the one decision behind both listing and calling.

use std::{
    borrow::Cow,
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use mcp_toolconfig::{Base, Policy, Server};
use rmcp::model::Tool;

use super::{Context, origin::Origin};

type Choose = Arc<dyn Fn(&Context) -> Result<Policy, String> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Access {
    fixed: Vec<Policy>,
    per_request: Vec<Choose>,
}

impl Access {
    pub fn add_fixed(&mut self, policy: Policy) {
        self.fixed.push(policy);
    }

    pub fn add_per_request<E: fmt::Display>(
        &mut self,
        choose: impl Fn(&Context) -> Result<Policy, E> + Send + Sync + 'static,
    ) {
        let choose = move |context: &Context| choose(context).map_err(|error| error.to_string());
        self.per_request.push(Arc::new(choose));
    }

    pub fn fixed(&self) -> &[Policy] {
        &self.fixed
    }

    pub fn depends_on_caller(&self) -> bool {
        !self.per_request.is_empty()
    }

    pub fn is_restricted(&self) -> bool {
        !self.fixed.is_empty() || self.depends_on_caller()
    }

    /// The policies in force for one request.
    pub fn policies(&self, context: &Context) -> Cow<'_, [Policy]> {
        let mut policies = Cow::Borrowed(self.fixed.as_slice());
        for choose in &self.per_request {
            let chosen = catch_unwind(AssertUnwindSafe(|| choose(context)))
                .unwrap_or_else(|_| Err("it panicked".to_owned()));
            policies.to_mut().push(chosen.unwrap_or_else(|error| {
                tracing::warn!(?error, "no policy for this request, so it has no tools");
                Policy::new(Base::Nothing)
            }));
        }
        policies
    }
}

pub(super) fn allows(policies: &[Policy], tool: &Tool) -> bool {
    policies.iter().all(|policy| policy.allows(subject(tool)))
}

/// An rmcp tool as a policy sees it.
pub(crate) fn subject(tool: &Tool) -> mcp_toolconfig::Tool<'_> {
    let subject = match Origin::of(tool) {
        Some(origin) => mcp_toolconfig::Tool::new(origin.name)
            .on_server(server_subject(origin.server, origin.prefix))
            .exposed_as(&tool.name),
        None => mcp_toolconfig::Tool::new(&tool.name),
    };
    subject.with_read_only_hint(
        tool.annotations
            .as_ref()
            .and_then(|hints| hints.read_only_hint),
    )
}

pub(crate) fn server_subject<'a>(id: &'a str, prefix: Option<&'a str>) -> Server<'a> {
    let server = Server::lone(id);
    prefix.map_or(server, |prefix| server.with_prefix(prefix))
}
