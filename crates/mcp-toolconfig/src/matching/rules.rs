//! What `server__tool` means. Where a rule can be read in several ways, a deny takes every
//! reading and an allow takes one, so that doubt never grants anything.

use std::collections::BTreeMap;

use super::{Index, glob::Glob};
use crate::{Pattern, Server, Tool, tool::SEPARATOR};

/// Each way to read a rule as a server part and a tool part, shortest server part first.
pub(crate) fn splits(rule: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    (1..rule.len()).filter_map(|at| {
        let (server, rest) = rule.split_at_checked(at)?;
        Some((
            server,
            rest.strip_prefix(SEPARATOR)
                .filter(|tool| !tool.is_empty())?,
        ))
    })
}

/// Whether a rule's server part matches one of the servers.
pub(crate) fn names_server(part: &str, servers: &[Server<'_>]) -> bool {
    let glob = Glob::new(part);
    servers.iter().any(|server| {
        server.is_called(part)
            || glob.matches(server.id())
            || server.prefix().is_some_and(|prefix| glob.matches(prefix))
    })
}

fn holds_separator(name: &str) -> bool {
    name.as_bytes()
        .windows(2)
        .any(|pair| pair == SEPARATOR.as_bytes())
}

/// A tool, with what every list of rules needs to know about its names.
pub(crate) struct ToolNames<'a> {
    /// A tool with no server has a lone one with no name, which only `*` matches.
    server: Server<'a>,
    name: &'a str,
    /// The exposed name, unless it is the tool's own.
    exposed: Option<&'a str>,
    /// The exposed name less its prefix, unless that is the tool's own.
    alias: Option<&'a str>,
    /// Whether any rule that spells out both server and tool is also its exact exposed name.
    is_spelt_out: bool,
    other_names: &'a [String],
}

impl<'a> ToolNames<'a> {
    #[inline]
    pub fn new(tool: Tool<'a>) -> Self {
        let name = tool.name();
        let server = tool.server().unwrap_or(Server::lone(""));
        let exposed = Some(tool.exposed_name()).filter(|&exposed| !same(exposed, name));
        let unprefixed = exposed.and_then(|exposed| server.strip_prefix(exposed));
        let alias = unprefixed.or(exposed).filter(|&alias| !same(alias, name));
        let is_spelt_out = match server.prefix() {
            Some(prefix) => {
                unprefixed.is_some()
                    && alias.is_none()
                    && same(prefix, server.id())
                    && server.other_prefixes().is_empty()
            }
            None => server.id().is_empty(),
        };
        Self {
            server,
            name,
            exposed,
            alias,
            is_spelt_out,
            other_names: tool.other_names(),
        }
    }
}

/// Equality that skips the comparison when both are one slice, as they usually are.
#[inline]
fn same(a: &str, b: &str) -> bool {
    std::ptr::eq(a, b) || a == b
}

/// An allow or deny list. Searches work as those of an [`Index`] do, on positions in the list.
pub(crate) struct Rules {
    is_deny: bool,
    /// The rules with no server part.
    bare: Index,
    /// The other rules, each as one pattern.
    whole: Index,
    /// Their server parts, numbered by the position of their tool parts in `tool_parts`.
    server_parts: Index,
    tool_parts: Vec<Index>,
    /// For each allow rule about a known server, the length of that server part.
    owners: Vec<Option<usize>>,
}

impl Rules {
    pub fn deny(rules: &[Pattern]) -> Self {
        let readings = numbered(rules)
            .flat_map(|(number, rule)| splits(rule).map(move |parts| (number, parts)));
        Self {
            is_deny: true,
            ..Self::new(rules, readings)
        }
    }

    /// The server part is the longest that names a known server, or else the longest there is.
    /// Operators choose ids and servers choose tool names, so the id gets all it can take.
    pub fn allow(rules: &[Pattern], known: &[Server<'_>]) -> Self {
        let mut owners = Vec::new();
        let mut readings = Vec::new();
        for (number, rule) in numbered(rules) {
            let owned = splits(rule).rfind(|(server, _)| names_server(server, known));
            owners.push(owned.map(|(server, _)| server.len()));
            readings.extend(
                owned
                    .or_else(|| splits(rule).next_back())
                    .map(|parts| (number, parts)),
            );
        }
        Self {
            owners,
            ..Self::new(rules, readings)
        }
    }

    fn new<'r>(
        rules: &[Pattern],
        readings: impl IntoIterator<Item = (usize, (&'r str, &'r str))>,
    ) -> Self {
        let mut by_server = BTreeMap::<_, Vec<_>>::new();
        for (number, (server, tool)) in readings {
            by_server.entry(server).or_default().push((number, tool));
        }
        let (bare, whole): (Vec<_>, Vec<_>) =
            numbered(rules).partition(|(_, rule)| splits(rule).next().is_none());
        Self {
            is_deny: false,
            bare: Index::globs(bare),
            whole: Index::globs(whole),
            server_parts: Index::globs(by_server.keys().copied().enumerate()),
            tool_parts: by_server.into_values().map(Index::globs).collect(),
            owners: Vec::new(),
        }
    }

    #[inline]
    pub fn find(
        &self,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        match self.find_as_exposed(tool, accept) {
            None if !tool.other_names.is_empty() => self.find_by_other_names(tool, accept),
            found => found,
        }
    }

    /// Few tools have any, and a second inlined search would slow every decision down.
    #[cold]
    fn find_by_other_names(
        &self,
        tool: &ToolNames<'_>,
        mut accept: &mut dyn FnMut(usize) -> bool,
    ) -> Option<usize> {
        let own = Tool::new(tool.name).on_server(tool.server);
        let mut others = tool.other_names.iter();
        others.find_map(|name| {
            self.find_as_exposed(&ToolNames::new(own.exposed_as(name)), &mut accept)
        })
    }

    #[inline]
    fn find_as_exposed(
        &self,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if !self.bare.is_empty() {
            let found = self
                .find_by_names(&self.bare, tool, accept)
                .or_else(|| self.bare.find_literal(tool.exposed?, accept));
            if found.is_some() {
                return found;
            }
        }
        if self.whole.is_empty() {
            return None;
        }
        self.find_exposed(tool, accept)
            .or_else(|| self.find_by_parts(tool, accept))
            .or_else(|| self.find_whole(tool, accept))
    }

    /// Tries the tool's own name and, for a deny, the name it goes by.
    #[inline]
    fn find_by_names(
        &self,
        index: &Index,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        index
            .find(tool.name, accept)
            .or_else(|| index.find(tool.alias.filter(|_| self.is_deny)?, accept))
    }

    /// An exact exposed name matches, unless it is an allow rule about another known server.
    #[inline]
    fn find_exposed(
        &self,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let exposed = tool.exposed?;
        self.whole.find_literal(exposed, &mut |rule| {
            let owner = self.owners.get(rule).copied().flatten();
            owner.is_none_or(|length| tool.server.is_called(&exposed[..length])) && accept(rule)
        })
    }

    #[inline]
    fn find_by_parts(
        &self,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        if tool.is_spelt_out && !self.whole.has_wildcards() {
            return None;
        }
        let mut found = None;
        let mut has_tool = |part: usize| {
            found = self.find_by_names(&self.tool_parts[part], tool, accept);
            found.is_some()
        };
        let parts = &self.server_parts;
        tool.server
            .find_by_name(|server| parts.find(server, &mut has_tool))
            .or_else(|| {
                let mut others = tool.server.other_prefixes().iter();
                others.find_map(|prefix| parts.find_literal(prefix, &mut has_tool))
            });
        found
    }

    /// Matches a name that holds `__` itself. Among several servers, that is how one would pose
    /// as another, so there only a deny does it.
    #[inline]
    fn find_whole(
        &self,
        tool: &ToolNames<'_>,
        accept: &mut impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let applies = self.is_deny || tool.server.prefix().is_none();
        if applies && (tool.alias.is_some() || holds_separator(tool.name)) {
            self.find_by_names(&self.whole, tool, accept)
        } else {
            None
        }
    }
}

fn numbered(rules: &[Pattern]) -> impl Iterator<Item = (usize, &str)> {
    rules.iter().map(Pattern::as_str).enumerate()
}
