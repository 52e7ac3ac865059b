//! Those who hear what a toolbox's servers say outside any request.

use std::{
    any::Any,
    collections::HashSet,
    sync::{Arc, Mutex},
};

use futures_util::future::{BoxFuture, join_all};
use tokio::sync::watch;

use super::Member;
use crate::client::{
    bridge::Caller,
    sync::locked,
    wire::{Object, era::Era},
};

pub(crate) const TOOLS_CHANGED: &str = "notifications/tools/list_changed";
pub(crate) const RESOURCE_UPDATED: &str = "notifications/resources/updated";

/// A legacy client, or one `subscriptions/listen` request of a modern one.
pub(crate) trait Subscriber: Any + Send + Sync {
    fn caller(&self) -> Caller;

    /// Whether its policies let it hear of this server.
    fn hears(&self, member: &Member) -> bool;

    /// Sends a notification on, if it wants it.
    fn deliver<'a>(
        &'a self,
        from: Option<&'a Member>,
        method: &'a str,
        params: &'a Object,
    ) -> BoxFuture<'a, ()>;
}

pub(crate) struct Subscribers {
    all: Mutex<Vec<Arc<dyn Subscriber>>>,
    /// Whether a legacy client is known to be on its way.
    expects_handshake: watch::Sender<bool>,
    /// The notifications about lists that a client has read.
    listed: Mutex<HashSet<&'static str>>,
    pub(super) tool_changes: watch::Sender<()>,
}

impl Subscribers {
    pub(super) fn new(expects_handshake: bool) -> Self {
        Self {
            all: Mutex::default(),
            expects_handshake: watch::Sender::new(expects_handshake),
            listed: Mutex::default(),
            tool_changes: watch::Sender::new(()),
        }
    }

    /// Those whose clients are still there.
    pub fn all(&self) -> Vec<Arc<dyn Subscriber>> {
        let mut all = locked(&self.all);
        all.retain(|subscriber| {
            subscriber
                .caller()
                .client
                .is_some_and(|(_, client)| !client.is_gone())
        });
        all.clone()
    }

    pub fn add(&self, subscriber: Arc<dyn Subscriber>) {
        locked(&self.all).push(subscriber);
    }

    pub fn remove(&self, subscriber: &dyn Subscriber) {
        locked(&self.all).retain(|other| !std::ptr::addr_eq(Arc::as_ptr(other), subscriber));
    }

    pub fn stop_expecting_handshake(&self) {
        self.expects_handshake.send_replace(false);
    }

    pub(super) async fn handshake_done(&self) {
        let _ = self
            .expects_handshake
            .subscribe()
            .wait_for(|expects| !expects)
            .await;
    }

    pub(super) fn note_listed(&self, notification: &'static str) {
        locked(&self.listed).insert(notification);
    }

    pub(super) fn was_listed(&self, notification: &str) -> bool {
        locked(&self.listed).contains(notification)
    }

    /// The legacy client, if there is exactly one, and it may hear of this server.
    pub(super) fn sole_client(&self, member: &Member) -> Option<Arc<dyn Subscriber>> {
        let mut clients = self.all();
        clients.retain(|client| client.caller().era() == Some(Era::Legacy));
        clients
            .pop()
            .filter(|client| clients.is_empty() && client.hears(member))
    }

    pub(super) async fn pass_on(&self, member: &Member, method: &str, params: &Object) {
        let mut subscribers = match method.ends_with("/list_changed") || method == RESOURCE_UPDATED
        {
            true => self.all(),
            // It may be about what one client did, so it is never shown to several.
            false => Vec::from_iter(self.sole_client(member)),
        };
        subscribers.retain(|subscriber| subscriber.hears(member));
        join_all(
            subscribers
                .iter()
                .map(|subscriber| subscriber.deliver(Some(member), method, params)),
        )
        .await;
    }
}

/// Tells a host when to read [`Toolbox::tools`](super::Toolbox::tools) again.
///
/// ```no_run
/// # async fn run(toolbox: mcp_toolkit_rmcp::client::Toolbox) {
/// let mut changes = toolbox.tool_changes();
/// while changes.changed().await {
///     println!("there are now {} tools", toolbox.tools().len());
/// }
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct ToolChanges {
    pub(super) changes: watch::Receiver<()>,
    pub(super) stop: tokio_util::sync::CancellationToken,
}

impl ToolChanges {
    /// Waits for a change that this has not reported yet. Returns false once the toolbox has stopped.
    ///
    /// Several changes may be reported as one. It is safe to cancel.
    pub async fn changed(&mut self) -> bool {
        let changed = self.stop.run_until_cancelled(self.changes.changed()).await;
        changed.is_some_and(|changed| changed.is_ok())
    }
}
