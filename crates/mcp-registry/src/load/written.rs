//! A config's entries as they are written, for editing. Every project of `~/.claude.json` counts.

use std::collections::HashSet;
use std::path::Path;

use super::budget::Budget;
use super::client::Client;
use super::context::Context;
use super::entry::{self, command_line};
use super::layout::{self, Layout, Server};
use super::note::Problem;
use super::reference::VariableSyntax;
use super::rules::Rules;
use super::source::Source;
use super::syntax::{self, Format, Node};
use crate::Entry;
use crate::file::{FileError, FileErrorKind};

pub(crate) struct WrittenFile<'a> {
    pub(crate) text: &'a str,
    pub(crate) format: Format,
    pub(crate) entries: Vec<WrittenEntry<'a>>,
    path: &'a Path,
    root: &'a Node<'a>,
    layout: &'a Layout<'a>,
    budget: &'a Budget,
}

pub(crate) struct WrittenEntry<'a> {
    pub(crate) id: &'a str,
    /// The folder, for a server of one project in `~/.claude.json`.
    pub(crate) project: Option<&'a str>,
    /// `None` if the id is repeated.
    pub(crate) node: Option<&'a Node<'a>>,
    is_off_in_project: bool,
}

/// An entry with its variables left as they are. `None` for one that its client provides.
pub(crate) type Loaded = Result<Option<Entry>, Box<Problem>>;

impl WrittenFile<'_> {
    /// Parses `text`, which is or will be the file at `path`, and hands it to `read`.
    pub(crate) fn with<T>(
        path: &Path,
        text: &str,
        read: impl FnOnce(&WrittenFile<'_>) -> T,
    ) -> Result<T, FileError> {
        let fail = |kind| FileError::new(path, kind);
        syntax::with_tree(path, text, &|_| true, |root, format, budget| {
            let client = Client::from_path(path);
            let layout = Layout::find(root, path, format, client, &|_| false).map_err(fail)?;
            Ok(read(&WrittenFile {
                text,
                format,
                entries: entries(root, &layout).map_err(fail)?,
                path,
                root,
                layout: &layout,
                budget,
            }))
        })
    }

    /// What each of `entries` amounts to.
    pub(crate) fn load(&self, context: &Context) -> Result<Vec<Loaded>, FileError> {
        let source = Source {
            context,
            path: self.path,
            format: self.format,
            layout: self.layout,
            rules: &Rules::gather(context, self.path, self.root, self.layout)?,
            budget: self.budget,
            will_start: false,
        };
        let load = |written: &WrittenEntry<'_>| -> Loaded {
            let (id, entry) = (written.id, written.node);
            let entry = entry::read(&source, &Server { id, entry }, &mut Vec::new())?;
            Ok(entry.map(|entry| match written.is_off_in_project {
                true => entry.disabled(),
                false => entry,
            }))
        };
        Ok(self.entries.iter().map(load).collect())
    }

    /// The words in a `command` that has no arguments beside it.
    pub(crate) fn split(&self, command: &str) -> Option<Vec<String>> {
        let syntax = match self.format {
            Format::Json => VariableSyntax::Braced,
            Format::Toml | Format::Yaml => VariableSyntax::None,
        };
        command_line::split(command, syntax, self.budget).ok()?
    }
}

fn entries<'a>(
    root: &'a Node<'a>,
    layout: &Layout<'a>,
) -> Result<Vec<WrittenEntry<'a>>, FileErrorKind> {
    let written = |server: &Server<'a>| WrittenEntry {
        id: server.id,
        project: None,
        node: server.entry,
        is_off_in_project: false,
    };
    let mut entries = Vec::from_iter(layout.servers.iter().map(written));
    for (folder, project) in root.get("projects").map_or(&[][..], Node::members) {
        let off = HashSet::<&str>::from_iter(layout::names_at(project, &["disabledMcpServers"])?);
        let servers = layout::by_id(layout::project_section(project)?.iter());
        entries.extend(servers.values().map(|server| WrittenEntry {
            project: Some(folder),
            is_off_in_project: off.contains(server.id),
            ..written(server)
        }));
    }
    Ok(entries)
}
