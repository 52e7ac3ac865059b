//! `Command` tries only `.exe`, so it misses `npx.cmd`.
//!
//! `which_in` would not do: it takes `PATHEXT` from this process rather than the child's environment,
//! and may return a `.js` or `.vbs` file, which `Command` cannot start.

use std::path::{Path, PathBuf};

use crate::Environment;

const DEFAULT_EXTENSIONS: &str = ".com;.exe;.bat;.cmd";

/// Searches the child's own `PATH` and `PATHEXT`. The working folder serves only a program written as a path.
pub(super) fn find_program(
    program: &str,
    child: &Environment,
    cwd: Option<&Path>,
) -> Option<PathBuf> {
    let text = |name| child.reveal(name).and_then(|value| value.to_str());
    let extensions = text("PATHEXT")
        .unwrap_or(DEFAULT_EXTENSIONS)
        .to_ascii_lowercase();
    // `PATHEXT` also lists scripts such as `.js`, which only a shell can start.
    let startable = |extension: &&str| {
        DEFAULT_EXTENSIONS
            .split(';')
            .any(|known| known == *extension)
    };
    let lower_case = program.to_ascii_lowercase();
    let names: Vec<_> = if DEFAULT_EXTENSIONS
        .split(';')
        .any(|known| lower_case.ends_with(known))
    {
        vec![program.to_owned()]
    } else {
        let extensions = extensions.split(';').filter(startable);
        extensions
            .map(|extension| format!("{program}{extension}"))
            .collect()
    };
    let folders: Vec<_> = if program.contains(['/', '\\']) {
        vec![cwd.unwrap_or(Path::new(""))]
    } else {
        let folders = text("PATH")?
            .split(';')
            .map(|folder| folder.trim_matches('"'));
        folders
            .filter(|folder| !folder.is_empty())
            .map(Path::new)
            .collect()
    };
    let mut candidates = folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)));
    std::path::absolute(candidates.find(|candidate| candidate.is_file())?).ok()
}
