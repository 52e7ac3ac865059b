//! The `find_tools` tool.

use std::sync::{Arc, Mutex};

use mcp_toolconfig::search::{Document, Index};
use serde_json::{Value, json};

use super::{FIND, signature};
use crate::{Answer, JsonObject, Tool, lock};

/// How many tools a query in words gives.
const MAX_MATCHES: usize = 5;
/// How many definitions one query can ask for by name.
const MAX_DEFINITIONS: usize = 50;
const META_KEY: &str = "mcp-toolkit/tools";

/// The index of the last list that was searched. It serves every caller.
#[derive(Default)]
pub(crate) struct CachedIndex(Mutex<Option<Arc<IndexedTools>>>);

type IndexedTools = (Vec<Tool>, Index);

/// The tools that fit a query, best first.
pub(crate) struct Found {
    pub tools: Vec<Tool>,
    /// Whether the query gave their names.
    are_named: bool,
}

impl CachedIndex {
    /// `describe` gives a tool as this caller is shown it.
    pub fn find(
        &self,
        tools: &[Tool],
        arguments: &JsonObject,
        is_allowed: impl Fn(&Tool) -> bool,
        describe: impl Fn(&Tool) -> Tool,
    ) -> Result<Found, String> {
        let query = match arguments.get("query") {
            Some(Value::String(query)) => query.clone(),
            Some(Value::Array(names)) => {
                Vec::from_iter(names.iter().filter_map(Value::as_str)).join(",")
            }
            _ => String::new(),
        };
        if query.trim().is_empty() {
            return Err(format!(
                "Send `query`: words for what you want to do, or names from the description of {FIND}."
            ));
        }
        let (_, index) = &*self.index_of(tools);
        let mut hits = index.search_among(&query, MAX_DEFINITIONS, |at| is_allowed(&tools[at]));
        let named = hits.iter().take_while(|hit| hit.is_named).count();
        hits.truncate(if named > 0 { named } else { MAX_MATCHES });
        Ok(Found {
            tools: Vec::from_iter(hits.iter().map(|hit| describe(&tools[hit.position]))),
            are_named: named > 0,
        })
    }

    fn index_of(&self, tools: &[Tool]) -> Arc<IndexedTools> {
        let known = lock(&self.0).clone();
        known.filter(|known| known.0 == tools).unwrap_or_else(|| {
            let built = Arc::new((tools.to_vec(), Index::new(tools.iter().map(document))));
            *lock(&self.0) = Some(Arc::clone(&built));
            built
        })
    }
}

impl Found {
    pub fn answer(&self) -> Answer {
        let text = if self.tools.is_empty() {
            format!("No tool matches. Try other words, or a name from the description of {FIND}.")
        } else if self.are_named {
            json!(self.tools).to_string()
        } else {
            Vec::from_iter(self.tools.iter().map(signature::line)).join("\n")
        };
        let names = self.tools.iter().map(|tool| &*tool.name).collect();
        let mut answer = Answer::text(text);
        answer.meta.insert(META_KEY.to_owned(), names);
        answer
    }
}

fn document(tool: &Tool) -> Document<'_> {
    let annotated = || tool.rest.get("annotations")?.get("title");
    let title = tool.rest.get("title").or_else(annotated);
    Document::new(tool.subject())
        .title(title.and_then(Value::as_str).unwrap_or_default())
        .description(tool.description())
        .input_schema(&tool.input_schema)
}
