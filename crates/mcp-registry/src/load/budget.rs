use std::cell::Cell;

use crate::file::MAX_BYTES;

/// What a value costs beyond its text, so that millions of empty ones run out too.
pub(super) const PER_VALUE: usize = 32;

/// How many bytes aliases and variables may still add to a file.
pub(super) struct Budget(Cell<Option<usize>>);

impl Budget {
    pub(super) fn after(text: &str) -> Self {
        Self(Cell::new(Some(MAX_BYTES.saturating_sub(text.len()))))
    }

    /// Takes `bytes`, and says whether they were there.
    #[must_use]
    pub(super) fn spend(&self, bytes: usize) -> bool {
        self.0
            .set(self.0.get().and_then(|left| left.checked_sub(bytes)));
        !self.is_spent()
    }

    pub(super) fn is_spent(&self) -> bool {
        self.0.get().is_none()
    }
}
