use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use super::switches::Switches;
use super::{Client, Problem, Warning, WarningKind};
use crate::Registry;
use crate::file::FileError;

/// What one config file holds.
#[derive(Debug)]
pub struct Config {
    /// The file.
    pub path: PathBuf,
    /// The client that it belongs to, if that could be told.
    pub client: Option<Client>,
    /// The entries that loaded, in the file's order, switched-off ones included.
    pub registry: Registry,
    /// One for each entry that did not load.
    pub problems: Vec<Problem>,
    /// What was skipped or guessed at.
    pub warnings: Vec<Warning>,
    pub(super) in_workspace: bool,
    /// Those that hold in the same client's other files.
    pub(super) switches: Switches,
    /// Ids from this workspace's section of `~/.claude.json`, which beat the workspace's own files.
    pub(super) local: HashSet<String>,
}

impl Config {
    pub(super) fn empty(path: &Path, layout: &Layout<'_>, switches: Switches) -> Self {
        let no_section = layout.lacks_section.then(|| Warning {
            path: path.to_owned(),
            id: None,
            key: None,
            kind: WarningKind::NoServerSection,
        });
        let local = layout.servers.iter().filter(|server| server.is_local);
        Self {
            path: path.to_owned(),
            client: layout.client,
            registry: Registry::new(),
            problems: Vec::new(),
            warnings: no_section.into_iter().collect(),
            in_workspace: false,
            switches,
            local: local.map(|server| server.id.to_owned()).collect(),
        }
    }

    /// The registry, provided that every entry loaded.
    pub fn strict(self) -> Result<Registry, LoadError> {
        if self.problems.is_empty() {
            Ok(self.registry)
        } else {
            Err(LoadError::Entries(self.problems))
        }
    }
}

/// Why a strict load failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file as a whole is at fault.
    #[error(transparent)]
    File(#[from] FileError),
    /// Some entries are bad. Each is displayed on its own line.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Entries(Vec<Problem>),
}

/// The config files found in the clients' usual places.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Discovered {
    /// Those that could be read, in the order of [`Loader::places`](super::Loader::places).
    pub configs: Vec<Config>,
    /// Those that could not.
    pub errors: Vec<FileError>,
}

impl Discovered {
    /// Every server, once for each id.
    ///
    /// The workspace's section of `~/.claude.json` beats the workspace's files, which beat the user's.
    /// Among equals the earlier file wins.
    pub fn registry(&self) -> Registry {
        let mut entries: Vec<_> = self
            .configs
            .iter()
            .flat_map(|config| config.registry.iter().map(move |entry| (config, entry)))
            .collect();
        entries.sort_by_key(|(config, entry)| {
            (!config.local.contains(entry.id()), !config.in_workspace)
        });
        let mut registry = Registry::new();
        for (_, entry) in entries {
            if registry.get(entry.id()).is_none() {
                registry.replace(entry.clone());
            }
        }
        registry
    }
}
