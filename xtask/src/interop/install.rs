//! Puts the pinned packages and a copy of the scripts in `target/interop`, and builds the binaries.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::process::{quietly, side_by_side};
use crate::workspace;

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// The first Node.js that runs TypeScript as it is.
const OLDEST_NODE: [u32; 2] = [22, 18];
const OLDEST_PYTHON: [u32; 2] = [3, 11];

/// Copied, because Node.js looks for packages above a script and Python leaves caches beside one.
const SCRIPT_FOLDERS: [&str; 3] = ["clients", "gateway", "requirements"];
const SETTINGS: [&str; 5] = [
    "eslint.config.js",
    "package-lock.json",
    "package.json",
    "pyproject.toml",
    "tsconfig.json",
];

/// A Python environment, named for the major version of `mcp` in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Python {
    Mcp1,
    Mcp2,
}

impl Python {
    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp1 => "mcp1",
            Self::Mcp2 => "mcp2",
        }
    }
}

#[derive(Debug)]
pub struct Installed {
    pub folder: PathBuf,
    /// The `mcp-toolkit` binary.
    pub toolkit: PathBuf,
    /// The `interop-server` binary.
    pub server: PathBuf,
}

impl Installed {
    pub fn prepare(sh: &Shell) -> anyhow::Result<Self> {
        let node = require(sh, "node", Some(OLDEST_NODE))?;
        let python = require(sh, PYTHON, Some(OLDEST_PYTHON))?;
        require(sh, NPM, None)?;
        require(sh, "git", None)?;

        let messages = build(sh)?;
        let installed = Self {
            folder: workspace::build_folder(sh, "interop")?,
            toolkit: executable(&messages, "mcp-toolkit")?,
            server: executable(&messages, "interop-server")?,
        };
        installed.copy_scripts(sh)?;
        side_by_side(
            &[None, Some(Python::Mcp1), Some(Python::Mcp2)],
            |environment| match environment {
                None => installed.install_npm_packages(&node),
                Some(environment) => installed.install_pypi_packages(*environment, &python),
            },
        )?;
        Ok(installed)
    }

    /// A shell in the folder. One cannot be shared between threads.
    pub fn shell(&self) -> anyhow::Result<Shell> {
        let sh = Shell::new()?;
        sh.change_dir(&self.folder);
        Ok(sh)
    }

    pub fn python(&self, environment: Python) -> PathBuf {
        let program = if cfg!(windows) {
            "Scripts/python.exe"
        } else {
            "bin/python"
        };
        self.folder.join(environment.name()).join(program)
    }

    /// The script of one of the protocol's own npm packages.
    pub fn official(&self, package: &str) -> PathBuf {
        self.folder.join(format!(
            "node_modules/@modelcontextprotocol/{package}/dist/index.js"
        ))
    }

    /// An empty folder that is kept until the next run, for looking into a failure.
    pub fn scratch(&self, name: &str) -> anyhow::Result<PathBuf> {
        let (sh, folder) = (self.shell()?, Path::new("scratch").join(name));
        sh.remove_path(&folder)?;
        Ok(sh.create_dir(folder)?)
    }

    fn copy_scripts(&self, sh: &Shell) -> anyhow::Result<()> {
        let source = workspace::root().join("xtask/interop");
        for name in SETTINGS {
            sh.copy_file(source.join(name), &self.folder)?;
        }
        for name in SCRIPT_FOLDERS {
            sh.remove_path(self.folder.join(name))?;
            let copy = sh.create_dir(self.folder.join(name))?;
            for file in sh
                .read_dir(source.join(name))?
                .iter()
                .filter(|path| path.is_file())
            {
                sh.copy_file(file, &copy)?;
            }
        }
        Ok(())
    }

    fn install_npm_packages(&self, runtime: &str) -> anyhow::Result<()> {
        self.install("node_modules", "package-lock.json", runtime, |sh| {
            quietly(cmd!(
                sh,
                "{NPM} ci --include=dev --ignore-scripts --no-audit --no-fund"
            ))
        })
    }

    fn install_pypi_packages(&self, environment: Python, runtime: &str) -> anyhow::Result<()> {
        let (name, python) = (environment.name(), self.python(environment));
        let lock = format!("requirements/{name}.txt");
        self.install(name, &lock, runtime, |sh| {
            quietly(cmd!(sh, "{PYTHON} -m venv {name}"))?;
            quietly(cmd!(
                sh,
                "{python} -m pip install --no-deps --no-compile --requirement {lock}"
            ))
        })
    }

    /// Fills `folder` afresh, unless it was filled from the same lock file for the same runtime.
    fn install(
        &self,
        folder: &str,
        lock: &str,
        runtime: &str,
        fill: impl FnOnce(&Shell) -> anyhow::Result<String>,
    ) -> anyhow::Result<()> {
        let sh = self.shell()?;
        let stamp = Path::new(folder).join(".installed");
        let wanted = format!("{runtime}{}", sh.read_file(lock)?);
        if sh.read_file(&stamp).is_ok_and(|found| found == wanted) {
            return Ok(());
        }
        sh.remove_path(folder)?;
        fill(&sh).with_context(|| format!("cannot install {lock}"))?;
        Ok(sh.write_file(stamp, wanted)?)
    }
}

/// Returns what the program says its version is.
fn require(sh: &Shell, program: &str, oldest: Option<[u32; 2]>) -> anyhow::Result<String> {
    let version = quietly(cmd!(sh, "{program} --version"))
        .with_context(|| format!("this task needs `{program}` on PATH"))?;
    if let Some([major, minor]) = oldest {
        let numbers = version
            .trim_start_matches(|c: char| !c.is_ascii_digit())
            .split('.');
        ensure!(
            numbers
                .map_while(|number| number.parse::<u32>().ok())
                .ge([major, minor]),
            "this task needs `{program}` {major}.{minor} or later on PATH, and found {}",
            version.trim()
        );
    }
    Ok(version)
}

/// Returns cargo's messages. Asking for the examples too makes cargo choose the features that it
/// does for `cargo test --workspace --all-features`, so the two share one build.
fn build(sh: &Shell) -> anyhow::Result<String> {
    quietly(cmd!(
        sh,
        "cargo build --workspace --all-features --examples --bin mcp-toolkit --bin interop-server
            --message-format json-render-diagnostics --quiet"
    ))
}

fn executable(messages: &str, name: &str) -> anyhow::Result<PathBuf> {
    messages
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("cargo did not build {name}"))
}
