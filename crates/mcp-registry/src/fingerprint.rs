use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value, json};

use crate::canonical::{write_object, write_value};
use crate::digest::canonical_tool;
use crate::{Digest, Entry, Error, Secret, Transport};

/// Builds one digest of a server: its transport, its identity, its tools, and any salt of the caller's.
///
/// Use it as a cache key, or to notice that a server is no longer the one that was approved. It leaves
/// out the entry's id, environment and headers, and a URL's user and password. Variables count by
/// name, so a rotated token changes nothing.
///
/// ```
/// use mcp_registry::{Entry, Fingerprint};
/// use serde_json::json;
///
/// let tools = [json!({ "name": "find", "inputSchema": { "type": "object" } })];
/// let of = |entry: &Entry| {
///     Fingerprint::of(entry).server("notes", "1.0").salt("model", "m1").finish(&tools)
/// };
/// let notes = Entry::stdio("notes", ["notes-mcp"])?;
/// assert_eq!(of(&notes)?, of(&Entry::stdio("renamed", ["notes-mcp"])?)?);
/// assert_ne!(of(&notes)?, of(&Entry::stdio("notes", ["other-mcp"])?)?);
/// # Ok::<(), mcp_registry::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Fingerprint<'a> {
    entry: &'a Entry,
    server: Option<(&'a str, &'a str)>,
    salt: BTreeMap<&'a str, Value>,
}

impl<'a> Fingerprint<'a> {
    /// Starts with the entry's transport.
    pub fn of(entry: &'a Entry) -> Self {
        Self {
            entry,
            server: None,
            salt: BTreeMap::new(),
        }
    }

    /// Adds the name and version that the server reports.
    pub fn server(mut self, name: &'a str, version: &'a str) -> Self {
        self.server = Some((name, version));
        self
    }

    /// Adds something of the caller's, such as a model id or a prompt's version.
    pub fn salt(mut self, name: &'a str, value: impl Into<Value>) -> Self {
        self.salt.insert(name, value.into());
        self
    }

    /// Adds the tools, as `tools/list` gives them and in any order, and returns the digest.
    pub fn finish<'t>(self, tools: impl IntoIterator<Item = &'t Value>) -> Result<Digest, Error> {
        let mut tools = tools
            .into_iter()
            .map(canonical_tool)
            .collect::<Result<Vec<_>, _>>()?;
        tools.sort_unstable();
        let tools: Vec<_> = tools.into_iter().map(|(_, text)| text).collect();

        let (name, version) = self.server.unzip();
        let values = [
            ("server_name", json!(name)),
            ("server_version", json!(version)),
            ("transport", describe(self.entry.transport())),
        ];
        // A salt that shares a name with one of ours is written after it, so neither is lost.
        let values = values.into_iter().chain(self.salt).map(|(name, value)| {
            let mut text = String::new();
            write_value(&mut text, &value);
            (name, text)
        });
        let members = [("tools", format!("[{}]", tools.join(",")))]
            .into_iter()
            .chain(values);
        let mut text = String::new();
        write_object(&mut text, members, |text, member| text.push_str(&member));
        Ok(Digest::of(&text))
    }
}

fn describe(transport: &Transport) -> Value {
    let kind = transport.kind();
    match transport {
        Transport::Stdio(server) => {
            let argv: Vec<_> = server.unexpanded().iter().map(Secret::reveal).collect();
            json!({ "kind": kind, "command": argv })
        }
        Transport::Http(server) | Transport::Sse(server) => {
            json!({ "kind": kind, "url": without_credentials(server.unexpanded().reveal()) })
        }
    }
}

/// Works on the text, since a URL with variables in it need not parse.
fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
    let host = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

impl fmt::Debug for Fingerprint<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fingerprint")
            .field("entry", self.entry)
            .field("server", &self.server)
            .field("salt", &self.salt.keys())
            .finish()
    }
}
