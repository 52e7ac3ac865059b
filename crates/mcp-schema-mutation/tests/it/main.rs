//! The crate through its public interface, with `jsonschema` as the judge of what a schema admits.

mod calls;
mod cases;
mod composed;
mod conversation;
mod output;
mod properties;
mod references;
mod rust_tools;
mod settings;
mod support;
