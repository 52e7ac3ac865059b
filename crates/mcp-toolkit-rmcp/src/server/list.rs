//! `tools/list`

use mcp_toolkit_pipeline::Caller;
use rmcp::{
    ErrorData, ServerHandler,
    model::{CacheScope, ListToolsResult, PaginatedRequestParams, Tool},
};

use super::{Context, Wrapped, convert};

impl<H: ServerHandler> Wrapped<H> {
    pub(super) async fn list(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let (toolkit, definitions) = (&self.toolkit, &self.definitions);
        let caller = toolkit.caller(Some(&context));
        let is_first_page = request.as_ref().is_none_or(|it| it.cursor.is_none());
        let mut page = if toolkit.pipeline().adds_tools() {
            definitions.whole_list(&self.inner, &context).await?
        } else {
            definitions.page(&self.inner, request, context).await?
        };
        // The client may now act on a newer list than the one remembered.
        definitions.forget();
        let origins = &definitions.origins;
        let tools = definitions.convert(page.tools).to_vec();
        if is_first_page && page.next_cursor.is_none() && !tools.is_empty() {
            toolkit.warn_once(|| origins.with_hidden(&tools));
        }
        let listed = toolkit.pipeline().list(tools, &caller).into_iter();
        page.tools = listed.map(convert::from_pipeline).collect();
        if toolkit.depends_on_caller() {
            page.cache_scope = Some(CacheScope::Private);
        }
        Ok(page)
    }

    /// With no request to go by, only the fixed policies can hide the tool here.
    pub(super) fn describe(&self, name: &str) -> Option<Tool> {
        let tool = self.inner.get_tool(name)?;
        let tool = self.definitions.origins.convert(&tool);
        let described = self.toolkit.pipeline().describe(&tool, &Caller::default());
        described.map(convert::from_pipeline)
    }
}
