//! Finds the definition of the tool being called, with no earlier listing to rely on.

use std::{
    collections::{HashMap, HashSet},
    sync::Mutex,
    time::{Duration, Instant},
};

use rmcp::{
    ErrorData, ServerHandler,
    model::{CacheScope, PaginatedRequestParams, Tool},
};

use super::{Context, lock};

/// A list up to this long costs so little to read that every call does.
const SHORT_LIST: usize = 32;
const LONG_LIST_LIFE: Duration = Duration::from_secs(1);
const MAX_TOOLS: usize = 10_000;

/// A long tool list of a handler that has no `get_tool`, kept for a moment.
#[derive(Default)]
pub(super) struct Definitions(Mutex<Option<Listing>>);

struct Listing {
    read_at: Instant,
    tools: HashMap<String, Tool>,
}

impl Definitions {
    /// `may_remember` is false when a stale definition could let a forbidden call through.
    pub async fn find(
        &self,
        handler: &impl ServerHandler,
        name: &str,
        context: &Context,
        may_remember: bool,
    ) -> Result<Option<Tool>, ErrorData> {
        let at_hand = handler
            .get_tool(name)
            .or_else(|| may_remember.then(|| self.recall(name))?);
        if at_hand.is_some() {
            return Ok(at_hand);
        }
        let read_at = Instant::now();
        // Boxed to keep the handler's listing future out of every call's.
        let (tools, is_private) = Box::pin(read_list(handler, context)).await?;
        let found = tools.iter().find(|tool| tool.name == name).cloned();
        if may_remember && !is_private && tools.len() > SHORT_LIST {
            // Reversed so that, of two tools with one name, the first wins here too.
            let tools = tools
                .into_iter()
                .rev()
                .map(|tool| (tool.name.to_string(), tool))
                .collect();
            *lock(&self.0) = Some(Listing { read_at, tools });
        }
        Ok(found)
    }

    pub fn forget(&self) {
        *lock(&self.0) = None;
    }

    fn recall(&self, name: &str) -> Option<Tool> {
        let listing = lock(&self.0);
        let fresh = listing
            .as_ref()
            .filter(|listing| listing.read_at.elapsed() < LONG_LIST_LIFE)?;
        fresh.tools.get(name).cloned()
    }
}

/// Every tool on every page, and whether any page is marked as this caller's alone.
async fn read_list(
    handler: &impl ServerHandler,
    context: &Context,
) -> Result<(Vec<Tool>, bool), ErrorData> {
    let (mut tools, mut is_private) = (Vec::new(), false);
    let mut cursors = HashSet::new();
    let mut request = None;
    loop {
        let page = handler.list_tools(request, context.clone()).await?;
        is_private |= page.cache_scope == Some(CacheScope::Private);
        tools.extend(page.tools);
        let Some(cursor) = page.next_cursor else {
            return Ok((tools, is_private));
        };
        if tools.len().max(cursors.len()) > MAX_TOOLS {
            let message =
                format!("the tool list goes on past the limit of {MAX_TOOLS} tools or pages");
            return Err(ErrorData::internal_error(message, None));
        }
        if !cursors.insert(cursor.clone()) {
            return Err(ErrorData::internal_error(
                "the tool list repeats a cursor",
                None,
            ));
        }
        request = Some(PaginatedRequestParams::default().with_cursor(Some(cursor)));
    }
}
