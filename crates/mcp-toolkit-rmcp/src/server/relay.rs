//! Lets a gateway pass a result on as the bytes it received, unless the wrapper has to prune it.

use std::sync::{Arc, OnceLock};

#[cfg(feature = "client")]
use crate::client::wire::Object;

/// A request extension that only the gateway's own transport adds.
///
/// With it, the toolbox may answer with an empty stand-in that has the right `is_error`. Blocks
/// and structured members that the wrapper adds to that are added to the real result.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relay(Arc<State>);

/// How much of a result the wrapper has to see in order to prune it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Needs {
    /// Structured content that repeats the only text block may be left out, and then follows that block.
    OneCopy,
    BothCopies,
}

#[derive(Debug, Default)]
struct State {
    needs: OnceLock<Needs>,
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
    pub fn announce_edits(&self, needs: Needs) {
        let _ = self.0.needs.set(needs);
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

    pub fn needs(&self) -> Option<Needs> {
        self.0.needs.get().copied()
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
