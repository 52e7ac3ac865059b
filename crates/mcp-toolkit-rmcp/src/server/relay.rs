//! Lets a gateway pass a result on as the bytes it received, unless the wrapper has to edit it.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

/// A request extension that only the gateway's own transport adds.
///
/// With it, the toolbox may answer with a stand-in that has the right `is_error` and nothing else.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relay(Arc<State>);

#[derive(Debug, Default)]
struct State {
    edits: AtomicBool,
    size: OnceLock<usize>,
}

impl Relay {
    /// Asks, before the call, for a decoded result.
    ///
    /// The wrapper only rewrites the text of text blocks, edits structured content and appends blocks.
    pub fn announce_edits(&self) {
        self.0.edits.store(true, Ordering::Relaxed);
    }

    /// The length of the result's JSON, if it is being passed on undecoded.
    pub fn undecoded_size(&self) -> Option<usize> {
        self.0.size.get().copied()
    }
}
