//! The copy of a config from before it was first wrapped.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::command::{Command, Spelling};
use crate::file;
use crate::load::{WrittenEntry, WrittenFile};

/// The backup of `config`, which must be the real file and not a link to it.
pub(super) fn path_for(config: &Path) -> PathBuf {
    let mut name = config.as_os_str().to_owned();
    name.push(".before-wrap");
    name.into()
}

/// What the backup says of each entry, by project and id.
pub(super) struct Backup(HashMap<(Option<String>, String), OriginalCommand>);

pub(super) struct OriginalCommand {
    pub(super) words: Vec<String>,
    pub(super) spelling: Option<Spelling>,
}

impl Backup {
    /// `None` if there is none that can be read. It only refines an edit, so that is no error.
    pub(super) fn of(config: &Path) -> Option<Self> {
        let text = file::read_text(path_for(&config.canonicalize().ok()?)).ok()?;
        let read = |file: &WrittenFile<'_>| {
            let entries = file.entries.iter().filter_map(|entry| {
                let command = Command::find(file, entry.node?)?;
                let earlier = OriginalCommand {
                    spelling: command.spelling(file.text),
                    words: command.words,
                };
                Some((key(entry), earlier))
            });
            Self(entries.collect())
        };
        WrittenFile::with(config, &text, read).ok()
    }

    pub(super) fn get(&self, entry: &WrittenEntry<'_>) -> Option<&OriginalCommand> {
        self.0.get(&key(entry))
    }
}

fn key(entry: &WrittenEntry<'_>) -> (Option<String>, String) {
    (entry.project.map(str::to_owned), entry.id.to_owned())
}
