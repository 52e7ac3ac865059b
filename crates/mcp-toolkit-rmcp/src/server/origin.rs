//! Which server a tool comes from, carried in its `_meta` so that it survives any nesting of handlers.

use rmcp::model::Tool;

const KEY: &str = "mcp-toolkit/origin";

/// The server behind an exposed tool, and the tool's name there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Origin<'a> {
    pub server: &'a str,
    /// What stands before `__` in the exposed names of this server; `None` for a lone command.
    pub prefix: Option<&'a str>,
    pub name: &'a str,
}

impl<'a> Origin<'a> {
    pub fn of(tool: &'a Tool) -> Option<Self> {
        let origin = tool.meta.as_ref()?.get(KEY)?;
        let member = |name| origin.get(name)?.as_str();
        Some(Self {
            server: member("server")?,
            prefix: member("prefix"),
            name: member("name")?,
        })
    }

    /// Replaces whatever origin the tool claims, since a server must not choose its own.
    #[cfg(feature = "client")]
    pub fn assign_to(self, tool: &mut Tool) {
        let origin =
            serde_json::json!({ "server": self.server, "prefix": self.prefix, "name": self.name });
        tool.meta
            .get_or_insert_default()
            .insert(KEY.to_owned(), origin);
    }

    #[cfg(feature = "client")]
    pub fn remove_from(tool: &mut Tool) {
        tool.meta.take_if(|meta| {
            meta.retain(|key, _| key != KEY);
            meta.is_empty()
        });
    }
}
