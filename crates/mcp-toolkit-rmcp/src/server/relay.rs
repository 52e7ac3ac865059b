//! Lets a gateway pass a result on as the bytes it received, unless the wrapper has to prune it.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

#[cfg(feature = "client")]
use crate::client::wire::Object;

/// A request extension that only the gateway's own transport adds.
///
/// With it, the toolbox may answer with an empty stand-in that has the right `is_error`. Blocks
/// and structured members that the wrapper adds to that are added to the real result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relay(Arc<State>);

#[derive(Debug, Default)]
struct State {
    edits: AtomicBool,
    size: OnceLock<usize>,
    #[cfg(feature = "client")]
    params: Object,
    #[cfg(feature = "client")]
    result: OnceLock<Object>,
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

#[cfg(feature = "client")]
impl Relay {
    pub fn new(params: Object) -> Self {
        Self(Arc::new(State {
            params,
            ..State::default()
        }))
    }

    /// The request's parameters as the client wrote them.
    pub fn params(&self) -> &Object {
        &self.0.params
    }

    pub fn expects_edits(&self) -> bool {
        self.0.edits.load(Ordering::Relaxed)
    }

    /// Leaves the result that is to be sent in place of the stand-in.
    pub fn keep_undecoded(&self, result: Object) {
        let _ = self.0.size.set(result.size());
        self.keep_for_merging(result);
    }

    /// Leaves the result into which the wrapper's edits are to be merged.
    pub fn keep_for_merging(&self, result: Object) {
        let _ = self.0.result.set(result);
    }

    pub fn result(&self) -> Option<&Object> {
        self.0.result.get()
    }
}
