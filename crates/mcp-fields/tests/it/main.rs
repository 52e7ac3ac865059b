//! Tests of the public interface.

mod copies;
mod native;
mod schema;
