mod properties;
mod results;

use mcp_fields::{Outcome, Selection};
use serde_json::Value;

/// A tool's result.
#[derive(Clone, Debug, PartialEq)]
struct Copies {
    texts: Vec<String>,
    structured: Option<Value>,
}

impl Copies {
    fn new<T: ToString>(
        texts: impl IntoIterator<Item = T>,
        structured: impl Into<Option<Value>>,
    ) -> Self {
        Self {
            texts: texts.into_iter().map(|text| text.to_string()).collect(),
            structured: structured.into(),
        }
    }

    fn pruned(&self, selection: &Selection) -> (Self, Outcome) {
        let mut pruned = self.clone();
        let outcome = selection.prune_result(&mut pruned.texts, pruned.structured.as_mut());
        (pruned, outcome)
    }
}
