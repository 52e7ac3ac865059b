//! Generated tools, and rules about them.

pub const SERVERS: [&str; 8] = [
    "github", "jira", "slack", "files", "postgres", "browser", "k8s", "notion",
];
const VERBS: [&str; 11] = [
    "get", "list", "create", "update", "delete", "search", "add", "remove", "read", "export",
    "sync",
];
const SCOPES: [&str; 17] = [
    "project", "user", "team", "org", "repo", "board", "sprint", "draft", "shared", "archived",
    "public", "billing", "release", "branch", "cluster", "audit", "page",
];
const NOUNS: [&str; 23] = [
    "issue",
    "comment",
    "label",
    "file",
    "member",
    "token",
    "webhook",
    "review",
    "table",
    "row",
    "message",
    "channel",
    "attachment",
    "link",
    "role",
    "event",
    "report",
    "snapshot",
    "job",
    "secret",
    "tag",
    "watcher",
    "template",
];

pub struct Entry {
    pub server: &'static str,
    pub name: String,
    pub exposed: String,
}

/// The lists' lengths share no factor, so the first 4,301 tools all have different names.
fn words(n: usize) -> [&'static str; 3] {
    [
        VERBS[n % VERBS.len()],
        SCOPES[n % SCOPES.len()],
        NOUNS[n % NOUNS.len()],
    ]
}

pub fn entry(n: usize) -> Entry {
    let (server, name) = (SERVERS[n % SERVERS.len()], words(n).join("_"));
    Entry {
        server,
        exposed: format!("{server}__{name}"),
        name,
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Exact,
    /// A literal start and one star, which globset has a fast path for.
    Prefix,
    /// Stars at the start, the end, the middle and both ends, and `?`.
    Mixed,
}

/// A rule that matches the own name of tool `n`.
pub fn rule(style: Style, n: usize) -> String {
    let [verb, scope, noun] = words(n);
    match (style, n % 5) {
        (Style::Exact, _) => format!("{verb}_{scope}_{noun}"),
        (Style::Prefix, _) | (Style::Mixed, 0) => format!("{verb}_{scope}_{}*", &noun[..3]),
        (Style::Mixed, 1) => format!("*_{scope}_{noun}"),
        (Style::Mixed, 2) => format!("{verb}_*_{noun}"),
        (Style::Mixed, 3) => format!("*{scope}_{noun}*"),
        (Style::Mixed, _) => format!("{verb}?{scope}?{noun}"),
    }
}
