//! Add parameters to an MCP tool's schemas and take them back out of its calls.
