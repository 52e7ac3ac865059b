//! Types, lints and formatting of the TypeScript and Python under `xtask`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use xshell::{Shell, cmd};

use super::{
    install::{Installed, Python},
    process::{quietly, side_by_side},
};
use crate::workspace;

/// The only file that is written for `mcp` 1.
const OLD_CLIENT: &str = "interop/clients/v1.py";

pub fn run(installed: &Installed) -> anyhow::Result<String> {
    let languages: [fn(&Installed) -> _; 2] = [typescript, python];
    Ok(side_by_side(&languages, |check| check(installed))?.join("; "))
}

fn typescript(installed: &Installed) -> anyhow::Result<String> {
    let sh = installed.shell()?;
    quietly(cmd!(sh, "node node_modules/typescript/bin/tsc"))?;
    quietly(cmd!(
        sh,
        "node node_modules/eslint/bin/eslint.js --max-warnings 0 clients"
    ))?;
    quietly(cmd!(
        sh,
        "node node_modules/prettier/bin/prettier.cjs --check clients eslint.config.js"
    ))?;
    Ok("tsc, eslint and prettier".into())
}

fn python(installed: &Installed) -> anyhow::Result<String> {
    let sh = installed.shell()?;
    let tools = installed.python(Python::Mcp2);
    let files = &python_files(&sh, &workspace::root().join("xtask"))?;
    quietly(cmd!(
        sh,
        "{tools} -m ruff check --config pyproject.toml {files...}"
    ))?;
    quietly(cmd!(
        sh,
        "{tools} -m ruff format --diff --config pyproject.toml {files...}"
    ))?;

    let mut environments = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let environment = if file.ends_with(OLD_CLIENT) {
            Python::Mcp1
        } else {
            Python::Mcp2
        };
        environments.entry(environment).or_default().push(file);
    }
    for (environment, files) in environments {
        let (name, python) = (environment.name(), installed.python(environment));
        quietly(cmd!(
            sh,
            "{tools} -m mypy --python-executable {python} --cache-dir {name}/mypy {files...}"
        ))?;
    }
    Ok(format!("ruff and mypy on {} files", files.len()))
}

fn python_files(sh: &Shell, folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in sh.read_dir(folder)? {
        if path.is_dir()
            && !["target", "node_modules", ".venv"]
                .iter()
                .any(|name| path.ends_with(name))
        {
            files.extend(python_files(sh, &path)?);
        } else if path.extension().is_some_and(|extension| extension == "py") {
            files.push(path);
        }
    }
    Ok(files)
}
