//! Undoes what `cargo run` and rustup did to the launcher's environment, which would otherwise tie a
//! server's own builds to the launcher's package and toolchain.

use std::ffi::{OsStr, OsString};

use crate::{Environment, Platform};

const NAMES: &[&str] = &[
    "CARGO",
    "CARGO_CRATE_NAME",
    "CARGO_MAKEFLAGS",
    "CARGO_PRIMARY_PACKAGE",
    "CARGO_RUSTC_CURRENT_DIR",
    "CARGO_TARGET_TMPDIR",
    "RUST_RECURSION_COUNT",
];
const PREFIXES: &[&str] = &[
    "CARGO_BIN_",
    "CARGO_MANIFEST_",
    "CARGO_PKG_",
    "RUSTUP_TOOLCHAIN",
];

/// The value that the variable had before Cargo ran, as far as that can be told.
pub(super) fn undo(name: &str, value: &OsStr, launcher: &Environment) -> Option<OsString> {
    if NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
        return None;
    }
    if launcher.reveal("CARGO").is_none() {
        return Some(value.to_owned());
    }
    let library_path = match launcher.platform() {
        Platform::Linux => "LD_LIBRARY_PATH",
        Platform::MacOs => "DYLD_FALLBACK_LIBRARY_PATH",
        Platform::Windows => "PATH",
    };
    match value.to_str() {
        _ if name == "OUT_DIR" => None,
        Some(list) if name == library_path => without_build_folders(list, launcher.platform()),
        _ => Some(value.to_owned()),
    }
}

/// Cargo adds `<profile>/deps`, `<profile>`, build scripts' folders below it, and the toolchain's libraries.
fn without_build_folders(list: &str, platform: Platform) -> Option<OsString> {
    let separator = platform.list_separator();
    let slashed = list.replace('\\', "/");
    let profile = slashed
        .split(separator)
        .find_map(|folder| folder.strip_suffix("/deps"));
    let is_added = |folder: &str| {
        let below_profile = profile.and_then(|profile| folder.strip_prefix(profile));
        below_profile.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || folder.contains("/lib/rustlib/")
            || folder.contains("rustup/toolchains/")
    };
    let kept: Vec<_> = list
        .split(separator)
        .zip(slashed.split(separator))
        .filter_map(|(folder, slashed)| (!is_added(slashed)).then_some(folder))
        .collect();
    (!kept.is_empty()).then(|| kept.join(separator).into())
}
