//! Keeps replies within a size. A larger result is held, and read in parts through `read_result`.

mod copies;
mod hold;
pub(crate) mod reader;
mod store;

pub(crate) use hold::Holder;
pub(crate) use store::Source;
pub use store::{HeldResult, MemoryStore, Store};

use crate::Error;

/// What a token counts as in a budget.
///
/// It is near the least that a tokenizer gives for JSON, so that a budget holds with any model.
pub const BYTES_PER_TOKEN: usize = 3;

/// Room for the notice, a short outline and the notes.
const MIN_TOKENS: usize = 200;

/// The key in `_meta` under which programs find a held result's id.
const META_KEY: &str = "mcp-toolkit/held";

/// The most that one reply may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Budget {
    pub tokens: usize,
}

impl Budget {
    pub fn new(tokens: usize) -> Result<Self, Error> {
        if tokens < MIN_TOKENS {
            let least = MIN_TOKENS;
            return Err(Error::BudgetTooSmall { tokens, least });
        }
        Ok(Self { tokens })
    }

    fn bytes(self) -> usize {
        self.tokens.saturating_mul(BYTES_PER_TOKEN)
    }
}
