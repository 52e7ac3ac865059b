//! Reads a handler's tool definitions, with no earlier listing to rely on.

use std::{
    collections::HashSet,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use mcp_toolkit_pipeline::{Caller, Pipeline, Tool};
use rmcp::{
    ErrorData, ServerHandler,
    model::{self, CacheScope, ListToolsResult, PaginatedRequestParams},
};

use super::{Context, origins::Origins};
use crate::locked::locked;

/// A list up to this long costs so little to read that every call does.
const MAX_UNCACHED_TOOLS: usize = 32;
const CACHED_LIST_MAX_AGE: Duration = Duration::from_secs(1);
const MAX_TOOLS: usize = 10_000;

#[derive(Default)]
pub(super) struct Definitions {
    pub origins: Origins,
    has_listed: AtomicBool,
    /// A long list, kept for a moment for a handler that has no `get_tool`.
    recent: Mutex<Option<(Instant, Arc<[Tool]>)>>,
    /// The last list and its conversion. Comparing a list is far quicker than converting it.
    converted: Mutex<(Vec<model::Tool>, Arc<[Tool]>)>,
}

impl Definitions {
    /// The tools that the pipeline needs for a call: the one with this name, or else all.
    ///
    /// If they `must_be_fresh`, no list that was read earlier stands in for the handler's.
    pub async fn for_call(
        &self,
        handler: &impl ServerHandler,
        name: &str,
        must_be_fresh: bool,
        context: &Context,
        pipeline: &Pipeline,
        caller: &Caller,
    ) -> Result<Arc<[Tool]>, ErrorData> {
        // Only a listing shows whether there is a toolbox inside. Boxing keeps the handler's listing
        // future out of every call's.
        if cfg!(feature = "client") && !self.has_listed.load(Ordering::Acquire) {
            let _ = Box::pin(self.page(handler, None, context.clone())).await;
        }
        let found = match handler.get_tool(name) {
            Some(tool) => Some(self.origins.convert(&tool)),
            None => self.recall(name).filter(|_| !must_be_fresh),
        };
        if !pipeline.needs_all_tools(found.as_ref(), caller) {
            return Ok(found.into_iter().collect());
        }
        let read_at = Instant::now();
        let list = Box::pin(self.whole_list(handler, context)).await?;
        let mut tools = self.convert(list.tools);
        if let Some(found) = found {
            let others = tools.iter().filter(|tool| tool.name != name).cloned();
            tools = [found].into_iter().chain(others).collect();
        }
        let is_private = list.cache_scope == Some(CacheScope::Private);
        if !must_be_fresh && !is_private && tools.len() > MAX_UNCACHED_TOOLS {
            self.remember(Some((read_at, Arc::clone(&tools))));
        }
        Ok(tools)
    }

    pub async fn page(
        &self,
        handler: &impl ServerHandler,
        request: Option<PaginatedRequestParams>,
        mut context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        self.origins.ask(&mut context);
        let page = handler.list_tools(request, context).await?;
        self.has_listed.store(true, Ordering::Release);
        Ok(page)
    }

    /// Every page as one, which is private if any of them is.
    pub async fn whole_list(
        &self,
        handler: &impl ServerHandler,
        context: &Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let mut list = self.page(handler, None, context.clone()).await?;
        let mut cursors = HashSet::new();
        while let Some(cursor) = list.next_cursor.take() {
            if list.tools.len().max(cursors.len()) > MAX_TOOLS {
                let message =
                    format!("the tool list goes on past the limit of {MAX_TOOLS} tools or pages");
                return Err(ErrorData::internal_error(message, None));
            }
            if !cursors.insert(cursor.clone()) {
                let message = "the tool list repeats a cursor";
                return Err(ErrorData::internal_error(message, None));
            }
            let request = PaginatedRequestParams::default().with_cursor(Some(cursor));
            let page = self.page(handler, Some(request), context.clone()).await?;
            if page.cache_scope == Some(CacheScope::Private) {
                list.cache_scope = page.cache_scope;
            }
            list.tools.extend(page.tools);
            list.next_cursor = page.next_cursor;
        }
        Ok(list)
    }

    pub fn convert(&self, listed: Vec<model::Tool>) -> Arc<[Tool]> {
        let last = &mut *locked(&self.converted);
        // A toolbox's tool can look the same and have another origin.
        if last.0 != listed || self.origins.has_toolbox() {
            let tools = listed.iter().map(|it| self.origins.convert(it)).collect();
            *last = (listed, tools);
        }
        Arc::clone(&last.1)
    }

    pub fn forget(&self) {
        self.remember(None);
    }

    fn remember(&self, list: Option<(Instant, Arc<[Tool]>)>) {
        *locked(&self.recent) = list;
    }

    fn recall(&self, name: &str) -> Option<Tool> {
        let recent = locked(&self.recent);
        let (_, tools) = recent
            .as_ref()
            .filter(|(read_at, _)| read_at.elapsed() < CACHED_LIST_MAX_AGE)?;
        tools.iter().find(|tool| tool.name == name).cloned()
    }
}
