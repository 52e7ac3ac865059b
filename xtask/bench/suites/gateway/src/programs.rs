//! Builds the gateway and installs its peers, once, in the build folder.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const SUITE: &str = env!("CARGO_MANIFEST_DIR");
const MCP_PROXY: &str = "0.6.0";
const FASTMCP: &str = "4.2.12";

pub struct Programs {
    pub toolkit: PathBuf,
    pub mcp_proxy: PathBuf,
    pub python: PathBuf,
    pub fastmcp_script: PathBuf,
}

fn run(command: &mut Command) {
    let status = command
        .status()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

impl Programs {
    pub fn prepare() -> Self {
        let root = Path::new(SUITE)
            .ancestors()
            .nth(4)
            .expect("the suite is inside the repository");
        let peers = root.join("xtask/bench/target/peers");
        let cargo = || Command::new(env!("CARGO"));
        run(cargo()
            .args([
                "build",
                "--release",
                "--package",
                "mcp-toolkit-cli",
                "--target-dir",
                "target",
            ])
            .current_dir(root));

        // Cargo does nothing if this version is there already. Without its default features it is at its smallest.
        let install = [
            "install",
            "mcp-proxy",
            "--version",
            MCP_PROXY,
            "--locked",
            "--no-default-features",
            "--root",
        ];
        run(cargo().args(install).arg(peers.join("mcp-proxy")));

        let venv = peers.join("fastmcp");
        let python = venv.join(if cfg!(windows) {
            "Scripts/python.exe"
        } else {
            "bin/python"
        });
        let stamp = venv.join(format!("installed-{FASTMCP}"));
        if !stamp.exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(&venv));
            run(Command::new(&python).args([
                "-m",
                "pip",
                "install",
                "--quiet",
                &format!("fastmcp=={FASTMCP}"),
            ]));
            fs::write(stamp, "").expect("the build folder is writable");
        }
        Self {
            toolkit: root.join(format!("target/release/mcp-toolkit{EXE_SUFFIX}")),
            mcp_proxy: peers.join(format!("mcp-proxy/bin/mcp-proxy{EXE_SUFFIX}")),
            python,
            fastmcp_script: Path::new(SUITE).join("fastmcp_proxy.py"),
        }
    }
}
