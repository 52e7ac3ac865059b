//! The checks that take another compiler: one that `.ci/run` installed, or else one of rustup's.

use std::{env, path::PathBuf};

use anyhow::{Context, ensure};
use xshell::{Cmd, Shell, cmd};

use crate::workspace;

const MSRV: &str = env!("CARGO_PKG_RUST_VERSION");
const PLATFORMS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];

/// The folder that a compiler is installed in.
#[derive(Debug)]
pub struct Toolchain(PathBuf);

impl Toolchain {
    fn installed(name: &str) -> Option<Self> {
        let folder = workspace::root().join("target/tools").join(name);
        folder.join("bin").exists().then_some(Self(folder))
    }

    fn command<'a>(&self, sh: &'a Shell, program: &str) -> anyhow::Result<Cmd<'a>> {
        let (bin, path) = (self.0.join("bin"), env::var_os("PATH").unwrap_or_default());
        let path = env::join_paths([bin.clone()].into_iter().chain(env::split_paths(&path)))?;
        let command = sh.cmd(bin.join(program)).env("PATH", path);
        // Cargo hands these to xtask, and they lead to the default toolchain.
        Ok(command.env_remove("CARGO").env_remove("LD_LIBRARY_PATH"))
    }

    fn has_std_for(&self, platform: &str) -> bool {
        self.0.join("lib/rustlib").join(platform).exists()
    }
}

pub fn oldest(sh: &Shell) -> anyhow::Result<Toolchain> {
    let toolchain = match Toolchain::installed("msrv") {
        Some(toolchain) => toolchain,
        None => cmd!(sh, "rustup run {MSRV} rustc --print sysroot")
            .read()
            .map(|sysroot| Toolchain(sysroot.into()))
            .with_context(|| {
                format!(
                    "Rust {MSRV} is missing; use .ci/run, or run: rustup toolchain install {MSRV}"
                )
            })?,
    };
    let version = toolchain.command(sh, "rustc")?.arg("--version").read()?;
    ensure!(
        version.starts_with(&format!("rustc {MSRV}")),
        "the MSRV is {MSRV}, but .ci/run installed {version}"
    );
    Ok(toolchain)
}

pub fn cross(sh: &Shell) -> anyhow::Result<Toolchain> {
    let toolchain = match Toolchain::installed("cross") {
        Some(toolchain) => toolchain,
        None => Toolchain(cmd!(sh, "rustc --print sysroot").read()?.into()),
    };
    ensure!(
        PLATFORMS.iter().all(|name| toolchain.has_std_for(name)),
        "a standard library is missing; use .ci/run, or run: rustup target add {}",
        PLATFORMS.join(" ")
    );
    Ok(toolchain)
}

pub fn check_msrv(sh: &Shell) -> anyhow::Result<()> {
    let packages = workspace::published_packages(sh)?;
    let cargo = oldest(sh)?.command(sh, "cargo")?;
    Ok(cargo
        .args(["check", "--all-features"])
        .args(packages.iter().flat_map(|it| ["--package", &it.name]))
        .run()?)
}

pub fn lint_platforms(sh: &Shell) -> anyhow::Result<()> {
    let mut clippy = cross(sh)?.command(sh, "cargo-clippy")?;
    clippy = clippy.args([
        "clippy",
        "--workspace",
        "--all-features",
        "--all-targets",
        "--keep-going",
    ]);
    let stand_in = workspace::root().join("xtask/src/ci/no-compiler.sh");
    for platform in PLATFORMS {
        clippy = clippy
            .args(["--target", platform])
            .env(format!("CC_{platform}"), &stand_in)
            .env(format!("AR_{platform}"), &stand_in);
    }
    Ok(clippy.args(["--", "-D", "warnings"]).run()?)
}
