//! `tools/list`

use rmcp::{
    ErrorData, ServerHandler,
    model::{CacheScope, ListToolsResult, PaginatedRequestParams, Tool},
};

use super::{Context, Wrapped, access, origin::Origin, toolkit::Shared};

impl<H: ServerHandler> Wrapped<H> {
    pub(super) async fn list(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let shared = &*self.shared;
        let policies = shared.settings.access.policies(&context);
        let is_first_page = request
            .as_ref()
            .is_none_or(|request| request.cursor.is_none());
        let mut page = self.inner.list_tools(request, context).await?;
        // The client may now act on a newer list than the one remembered.
        self.definitions.forget();
        // A toolbox's list lacks the tools that it hides, and those of servers still starting.
        let is_handlers_own = page
            .tools
            .first()
            .is_some_and(|tool| Origin::of(tool).is_none());
        if is_first_page && page.next_cursor.is_none() && is_handlers_own {
            shared
                .rules_reviewed
                .call_once(|| shared.warn_of_unmatched_rules(&page.tools));
        }
        page.tools.retain(|tool| access::allows(&policies, tool));
        page.tools
            .iter_mut()
            .for_each(|tool| shared.advertise(tool));
        if shared.settings.access.depends_on_caller() {
            page.cache_scope = Some(CacheScope::Private);
        }
        Ok(page)
    }

    /// With no request to go by, only the fixed policies can hide the tool here.
    pub(super) fn describe(&self, name: &str) -> Option<Tool> {
        let policies = self.shared.settings.access.fixed();
        let mut tool = self
            .inner
            .get_tool(name)
            .filter(|tool| access::allows(policies, tool))?;
        self.shared.advertise(&mut tool);
        Some(tool)
    }
}

impl Shared {
    fn warn_of_unmatched_rules(&self, tools: &[Tool]) {
        for rule in self.unmatched_rules(tools) {
            tracing::warn!("{rule}");
        }
    }
}
