//! An entry's command, seen as `mcp-toolkit serve FLAGS --` and then the server's own words.

use super::backup::OriginalCommand;
use super::command::{self, Command};
use super::flags::{self, READ_RESULT};
use super::outcome::Action;
use super::splice::{Splices, quote};
use crate::StdioServer;
use crate::load::{Node, WrittenEntry, WrittenFile, is_rooted};
use crate::secret::HIDDEN;

pub(super) struct Launch<'a> {
    entry: &'a Node<'a>,
    command: Command<'a>,
    /// How many words come before the server's own.
    prefix: usize,
    /// It runs `serve`, whether on one command or on a config.
    pub(super) is_gateway: bool,
}

impl<'a> Launch<'a> {
    /// `program` counts as `mcp-toolkit`, whatever it is called.
    pub(super) fn find(
        file: &WrittenFile<'_>,
        entry: &WrittenEntry<'a>,
        program: &str,
    ) -> Option<Self> {
        let entry = entry.node?;
        let command = Command::find(file, entry)?;
        let words = &command.words;
        let name = words[0].rsplit(['/', '\\']).next().unwrap_or_default();
        let is_gateway = (name.starts_with("mcp-toolkit") || words[0] == program)
            && words.get(1).is_some_and(|word| word == "serve");
        let prefix = words
            .iter()
            .position(|word| word == "--")
            .map(|dashes| dashes + 1);
        let prefix = prefix.filter(|&prefix| is_gateway && command.is_editable_to(prefix));
        Some(Self {
            entry,
            command,
            prefix: prefix.unwrap_or(0),
            is_gateway,
        })
    }

    /// Empty unless the entry is wrapped.
    pub(super) fn prefix(&self) -> &[String] {
        &self.command.words[..self.prefix]
    }

    pub(super) fn own_words(&self) -> &[String] {
        &self.command.words[self.prefix..]
    }

    /// `wrap` writes a whole path, and the backup has what was there before.
    pub(super) fn was_wrapped_since(&self, earlier: Option<&OriginalCommand>) -> bool {
        let words = &self.command.words;
        is_rooted(&words[0]) && earlier.is_none_or(|earlier| earlier.words != *words)
    }

    /// Gives the entry this prefix. An empty one unwraps it.
    pub(super) fn rewrite(
        &self,
        splices: &mut Splices<'_>,
        prefix: &[String],
        earlier: Option<&OriginalCommand>,
        lacks_read_result: bool,
    ) -> Action {
        if prefix.is_empty() {
            let spelling = earlier.and_then(|earlier| earlier.spelling.as_ref());
            self.command.remove_prefix(splices, self.prefix, spelling);
        } else {
            self.command.set_prefix(splices, self.prefix, prefix);
        }
        let has_read_result = flags::add_read_result(prefix);
        let mut lists = Vec::new();
        if has_read_result != flags::add_read_result(self.prefix()) {
            lists = command::set_read_result(splices, self.entry, has_read_result);
        }
        Action::Rewritten {
            before: self.shown_after(self.prefix()),
            after: self.shown_after(prefix),
            hides_read_result: has_read_result && lacks_read_result && lists.is_empty(),
            widened_lists: if has_read_result { lists } else { Vec::new() },
        }
    }

    /// `prefix`, the server's program, and `***` for each of its arguments.
    fn shown_after(&self, prefix: &[String]) -> Vec<String> {
        let server = StdioServer::new(self.own_words());
        let own = server.map_or_else(|_| vec![HIDDEN.to_owned()], |server| server.redacted_argv());
        [prefix, &own].concat()
    }

    pub(super) fn describe_for_yaml(&self, prefix: &[String], lacks_read_result: bool) -> Action {
        let shown = self.shown_after(prefix);
        let (known, hidden) = shown.split_at(prefix.len() + 1);
        let mut lines = vec![format!("{}: {}", self.command.key(), quote(&known[0]))];
        lines.push(
            if shown.len() == 1 {
                "args: []"
            } else {
                "args:"
            }
            .to_owned(),
        );
        lines.extend(known[1..].iter().map(|word| format!("  - {}", quote(word))));
        if !hidden.is_empty() {
            lines.push("  # then the server's own arguments, as they are".to_owned());
        }
        if lacks_read_result && flags::add_read_result(prefix) {
            lines.push(format!("# and add {READ_RESULT} to its list of tools"));
        }
        Action::ByHand { lines }
    }
}
