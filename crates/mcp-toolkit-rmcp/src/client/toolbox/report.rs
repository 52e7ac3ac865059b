//! What a toolbox says about its servers and tools.

use mcp_registry::ToolDigest;
use mcp_toolconfig::Server;
use rmcp::model::Tool;

use super::{
    Hidden, Member,
    catalog::{Listed, server_subject},
};
use crate::{client::upstream::Status, server::convert::from_pipeline};

/// One entry of a toolbox's registry, at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerReport {
    /// The entry's id.
    pub id: String,
    /// What stands before `__` in its tools' exposed names, unless one would be too long;
    /// `None` if they keep their own.
    pub prefix: Option<String>,
    /// Whether the entry is marked private.
    pub private: bool,
    /// Where it stands.
    pub status: Status,
    /// What it tells the model about its tools, unless the lock withholds that.
    pub instructions: Option<String>,
    /// The instructions that the lock withholds, for a person to review.
    pub withheld_instructions: Option<String>,
    other_prefixes: Vec<String>,
}

impl ServerReport {
    pub(super) fn new(member: &Member) -> Self {
        let instructions = member.instructions();
        let given = member.info().and_then(|info| info.instructions.clone());
        Self {
            id: member.id().to_owned(),
            prefix: member.exposure.prefix().map(str::to_owned),
            private: member.entry.is_private(),
            status: member.status(),
            withheld_instructions: given.filter(|_| instructions.is_none()),
            instructions,
            other_prefixes: member.exposure.other_prefixes().to_vec(),
        }
    }

    /// The server as a policy sees it.
    pub fn subject(&self) -> Server<'_> {
        server_subject(&self.id, self.prefix.as_deref(), &self.other_prefixes)
    }
}

/// A tool that a server lists, exposed or not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolReport {
    /// Its server's id.
    pub server: String,
    /// The name its server gave it.
    pub own_name: String,
    /// Its definition, under its exposed name.
    pub tool: Tool,
    /// Why it is hidden, if it is.
    pub hidden: Option<Hidden>,
    /// The digest of its definition, as a lock records it.
    pub digest: ToolDigest,
    /// The whole definition with its origin, for asking a [`Pipeline`](mcp_toolkit_pipeline::Pipeline) about it.
    pub definition: mcp_toolkit_pipeline::Tool,
}

impl ToolReport {
    pub(super) fn new(server: &str, listed: &Listed) -> Self {
        Self {
            server: server.to_owned(),
            own_name: listed.digest.name().to_owned(),
            tool: from_pipeline(listed.tool.clone()),
            hidden: listed.hidden.clone(),
            digest: listed.digest.clone(),
            definition: listed.tool.clone(),
        }
    }

    /// The tool as a policy sees it.
    pub fn subject(&self) -> mcp_toolconfig::Tool<'_> {
        self.definition.subject()
    }
}
