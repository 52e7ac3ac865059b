//! Return only the fields a caller asked for.

mod copies;
mod native;
mod schema;

pub use copies::*;
pub use native::*;
pub use schema::*;
