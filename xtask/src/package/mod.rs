//! `cargo xtask package`

mod archives;
mod users;

use anyhow::Context;
use xshell::Shell;

use self::users::Source;
use crate::workspace;

/// The crates that work with any SDK, and know nothing of each other.
pub const SDK_FREE: [&str; 5] = [
    "mcp-fields",
    "mcp-registry",
    "mcp-roots",
    "mcp-schema-mutation",
    "mcp-toolconfig",
];

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(sh: &Shell, _: &Args) -> anyhow::Result<()> {
    let packages = workspace::published_packages(sh)?;
    let crates: Vec<_> = packages.iter().map(|it| it.name.as_str()).collect();
    let outside = sh.create_temp_dir()?;
    let unpacked = sh.create_dir(outside.path().join("unpacked"))?;
    archives::build_and_unpack(sh, &crates, &unpacked)?;

    for source in [Source::Packages(unpacked), Source::git(sh)?] {
        users::run(&crates, &source, outside.path())
            .with_context(|| format!("cannot use the crates from {source}"))?;
    }
    Ok(())
}
