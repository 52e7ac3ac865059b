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
mod syntax;
mod tool_rules;
mod variables;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

pub use client::Client;
pub use config::{Config, Discovered, LoadError};
pub use note::{Note, Problem, ProblemKind, Warning, WarningKind};
pub use places::Place;

use crate::file::{self, FileError, FileErrorKind};
use crate::{Environment, Platform, Registry, Secret};
use budget::Budget;
use entry::Source;
use layout::Layout;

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
        let is_rooted =
            folder.has_root() || folder.as_os_str().as_encoded_bytes().get(1) == Some(&b':');
        self.workspace = Some(if is_rooted {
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
        self.load_file(path, Client::from_path(path), &HashSet::new())
    }

    /// Loads one file as a certain client's, which settles the unit of `timeout` and whether `$NAME` is a variable.
    pub fn load_as(&self, path: impl AsRef<Path>, client: Client) -> Result<Config, FileError> {
        self.load_file(path.as_ref(), Some(client), &HashSet::new())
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
        let mut discovered = Discovered::default();
        for place in self
            .places()
            .into_iter()
            .filter(|place| place.path.exists())
        {
            // A user's file can switch off a server that the workspace's file defines.
            let earlier = discovered
                .configs
                .iter()
                .filter(|config| config.client == Some(place.client));
            let switched_off = earlier
                .flat_map(|config| &config.switched_off)
                .cloned()
                .collect();
            match self.load_file(&place.path, Some(place.client), &switched_off) {
                Ok(config) => discovered.configs.push(Config {
                    in_workspace: place.in_workspace,
                    ..config
                }),
                Err(error) => discovered.errors.push(error),
            }
        }
        discovered
    }

    fn load_file(
        &self,
        path: &Path,
        client: Option<Client>,
        also_off: &HashSet<String>,
    ) -> Result<Config, FileError> {
        let fail = |kind| FileError::new(path, kind);
        let bytes = file::read_bytes(path).map_err(fail)?;
        let text = file::decode(&bytes).map_err(fail)?;
        let budget = Budget::after(&text);
        let is_workspace = |key: &str| self.is_workspace(key);
        let root = syntax::parse(path, &text, &budget, &is_workspace).map_err(fail)?;
        let mut layout = Layout::find(&root, path, client, &is_workspace).map_err(fail)?;
        layout.switch_off(also_off.iter().cloned());
        if layout.client == Some(Client::GeminiCli) {
            layout.switch_off(layout::gemini_disabled(path)?);
        }

        let mut config = Config::empty(path, &layout);
        let source = Source {
            loader: self,
            path,
            layout: &layout,
            budget: &budget,
        };
        for server in &layout.servers {
            entry::convert(&source, server, &mut config);
            if budget.is_spent() {
                return Err(fail(FileErrorKind::ExpandsTooFar));
            }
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

/// A relative folder as clients record it: absolute, with no `.` or `..`.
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
