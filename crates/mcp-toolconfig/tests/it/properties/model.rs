//! The documented rules, written for clarity and with no index.

use mcp_toolconfig::{Base, Level, Pattern, Reason, Server, Tool};

pub fn glob(pattern: &str, name: &str) -> bool {
    fn go(pattern: &[char], name: &[char]) -> bool {
        match (pattern, name) {
            ([], _) => name.is_empty(),
            (['*', rest @ ..], _) => (0..=name.len()).any(|skip| go(rest, &name[skip..])),
            ([wanted, rest @ ..], [found, name @ ..]) => {
                (*wanted == '?' || wanted == found) && go(rest, name)
            }
            (_, []) => false,
        }
    }
    go(
        &pattern.chars().collect::<Vec<_>>(),
        &name.chars().collect::<Vec<_>>(),
    )
}

fn readings(rule: &str) -> Vec<(&str, &str)> {
    rule.char_indices()
        .filter_map(|(at, _)| Some((&rule[..at], rule[at..].strip_prefix("__")?)))
        .filter(|(server, tool)| !server.is_empty() && !tool.is_empty())
        .collect()
}

fn names(part: &str, server: Option<Server<'_>>) -> bool {
    match server {
        Some(server) => {
            glob(part, server.id()) || server.prefix().is_some_and(|prefix| glob(part, prefix))
        }
        None => glob(part, ""),
    }
}

fn is_exposed_name(rule: &str, tool: Tool<'_>) -> bool {
    rule == tool.exposed_name() && !rule.contains(['*', '?'])
}

pub fn allow_matches(rule: &str, tool: Tool<'_>, known: &[Server<'_>]) -> bool {
    let readings = readings(rule);
    let owned = readings
        .iter()
        .rfind(|(part, _)| known.iter().any(|&server| names(part, Some(server))));
    let Some((server_part, tool_part)) = owned.or(readings.last()) else {
        return glob(rule, tool.name()) || is_exposed_name(rule, tool);
    };
    let is_lone = tool.server().is_none_or(|server| server.prefix().is_none());
    let is_its_server = names(server_part, tool.server());
    let is_renamed = tool.exposed_name() != tool.name();
    (is_its_server && glob(tool_part, tool.name()))
        || (is_lone && glob(rule, tool.name()))
        || (is_renamed && is_exposed_name(rule, tool) && (is_its_server || owned.is_none()))
}

pub fn deny_matches(rule: &str, tool: Tool<'_>) -> bool {
    let exposed = tool.exposed_name();
    let prefix = tool
        .server()
        .and_then(|server| server.prefix())
        .filter(|_| exposed != tool.name());
    let alias = prefix
        .and_then(|prefix| exposed.strip_prefix(&format!("{prefix}__")))
        .unwrap_or(exposed);
    let either_name = |pattern: &str| glob(pattern, tool.name()) || glob(pattern, alias);
    is_exposed_name(rule, tool)
        || either_name(rule)
        || readings(rule)
            .iter()
            .any(|(server, name)| names(server, tool.server()) && either_name(name))
}

pub fn decide(base: Base, levels: &[Level], known: &[Server<'_>], tool: Tool<'_>) -> Reason {
    let any = |rules: &[Pattern], test: &dyn Fn(&str) -> bool| {
        rules.iter().any(|rule| test(rule.as_str()))
    };
    let servers = levels
        .iter()
        .rev()
        .find_map(|level| level.servers.as_list());
    let allow = levels.iter().rev().find_map(|level| level.allow.as_list());

    if levels
        .iter()
        .any(|level| any(level.deny.resolve(&[]), &|rule| deny_matches(rule, tool)))
    {
        Reason::Denied
    } else if tool.server().is_some()
        && servers.is_some_and(|list| !any(list, &|rule| names(rule, tool.server())))
    {
        Reason::ServerNotListed
    } else if !allow.map_or(base == Base::All, |list| {
        any(list, &|rule| allow_matches(rule, tool, known))
    }) {
        Reason::NotListed
    } else if !tool.is_read_only() && levels.iter().any(|level| level.read_only) {
        Reason::NotReadOnly
    } else {
        Reason::Allowed
    }
}
