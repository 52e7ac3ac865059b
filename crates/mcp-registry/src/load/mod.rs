//! From a client's config file to checked entries.
//!
//! `syntax` parses any format into one tree, `layout` finds the servers in it, and `entry` converts each.

mod budget;
mod client;
mod config;
mod entry;
mod env_file;
mod layout;
mod note;
mod places;
mod reference;
mod switches;
mod syntax;
mod tool_rules;
mod variables;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use client::Client;
pub use config::{Config, Discovered, LoadError};
pub use note::{Note, Problem, ProblemKind, Warning, WarningKind};
pub use places::Place;

use crate::file::{self, FileError};
use crate::{Environment, Platform, Registry, Secret};
use budget::Budget;
use entry::Source;
use layout::Layout;
use switches::Switches;
use syntax::Format;

/// Reads the config files of MCP clients. It reads files and never runs anything.
///
/// ```
/// # #[cfg(feature = "json")] {
/// use mcp_registry::{Environment, Loader};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("mcp.json");
/// std::fs::write(&path, r#"{ "mcpServers": {
///     "wiki": { "url": "https://wiki.example/mcp", "headers": { "X-Key": "${WIKI_KEY}" } },
///     "typo": { "comand": "notes-mcp" },
/// } }"#)?;
///
/// let config = Loader::new(Environment::empty().with("WIKI_KEY", "hunter2")).load(&path)?;
/// assert!(config.registry.ids().eq(["wiki"]));
/// assert_eq!(config.problems[0].id(), Some("typo"));
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader {
    environment: Environment,
    workspace: Option<PathBuf>,
    inputs: BTreeMap<String, Secret>,
}

impl Loader {
    /// Takes variables, the home folder and the platform from `environment` alone.
    pub fn new(environment: Environment) -> Self {
        Self {
            environment,
            workspace: None,
            inputs: BTreeMap::new(),
        }
    }

    /// Sets the project's folder: `${workspaceFolder}`, the project to read in `~/.claude.json`, and
    /// where to discover project files. Those name programs to run, so give only a folder that the user trusts.
    #[must_use]
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        // A path of another platform is kept as it is.
        let is_foreign = !folder.is_absolute() && is_rooted(&folder.to_string_lossy());
        self.workspace = Some(if is_foreign {
            folder
        } else {
            without_dots(&folder)
        });
        self
    }

    /// Answers a `${input:id}` prompt.
    #[must_use]
    pub fn input(mut self, id: impl Into<String>, value: impl Into<String>) -> Self {
        self.inputs.insert(id.into(), Secret::new(value));
        self
    }

    /// Loads one file, telling its client from its path or else its keys.
    ///
    /// A bad entry becomes one of [`Config::problems`], and the others load.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Config, FileError> {
        let path = path.as_ref();
        self.load_file(path, Client::from_path(path), &[])
    }

    /// Loads one file as a certain client's, which settles the unit of `timeout` and whether `$NAME` is a variable.
    pub fn load_as(&self, path: impl AsRef<Path>, client: Client) -> Result<Config, FileError> {
        self.load_file(path.as_ref(), Some(client), &[])
    }

    /// Loads one file, and fails if any entry is bad.
    pub fn load_strict(&self, path: impl AsRef<Path>) -> Result<Registry, LoadError> {
        self.load(path)?.strict()
    }

    /// Everywhere that a client may keep a config, whether or not a file is there: the user's, then the workspace's.
    pub fn places(&self) -> Vec<Place> {
        places::all(&self.environment, self.workspace.as_deref())
    }

    /// Loads each of [`Loader::places`] that exists. [`Discovered::registry`] merges them.
    ///
    /// ```no_run
    /// use mcp_registry::{Environment, Loader};
    ///
    /// print!("{}", Loader::new(Environment::current()).discover().registry());
    /// ```
    pub fn discover(&self) -> Discovered {
        let load = |place: &Place, others: &[Switches]| {
            let config = self.load_file(&place.path, Some(place.client), others)?;
            Ok(Config {
                in_workspace: place.in_workspace,
                ..config
            })
        };
        let mut places = self.places();
        places.retain(|place| place.path.exists());
        let alone: Vec<Result<_, FileError>> =
            places.iter().map(|place| load(place, &[])).collect();
        // One file can switch off a server that another defines, which then needs none of its variables.
        let switches: Vec<_> = places
            .iter()
            .zip(&alone)
            .filter_map(|(place, config)| Some((place, config.as_ref().ok()?.switches.clone())))
            .filter(|(_, switches)| !switches.is_empty())
            .collect();

        let mut discovered = Discovered::default();
        for (place, alone) in places.iter().zip(alone) {
            let others: Vec<_> = switches
                .iter()
                .filter(|(other, _)| other.client == place.client && *other != place)
                .map(|(_, switches)| switches.clone())
                .collect();
            match if others.is_empty() {
                alone
            } else {
                load(place, &others)
            } {
                Ok(config) => discovered.configs.push(config),
                Err(error) => discovered.errors.push(error),
            }
        }
        discovered
    }

    fn load_file(
        &self,
        path: &Path,
        client: Option<Client>,
        others: &[Switches],
    ) -> Result<Config, FileError> {
        let fail = |kind| FileError::new(path, kind);
        let bytes = file::read_bytes(path).map_err(fail)?;
        let text = file::decode(&bytes).map_err(fail)?;
        let (format, budget, scratch) = (
            Format::of(path, &text),
            Budget::after(&text),
            OnceCell::new(),
        );
        let is_workspace = |key: &str| self.is_workspace(key);
        let root = syntax::parse(format, &text, &scratch, &budget, &is_workspace).map_err(fail)?;
        let layout = Layout::find(&root, path, format, client, &is_workspace).map_err(fail)?;
        let [here, elsewhere] = Switches::find(&root, &layout, path)?;

        let mut config = Config::empty(path, &layout, elsewhere);
        let source = Source {
            loader: self,
            path,
            format,
            switches: others.iter().chain([&here]).collect(),
            layout: &layout,
            budget: &budget,
        };
        for server in &layout.servers {
            entry::convert(&source, server, &mut config);
            budget.check().map_err(fail)?;
        }
        Ok(config)
    }

    /// Whether a key of `projects` in `~/.claude.json` names the workspace.
    fn is_workspace(&self, key: &str) -> bool {
        let plain = |path: &str| {
            let path = path.replace('\\', "/").trim_end_matches('/').to_owned();
            match self.environment.platform() {
                Platform::Windows => path.to_lowercase(),
                _ => path,
            }
        };
        let workspace = self.workspace.as_deref().and_then(Path::to_str);
        workspace.is_some_and(|workspace| plain(workspace) == plain(key))
    }
}

/// Whether a path starts from a root or a drive on any platform.
fn is_rooted(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}

/// A folder as clients record it: absolute, with no `.` or `..`.
fn without_dots(folder: &Path) -> PathBuf {
    let absolute = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    absolute
        .components()
        .fold(PathBuf::new(), |mut path, component| {
            match component {
                std::path::Component::ParentDir => drop(path.pop()),
                component => path.push(component),
            }
            path
        })
}
