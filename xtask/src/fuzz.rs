//! `cargo xtask fuzz`

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use xshell::{Shell, cmd};

use crate::workspace;

/// The coverage that cargo-fuzz asks for. Safe code needs no sanitizer, so stable Rust will do.
const RUSTFLAGS: [&str; 6] = [
    "--cfg fuzzing",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The targets of xtask/fuzz/src/bin to run [default: all]
    targets: Vec<String>,
    /// How long to run each target
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Run one target on a saved input instead
    #[arg(
        long,
        value_name = "FILE",
        requires = "targets",
        conflicts_with = "seconds"
    )]
    replay: Option<PathBuf>,
}

pub fn run(sh: &Shell, args: &Args) -> anyhow::Result<()> {
    let mut targets = args.targets.clone();
    if targets.is_empty() {
        let files = sh.read_dir("xtask/fuzz/src/bin")?;
        let names = files.iter().filter_map(|file| file.file_stem()?.to_str());
        targets.extend(names.map(str::to_owned));
    }
    let folder = workspace::build_folder(sh, "fuzz")?;
    let binaries = build(sh, &folder, &targets)?;
    // A target that is stopped cannot remove its own files.
    let scratch = sh.create_temp_dir()?;
    sh.set_var("TMPDIR", scratch.path());

    let mut failed = Vec::new();
    for target in &targets {
        let arguments = match &args.replay {
            Some(input) => vec![std::path::absolute(input)?.display().to_string()],
            None => search_arguments(sh, &folder, target, args.seconds)?,
        };
        if let Err(error) = sh.cmd(binaries.join(target)).args(arguments).run() {
            eprintln!("{error}");
            failed.push(target);
        }
    }
    ensure!(
        failed.is_empty(),
        "these targets failed: {failed:?}; repeat one with: cargo xtask fuzz TARGET --replay {}",
        folder.join("findings/FILE").display()
    );
    Ok(())
}

/// Returns the folder that holds the binaries.
fn build(sh: &Shell, folder: &Path, targets: &[String]) -> anyhow::Result<PathBuf> {
    // Naming the host keeps the flags away from build scripts, which do not link libFuzzer.
    let host = cmd!(sh, "rustc --print host-tuple").read()?;
    let build = folder.join("build");
    cmd!(
        sh,
        "cargo build --release --manifest-path xtask/fuzz/Cargo.toml --target {host} --target-dir {build}"
    )
    .args(targets.iter().flat_map(|target| ["--bin", target]))
    .env("RUSTFLAGS", RUSTFLAGS.join(" "))
    .run()
    .context("cannot build the targets; libFuzzer needs Linux or macOS, and a C++ compiler")?;
    Ok(build.join(host).join("release"))
}

fn search_arguments(
    sh: &Shell,
    folder: &Path,
    target: &str,
    seconds: u32,
) -> anyhow::Result<Vec<String>> {
    let findings = sh.create_dir(folder.join("findings"))?;
    let corpus = sh.create_dir(folder.join("corpus").join(target))?;
    let mut arguments = vec![
        format!("-max_total_time={seconds}"),
        format!("-artifact_prefix={}/{target}-", findings.display()),
        "-timeout=60".to_owned(),
        "-max_len=2048".to_owned(),
        "-len_control=0".to_owned(),
        "-verbosity=0".to_owned(),
        "-print_final_stats=1".to_owned(),
        // libFuzzer adds to the first folder only.
        corpus.display().to_string(),
    ];
    let inputs = format!("xtask/fuzz/inputs/{target}");
    if sh.path_exists(&inputs) {
        arguments.extend([
            format!("{inputs}/seeds"),
            format!("-dict={inputs}/words.dict"),
        ]);
    }
    Ok(arguments)
}
