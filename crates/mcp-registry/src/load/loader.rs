use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::client::Client;
use super::config::{Config, Discovered, LoadError};
use super::context::Context;
use super::entry;
use super::layout::Layout;
use super::note::{Warning, WarningKind};
use super::places::{self, Place};
use super::rules::Rules;
use super::source::Source;
use super::syntax;
use crate::file::{self, FileError};
use crate::{Environment, Registry, Secret};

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
    pub(crate) context: Context,
}

impl Loader {
    /// Takes variables, the home folder and the platform from `environment` alone.
    pub fn new(environment: Environment) -> Self {
        let context = Context {
            environment,
            workspace: None,
            inputs: BTreeMap::new(),
        };
        Self { context }
    }

    /// Sets the project's folder: `${workspaceFolder}`, the project to read in `~/.claude.json`, and
    /// where to discover project files. Those name programs to run, so give only a folder that the user trusts.
    #[must_use]
    pub fn workspace(mut self, folder: impl Into<PathBuf>) -> Self {
        self.context.set_workspace(folder.into());
        self
    }

    /// Answers a `${input:id}` prompt.
    #[must_use]
    pub fn input(mut self, id: impl Into<String>, value: impl Into<String>) -> Self {
        self.context.inputs.insert(id.into(), Secret::new(value));
        self
    }

    /// Loads one file, telling its client from its path or else its keys.
    ///
    /// A bad entry becomes one of [`Config::problems`], and the others load. Off switches and tool
    /// rules are also read from the client's other files, such as the user's settings.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Config, FileError> {
        let path = path.as_ref();
        self.load_file(path, Client::from_path(path))
    }

    /// Loads one file as a certain client's, which settles the unit of `timeout` and whether `$NAME` is a variable.
    pub fn load_as(&self, path: impl AsRef<Path>, client: Client) -> Result<Config, FileError> {
        self.load_file(path.as_ref(), Some(client))
    }

    /// Loads one file, and fails if any entry is bad.
    pub fn load_strict(&self, path: impl AsRef<Path>) -> Result<Registry, LoadError> {
        self.load(path)?.strict()
    }

    /// Everywhere that a client may keep a config, whether or not a file is there: the user's, then the workspace's.
    pub fn places(&self) -> Vec<Place> {
        places::configs(&self.context.environment, self.context.workspace.as_deref())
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
        for place in self.places().iter().filter(|place| place.path.exists()) {
            match self.load_as(&place.path, place.client) {
                Ok(config) => discovered.configs.push(Config {
                    in_workspace: place.in_workspace,
                    ..config
                }),
                Err(error) => discovered.errors.push(error),
            }
        }
        discovered
    }

    fn load_file(&self, path: &Path, client: Option<Client>) -> Result<Config, FileError> {
        let fail = |kind| FileError::new(path, kind);
        let bytes = file::read_bytes(path).map_err(fail)?;
        let text = file::decode(&bytes).map_err(fail)?;
        let context = &self.context;
        let is_workspace = |key: &str| context.is_workspace(key);
        syntax::with_tree(path, &text, &is_workspace, |root, format, budget| {
            let layout = &Layout::find(root, path, format, client, &is_workspace).map_err(fail)?;
            read_servers(&Source {
                context,
                path,
                format,
                layout,
                rules: &Rules::gather(context, path, root, layout)?,
                budget,
                will_start: true,
            })
        })
    }
}

fn read_servers(source: &Source<'_>) -> Result<Config, FileError> {
    let Source { path, layout, .. } = *source;
    let mut config = Config {
        path: path.to_owned(),
        client: layout.client,
        registry: Registry::new(),
        problems: Vec::new(),
        warnings: file_warnings(source),
        in_workspace: false,
        project_ids: layout.project_ids.iter().map(|&id| id.to_owned()).collect(),
    };
    for server in &layout.servers {
        match entry::read(source, server, &mut config.warnings) {
            Ok(Some(entry)) => drop(config.registry.replace(entry)),
            Ok(None) => {}
            Err(problem) => config.problems.push(*problem),
        }
        (source.budget.check()).map_err(|kind| FileError::new(path, kind))?;
    }
    Ok(config)
}

fn file_warnings(source: &Source<'_>) -> Vec<Warning> {
    let unreadable =
        source
            .rules
            .unreadable
            .iter()
            .map(|error| WarningKind::OtherConfigUnreadable {
                cause: error.to_string(),
            });
    let no_section = source
        .layout
        .lacks_section
        .then_some(WarningKind::NoServerSection);
    let warning = |kind| Warning {
        path: source.path.to_owned(),
        id: None,
        key: None,
        kind,
    };
    no_section
        .into_iter()
        .chain(unreadable)
        .map(warning)
        .collect()
}
