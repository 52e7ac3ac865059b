//! `cargo xtask fuzz`

use xshell::Shell;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Shell, _: &Args) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
