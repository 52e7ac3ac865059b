//! Decide which MCP tools and servers each agent may use.
