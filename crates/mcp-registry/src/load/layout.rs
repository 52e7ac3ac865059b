//! Where a file keeps its servers, and what it says about them outside their entries.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;

use super::Client;
use super::budget::Budget;
use super::syntax::{self, Format, Member, Node};
use super::tool_rules::ToolRules;
use crate::file::{self, FileError, FileErrorKind};

/// Every key that is looked at, at the top of a JSON file or of a project in it.
#[cfg(feature = "json")]
#[rustfmt::skip]
pub(super) const KEYS_READ: &[&str] = &[
    "mcpServers", "mcp_servers", "servers", "mcp.servers", "context_servers", "mcp", "inputs",
    "tools", "agent", "disabledMcpServers", "disabledMcpjsonServers",
];

pub(super) const COMMAND_KEYS: &[&str] = &["command", "cmd"];
pub(super) const URL_KEYS: &[&str] = &["httpUrl", "serverUrl", "url", "uri"];
/// Keys that show an object was meant as an entry, even with no command or URL.
pub(super) const DETAIL_KEYS: &[&str] = &["args", "env", "environment", "headers", "type"];

pub(super) struct Server<'a> {
    pub(super) id: &'a str,
    /// `None` if the id is repeated.
    pub(super) entry: Option<&'a Node<'a>>,
    /// From the workspace's section of `~/.claude.json`.
    pub(super) is_local: bool,
}

pub(super) struct Layout<'a> {
    pub(super) client: Option<Client>,
    pub(super) has_section: bool,
    pub(super) servers: Vec<Server<'a>>,
    pub(super) input_defaults: HashMap<&'a str, &'a str>,
    pub(super) tool_rules: ToolRules<'a>,
    /// Empty if all are allowed.
    allowed: HashSet<String>,
    off: HashSet<String>,
    off_in_workspace_file: Vec<&'a str>,
}

impl<'a> Layout<'a> {
    pub(super) fn find(
        root: &'a Node<'a>,
        path: &Path,
        known: Option<Client>,
        is_workspace: &dyn Fn(&str) -> bool,
    ) -> Result<Self, FileErrorKind> {
        if !matches!(root, Node::Map(_) | Node::Null) {
            return Err(shape(
                "the top level",
                "an object, such as {\"mcpServers\": {}}",
            ));
        }
        let (mut sections, implied) = sections(root, Format::of(path), known)?;
        let projects = root.get("projects").map_or(&[][..], Node::members);
        let project = projects
            .iter()
            .rfind(|(key, _)| is_workspace(key))
            .map(|(_, project)| project);
        let may_be_bare = matches!(known, None | Some(Client::ClaudeCode | Client::CopilotCli));
        if sections.is_empty() && may_be_bare && is_bare_map(root) {
            sections.push(root.members());
        }

        let mut servers = by_id(sections.iter().copied().flatten(), false);
        if let Some(local) = project.and_then(|project| project.get("mcpServers")) {
            servers.extend(by_id(
                section("the project's `mcpServers`", local)?.iter(),
                true,
            ));
        }
        let from_entries = || {
            servers
                .values()
                .find_map(|server| Client::from_entry(server.entry?))
        };
        let client = match (known, implied) {
            // Copilot CLI reads `.mcp.json` too.
            (Some(Client::ClaudeCode), _)
                if path.ends_with(".mcp.json") && from_entries() == Some(Client::CopilotCli) =>
            {
                Some(Client::CopilotCli)
            }
            // The second version of opencode's config has `mcp.servers` too.
            (None, Some(Client::VsCode)) if from_entries() == Some(Client::Opencode) => {
                Some(Client::Opencode)
            }
            _ => known
                .or(implied)
                .or(project.map(|_| Client::ClaudeCode))
                .or_else(from_entries),
        };

        let mcp = root.get("mcp");
        let gemini = mcp.filter(|_| client == Some(Client::GeminiCli));
        let off = [
            names(gemini, "excluded")?,
            names(project, "disabledMcpServers")?,
        ];
        let inputs = [root.get("inputs"), mcp.and_then(|mcp| mcp.get("inputs"))];
        let inputs = inputs
            .into_iter()
            .filter_map(|inputs| inputs?.as_list())
            .flatten();
        let allowed = names(gemini, "allowed")?.into_iter().flatten();
        Ok(Self {
            client,
            has_section: !sections.is_empty() || !projects.is_empty(),
            servers: servers.into_values().collect(),
            input_defaults: inputs
                .filter_map(|input| {
                    Some((
                        input.get("id")?.as_text()?,
                        input.get("default")?.as_scalar()?,
                    ))
                })
                .collect(),
            tool_rules: ToolRules::find(root, client),
            allowed: allowed.map(|id| as_listed(id, client)).collect(),
            off: off
                .into_iter()
                .flatten()
                .flatten()
                .map(|id| as_listed(id, client))
                .collect(),
            off_in_workspace_file: names(project, "disabledMcpjsonServers")?.unwrap_or_default(),
        })
    }

    pub(super) fn switch_off(&mut self, ids: impl IntoIterator<Item = String>) {
        self.off.extend(ids);
    }

    pub(super) fn is_off(&self, id: &str) -> bool {
        let id = as_listed(id, self.client);
        self.off.contains(&id) || !(self.allowed.is_empty() || self.allowed.contains(&id))
    }

    /// The ids that this file switches off in its client's other files.
    pub(super) fn off_elsewhere(&self) -> HashSet<String> {
        let in_workspace_file = self.off_in_workspace_file.iter().map(|&id| id.to_owned());
        self.off.iter().cloned().chain(in_workspace_file).collect()
    }
}

/// Gemini CLI's lists ignore case.
fn as_listed(id: &str, client: Option<Client>) -> String {
    match client {
        Some(Client::GeminiCli) => id.trim().to_lowercase(),
        _ => id.to_owned(),
    }
}

type Sections<'a> = Vec<&'a [Member<'a>]>;

/// Every top-level map of servers, and the client that their keys point to.
fn sections<'a>(
    root: &'a Node<'a>,
    format: Format,
    known: Option<Client>,
) -> Result<(Sections<'a>, Option<Client>), FileErrorKind> {
    let (mut sections, mut implied) = (Vec::new(), None);
    let has_mcp_servers = root.get("mcpServers").is_some();
    for (key, value) in root.members().iter().filter(|(_, value)| !is_entry(value)) {
        let nested = value.get("servers").filter(|servers| !is_entry(servers));
        let (client, servers) = match (&**key, nested) {
            ("mcpServers", _) => (None, Some(value)),
            ("mcp_servers", _) => (
                (format == Format::Toml).then_some(Client::Codex),
                Some(value),
            ),
            ("servers" | "mcp.servers", _) => (Some(Client::VsCode), Some(value)),
            ("context_servers", _) => (Some(Client::Zed), Some(value)),
            ("extensions", _) if format == Format::Yaml => (Some(Client::Goose), Some(value)),
            ("mcp", Some(servers)) => (Some(Client::VsCode), Some(servers)),
            ("mcp", None) if has_mcp_servers => (Some(Client::GeminiCli), None),
            ("mcp", None) if matches!(known, None | Some(Client::Opencode)) => {
                let has_servers = value.members().iter().any(|(_, member)| member.is_map());
                (
                    has_servers.then_some(Client::Opencode),
                    has_servers.then_some(value),
                )
            }
            _ => continue,
        };
        implied = implied.or(client);
        if let Some(servers) = servers {
            sections.push(section(&format!("`{key}`"), servers)?);
        }
    }
    Ok((sections, implied))
}

fn section<'a>(place: &str, node: &'a Node<'a>) -> Result<&'a [Member<'a>], FileErrorKind> {
    if matches!(node, Node::Map(_) | Node::Null) || node.as_list().is_some_and(<[_]>::is_empty) {
        Ok(node.members())
    } else {
        Err(shape(place, "an object with each server under its name"))
    }
}

fn by_id<'a>(
    members: impl Iterator<Item = &'a Member<'a>>,
    is_local: bool,
) -> IndexMap<&'a str, Server<'a>> {
    let mut servers = IndexMap::new();
    for (id, entry) in members.filter(|member| !is_remark(member)) {
        servers
            .entry(&**id)
            .and_modify(|server: &mut Server<'_>| server.entry = None)
            .or_insert(Server {
                id,
                entry: Some(entry),
                is_local,
            });
    }
    servers
}

/// Such as `"$schema": "..."` or `"//": "..."`.
fn is_remark((key, value): &Member<'_>) -> bool {
    !value.is_map() && key.starts_with(['$', '/', '_', '#'])
}

fn is_entry(node: &Node<'_>) -> bool {
    let mut targets = COMMAND_KEYS
        .iter()
        .chain(URL_KEYS)
        .filter_map(|key| node.get(key));
    targets.any(|target| !target.is_map())
}

fn is_bare_map(root: &Node<'_>) -> bool {
    let values = || {
        root.members()
            .iter()
            .filter(|member| !is_remark(member))
            .map(|(_, value)| value)
    };
    let is_meant_as_entry =
        |value| is_entry(value) || DETAIL_KEYS.iter().any(|key| value.get(key).is_some());
    values().any(is_entry) && values().all(is_meant_as_entry)
}

fn names<'a>(
    parent: Option<&'a Node<'a>>,
    key: &str,
) -> Result<Option<Vec<&'a str>>, FileErrorKind> {
    let list = parent.and_then(|parent| parent.get(key));
    list.map(|list| {
        list.as_names()
            .ok_or_else(|| shape(&format!("`{key}`"), "a list of server names"))
    })
    .transpose()
}

fn shape(place: &str, expected: &'static str) -> FileErrorKind {
    FileErrorKind::Shape {
        place: place.to_owned(),
        expected,
    }
}

/// The servers that `gemini mcp disable` has recorded beside the settings file, in lower case.
pub(super) fn gemini_disabled(settings: &Path) -> Result<Vec<String>, FileError> {
    let path = settings.with_file_name("mcp-server-enablement.json");
    if !path.exists() {
        return Ok(Vec::new());
    }
    let text = file::read_text(&path)?;
    let root = syntax::parse(&path, &text, &Budget::after(&text), &|_| false)
        .map_err(|kind| FileError::new(&path, kind))?;
    let is_off = |state: &Node<'_>| state.get("enabled").and_then(Node::as_bool) == Some(false);
    Ok(root
        .members()
        .iter()
        .filter(|(_, state)| is_off(state))
        .map(|(id, _)| id.to_string())
        .collect())
}
