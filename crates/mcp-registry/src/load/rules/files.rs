//! Gathers the rules that hold for one config, from it and from its client's other files.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::gemini::{self, Policies};
use super::list::{Filter, Naming, RuleList};
use super::servers::ServerRules;
use super::tools::ToolRules;
use crate::Transport;
use crate::file::{self, FileError, FileErrorKind};
use crate::load::budget::Budget;
use crate::load::client::Client;
use crate::load::context::Context;
use crate::load::layout::{Layout, is_overlay};
use crate::load::note::ProblemKind;
use crate::load::places::{self, ENABLEMENT_FILE, Place};
use crate::load::syntax::{self, Format, Node};

pub(in crate::load) struct Rules {
    servers: ServerRules,
    tools: Vec<RuleList>,
    /// The client's other configs that could not be read.
    pub(in crate::load) unreadable: Vec<FileError>,
}

impl Rules {
    /// The rules for the config at `path`, which has been parsed into `root` and `layout`.
    ///
    /// A config in one of its client's usual places obeys all of that client's files. Any other
    /// obeys only the files of rules that lie beside it.
    pub(in crate::load) fn gather(
        context: &Context,
        path: &Path,
        root: &Node<'_>,
        layout: &Layout<'_>,
    ) -> Result<Self, FileError> {
        let mut context = context.clone();
        if let (None, Some(project)) = (&context.workspace, places::project_of(path)) {
            context.set_workspace(project);
        }
        let clients = places::clients_reading(path);
        let mut gathered = Gathered {
            context: &context,
            for_mcp_json: path.ends_with(".mcp.json"),
            servers: ServerRules::default(),
            tools: ToolRules::default(),
            policies: Policies::default(),
        };

        let real = |path: &Path| fs::canonicalize(path).ok();
        let (this_file, mut seen) = (real(path), HashSet::new());
        let mut is_wanted = |place: &Place| {
            clients.contains(&place.client)
                && real(&place.path).is_some_and(|real| seen.insert(real))
        };
        let (environment, workspace) = (&context.environment, context.workspace.as_deref());
        let mut configs = Vec::new();
        if !clients.is_empty() {
            configs = places::configs(environment, workspace);
            configs.retain(&mut is_wanted);
        }

        // In the order of the places, since a later file may lift an earlier one's rule.
        let position = configs
            .iter()
            .position(|place| real(&place.path) == this_file);
        let (before, after) = match position {
            Some(position) => (&configs[..position], &configs[position + 1..]),
            None => (&configs[..], &[][..]),
        };
        let mut unreadable = Vec::new();
        unreadable.extend(
            before
                .iter()
                .filter_map(|place| gathered.read_config(place).err()),
        );
        gathered
            .read_settings(root, layout.project)
            .map_err(|kind| FileError::new(path, kind))?;
        unreadable.extend(
            after
                .iter()
                .filter_map(|place| gathered.read_config(place).err()),
        );

        let beside = layout
            .client
            .and_then(|client| places::rules_beside(path, client));
        let mut files = places::rule_files(environment, workspace);
        files.retain(is_wanted);
        files
            .extend(beside.filter(|place| real(&place.path).is_some_and(|real| seen.insert(real))));
        for place in &files {
            gathered.read_rule_file(place)?;
        }

        let policies = gathered.policies.in_order();
        gathered.tools.add(Naming::Gemini, policies);
        Ok(Self {
            servers: gathered.servers,
            tools: gathered.tools.finish(),
            unreadable,
        })
    }

    /// Whether its id alone shows that a server is off.
    pub(in crate::load) fn is_off(&self, id: &str) -> bool {
        self.servers.is_off(id)
    }

    /// Whether a server's command or URL shows that it is off.
    pub(in crate::load) fn blocks(&self, id: &str, transport: &Transport) -> bool {
        self.servers.blocks(id, transport)
    }

    /// The tools that these rules leave to a server that goes by any of `ids`.
    pub(in crate::load) fn filter(
        &self,
        ids: &[&str],
        budget: &Budget,
    ) -> Result<Filter, ProblemKind> {
        let mut filter = Filter::default();
        for list in &self.tools {
            list.narrow(&mut filter, ids, budget)?;
        }
        Ok(filter)
    }
}

struct Gathered<'a> {
    context: &'a Context,
    /// `disabledMcpjsonServers` is only about that file.
    for_mcp_json: bool,
    servers: ServerRules,
    tools: ToolRules,
    policies: Policies,
}

impl Gathered<'_> {
    fn read_settings(
        &mut self,
        root: &Node<'_>,
        project: Option<&Node<'_>>,
    ) -> Result<(), FileErrorKind> {
        for section in [root].into_iter().chain(project) {
            self.servers.read(section, self.for_mcp_json)?;
        }
        self.tools.read(root)
    }

    fn read_config(&mut self, place: &Place) -> Result<(), FileError> {
        let context = self.context;
        with_tree(context, &place.path, |root, format| {
            let is_workspace = |key: &str| context.is_workspace(key);
            let layout =
                Layout::find(root, &place.path, format, Some(place.client), &is_workspace)?;
            let entries =
                (layout.servers.iter()).filter_map(|server| Some((server, server.entry?)));
            let is_overlay = |entry| is_overlay(entry, layout.client);
            let is_off =
                |entry: &Node<'_>| entry.get("enabled").and_then(Node::as_bool) == Some(false);
            let off = (entries.clone()).filter(|&(_, entry)| is_overlay(entry) && is_off(entry));
            self.servers.switch_off(off.map(|(server, _)| server.id));
            // Codex merges entries key by key, so a project that redefines a server keeps the user's lists.
            let are_inherited = place.client == Client::Codex && !place.in_workspace;
            let overlays = entries.filter(|&(_, entry)| are_inherited || is_overlay(entry));
            self.tools.read_overlays(overlays)?;
            self.read_settings(root, layout.project)
        })
    }

    fn read_rule_file(&mut self, place: &Place) -> Result<(), FileError> {
        let (context, path) = (self.context, &place.path);
        if path.ends_with(ENABLEMENT_FILE) {
            let ids = gemini::disabled_servers(&file::read_text(path)?)
                .map_err(|kind| FileError::new(path, kind))?;
            self.servers
                .switch_off_in_any_case(ids.iter().map(String::as_str));
            Ok(())
        } else if place.client == Client::GeminiCli {
            toml_files_in(path)?.iter().try_for_each(|path| {
                with_tree(context, path, |root, _| {
                    self.policies.read(root, !place.in_workspace)
                })
            })
        } else {
            with_tree(context, path, |root, _| self.read_settings(root, None))
        }
    }
}

fn with_tree(
    context: &Context,
    path: &Path,
    read: impl FnOnce(&Node<'_>, Format) -> Result<(), FileErrorKind>,
) -> Result<(), FileError> {
    let fail = |kind| FileError::new(path, kind);
    let bytes = file::read_bytes(path).map_err(fail)?;
    let text = file::decode(&bytes).map_err(fail)?;
    let is_workspace = |key: &str| context.is_workspace(key);
    syntax::with_tree(path, &text, &is_workspace, |root, format, _| {
        read(root, format).map_err(fail)
    })
}

fn toml_files_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let files =
        fs::read_dir(folder).map_err(|error| FileError::new(folder, FileErrorKind::Read(error)))?;
    let mut paths = Vec::from_iter(files.flatten().map(|file| file.path()));
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.sort();
    Ok(paths)
}
