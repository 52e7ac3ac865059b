use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
    process::Command,
};

/// The top of the repository.
pub fn root() -> &'static Path {
    let harness = Path::new(env!("CARGO_MANIFEST_DIR"));
    harness
        .ancestors()
        .nth(3)
        .expect("the harness is inside the repository")
}

/// Cargo, in the main workspace.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}

/// Runs a command to its end. Panics if it fails.
pub fn run(command: &mut Command) {
    let status = command
        .status()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

/// Builds `mcp-toolkit` as `cargo install` would, and returns its path.
pub fn toolkit_binary() -> PathBuf {
    run(cargo().args([
        "build",
        "--release",
        "--package",
        "mcp-toolkit-cli",
        "--target-dir",
        "target",
    ]));
    root().join(format!("target/release/mcp-toolkit{EXE_SUFFIX}"))
}
