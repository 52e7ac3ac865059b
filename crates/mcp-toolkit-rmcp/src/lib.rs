//! Put the mcp-toolkit crates on any rmcp server, and connect many servers as one.
