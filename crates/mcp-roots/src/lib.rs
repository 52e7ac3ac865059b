//! Valid MCP roots, and whether a path lies inside them.
