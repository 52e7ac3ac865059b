//! Off switches that stand outside a server's entry. They hold in all of a client's files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::Client;
use super::layout::{Layout, shape};
use super::syntax::Node;
use crate::file::{self, FileError, FileErrorKind};

#[derive(Clone, Debug, Default)]
pub(super) struct Switches {
    /// Gemini CLI's lists do.
    ignores_case: bool,
    /// Empty if all are allowed.
    allowed: HashSet<String>,
    off: HashSet<String>,
}

impl Switches {
    /// Those that hold in this file, and those that hold in its client's other files.
    pub(super) fn find(
        root: &Node<'_>,
        layout: &Layout<'_>,
        path: &Path,
    ) -> Result<[Self; 2], FileError> {
        let fail = |kind| FileError::new(path, kind);
        let is_gemini = layout.client == Some(Client::GeminiCli);
        let gemini = root.get("mcp").filter(|_| is_gemini);
        let mut here = Self {
            ignores_case: is_gemini,
            ..Self::default()
        };
        let allowed = names(gemini, "allowed").map_err(fail)?;
        here.allowed = allowed.into_iter().map(|id| here.as_listed(id)).collect();
        here.switch_off(names(gemini, "excluded").map_err(fail)?);
        here.switch_off(names(layout.project, "disabledMcpServers").map_err(fail)?);
        if is_gemini {
            here.read_enablement(&path.with_file_name("mcp-server-enablement.json"))?;
        }

        let mut elsewhere = here.clone();
        elsewhere.switch_off(names(layout.project, "disabledMcpjsonServers").map_err(fail)?);
        let only_switches = layout.servers.iter().filter(|server| {
            server
                .entry
                .is_some_and(|entry| is_only_off_switch(entry, layout.client))
        });
        elsewhere.switch_off(only_switches.map(|server| server.id));
        Ok([here, elsewhere])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.allowed.is_empty() && self.off.is_empty()
    }

    pub(super) fn is_off(&self, id: &str) -> bool {
        let id = self.as_listed(id);
        self.off.contains(&id) || !(self.allowed.is_empty() || self.allowed.contains(&id))
    }

    fn switch_off<'a>(&mut self, ids: impl IntoIterator<Item = &'a str>) {
        for id in ids {
            self.off.insert(self.as_listed(id));
        }
    }

    fn as_listed(&self, id: &str) -> String {
        if self.ignores_case {
            id.trim().to_lowercase()
        } else {
            id.to_owned()
        }
    }

    /// What `gemini mcp disable` has recorded.
    fn read_enablement(&mut self, path: &Path) -> Result<(), FileError> {
        #[derive(Deserialize)]
        struct State {
            enabled: Option<bool>,
        }

        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        let text = file::read_text(path)?;
        let states: HashMap<String, State> = serde_json::from_str(&text).map_err(|error| {
            let kind = if error.is_data() {
                shape("each server's state", "like {\"enabled\": false}")
            } else {
                file::json_syntax(&error, &text, &text)
            };
            FileError::new(path, kind)
        })?;
        let off = states
            .iter()
            .filter(|(_, state)| state.enabled == Some(false));
        self.switch_off(off.map(|(id, _)| &**id));
        Ok(())
    }
}

/// Codex and opencode merge their files key by key, so `enabled = false` alone is a whole entry.
pub(super) fn is_only_off_switch(entry: &Node<'_>, client: Option<Client>) -> bool {
    matches!(client, Some(Client::Codex | Client::Opencode))
        && entry.members().len() == 1
        && entry.get("enabled").and_then(Node::as_bool) == Some(false)
}

fn names<'a>(parent: Option<&'a Node<'a>>, key: &str) -> Result<Vec<&'a str>, FileErrorKind> {
    match parent.and_then(|parent| parent.get(key)) {
        Some(list) => list
            .as_names()
            .ok_or_else(|| shape(&format!("`{key}`"), "a list of server names")),
        None => Ok(Vec::new()),
    }
}
