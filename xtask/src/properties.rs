//! `cargo xtask proptest`

use std::hash::{BuildHasher, RandomState};

use anyhow::Context;
use xshell::{Shell, cmd};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Cases per property
    #[arg(long, default_value_t = 10_000)]
    cases: u32,
    /// The seed of an earlier run [default: a new one]
    #[arg(long)]
    seed: Option<u64>,
}

pub fn run(sh: &Shell, &Args { cases, seed }: &Args) -> anyhow::Result<()> {
    let seed = seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    println!("seed {seed}, {cases} cases per property");
    cmd!(
        sh,
        "cargo test --workspace --all-features --tests --no-fail-fast properties"
    )
    .env("PROPTEST_CASES", cases.to_string())
    .env("PROPTEST_RNG_SEED", seed.to_string())
    .run()
    .with_context(|| format!("repeat with: cargo xtask proptest --seed {seed} --cases {cases}"))
}
