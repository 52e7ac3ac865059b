//! `cargo xtask ci`

use std::time::Instant;

use anyhow::Context;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::workspace;

/// The workspaces beside the main one.
const SIDE_MANIFESTS: [&str; 1] = ["xtask/bench/Cargo.toml"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The checks to run [default: all]
    checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Check {
    /// rustfmt
    Format,
    /// The README's test command
    Test,
    /// The libraries' tests without serde_json's `preserve_order` and `arbitrary_precision`
    PlainJson,
    /// clippy on all code, with warnings denied
    Clippy,
    /// Each crate with no feature, and with each feature alone
    Features,
    /// rustdoc, with warnings denied
    Docs,
    /// cargo-deny: bans, licences and sources
    Deny,
}

pub fn run(sh: &Shell, args: &Args) -> anyhow::Result<()> {
    let checks = if args.checks.is_empty() {
        Check::value_variants()
    } else {
        &args.checks
    };
    for check in checks {
        let start = Instant::now();
        check
            .run(sh)
            .with_context(|| format!("check {check:?} failed"))?;
        eprintln!("check {check:?} passed in {:.0?}", start.elapsed());
    }
    Ok(())
}

impl Check {
    fn run(self, sh: &Shell) -> anyhow::Result<()> {
        let manifests = ["Cargo.toml"].into_iter().chain(SIDE_MANIFESTS);
        match self {
            Self::Format => {
                for manifest in manifests {
                    cmd!(sh, "cargo fmt --manifest-path {manifest} --all --check").run()?;
                }
            }
            Self::Test => cmd!(sh, "cargo test --workspace --all-features --locked").run()?,
            // The binary is what turns those features on for the whole workspace.
            Self::PlainJson => {
                cmd!(
                    sh,
                    "cargo test --workspace --exclude mcp-toolkit-cli --all-features --tests"
                )
                .run()?;
            }
            Self::Clippy => {
                for manifest in manifests {
                    cmd!(sh, "cargo clippy --manifest-path {manifest} --workspace --all-targets --all-features -- -D warnings").run()?;
                }
            }
            Self::Features => each_feature_alone(sh)?,
            Self::Docs => cmd!(sh, "cargo doc --workspace --all-features --no-deps --lib")
                .env("RUSTDOCFLAGS", "-D warnings")
                .run()?,
            Self::Deny => {
                cmd!(sh, "cargo deny --all-features check bans licenses sources").run()?
            }
        }
        Ok(())
    }
}

fn each_feature_alone(sh: &Shell) -> anyhow::Result<()> {
    for workspace::Package { name, features } in workspace::published_packages(sh)? {
        for feature in [String::new()].into_iter().chain(features) {
            cmd!(
                sh,
                "cargo check --quiet --package {name} --no-default-features --features={feature}"
            )
            .run()?;
        }
    }
    Ok(())
}
