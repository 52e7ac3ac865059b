use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use crate::client::sync::locked;

/// Past this many bytes of URIs, the oldest are forgotten.
const MAX_BYTES: usize = 4 << 20;
/// What remembering a URI costs beyond its text.
const OVERHEAD: usize = 128;

/// The server that each URI came from, for those that clients were given as they are.
#[derive(Default)]
pub(super) struct LinkOwners(Mutex<Table>);

#[derive(Default)]
struct Table {
    owners: HashMap<Arc<str>, String>,
    oldest_first: VecDeque<Arc<str>>,
    bytes: usize,
}

impl LinkOwners {
    pub fn owner(&self, uri: &str) -> Option<String> {
        locked(&self.0).owners.get(uri).cloned()
    }

    /// Returns false if another server has the URI already.
    pub fn claim(&self, uri: &str, server: &str) -> bool {
        let table = &mut *locked(&self.0);
        if let Some(owner) = table.owners.get(uri) {
            return owner == server;
        }
        let uri = Arc::<str>::from(uri);
        table.bytes += uri.len() + OVERHEAD;
        table.owners.insert(uri.clone(), server.to_owned());
        table.oldest_first.push_back(uri);
        while table.bytes > MAX_BYTES
            && let Some(oldest) = table.oldest_first.pop_front()
        {
            table.bytes -= oldest.len() + OVERHEAD;
            table.owners.remove(&oldest);
        }
        true
    }
}
