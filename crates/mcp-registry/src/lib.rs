//! Describe, load, spawn and fingerprint MCP servers.
