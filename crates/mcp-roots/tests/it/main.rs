//! Tests of the public interface, on real folders.

mod arguments;
mod containment;
mod deprecation;
#[cfg(feature = "cap-std")]
mod dirs;
#[cfg(unix)]
mod links;
mod properties;
mod root;
mod schemas;
mod sets;
mod site;
