//! Where things are, and what the workspace holds.

use std::path::{Path, PathBuf};

use anyhow::Context;
use xshell::{Shell, cmd};

/// A crate that is published.
#[derive(Debug)]
pub struct Package {
    pub name: String,
    pub features: Vec<String>,
}

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is inside the workspace")
}

/// A folder under `target` for one task's downloads and results.
pub fn build_folder(sh: &Shell, task: &str) -> anyhow::Result<PathBuf> {
    Ok(sh.create_dir(root().join("target").join(task))?)
}

pub fn published_packages(sh: &Shell) -> anyhow::Result<Vec<Package>> {
    let metadata = cmd!(sh, "cargo metadata --no-deps --format-version 1").read()?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("no packages")?;
    let published = packages
        .iter()
        .filter(|package| package["publish"].is_null());
    published
        .map(|package| {
            let features = package["features"].as_object().context("no features")?;
            Ok(Package {
                name: package["name"].as_str().context("no name")?.to_owned(),
                features: features
                    .keys()
                    .filter(|&name| name != "default")
                    .cloned()
                    .collect(),
            })
        })
        .collect()
}
