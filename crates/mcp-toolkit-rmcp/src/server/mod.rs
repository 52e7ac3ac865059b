//! Wrap an rmcp server.

pub(crate) mod origin;
pub(crate) mod relay;
