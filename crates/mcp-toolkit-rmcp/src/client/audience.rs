//! The clients that hear what a server says outside any request.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use rmcp::{Peer, RoleServer, service::SubscriptionContext};
use tokio::{sync::watch, time::timeout};

use super::{
    caller,
    wire::{Json, Object, era},
};

/// The wait for a client to take a notification.
const DELIVERY: Duration = Duration::from_secs(5);

/// A legacy client, or one `subscriptions/listen` request of a modern one.
struct Member {
    peer: Peer<RoleServer>,
    subscription: Option<Subscription>,
    uris: HashSet<String>,
}

struct Subscription {
    key: u64,
    id: Json,
    methods: Vec<&'static str>,
}

impl Member {
    fn wants(&self, method: &str, uri: Option<&str>) -> bool {
        match method {
            // An update may name a part of the resource that was subscribed to.
            "notifications/resources/updated" => {
                uri.is_some_and(|uri| self.uris.iter().any(|watched| uri.starts_with(watched)))
            }
            _ => self
                .subscription
                .as_ref()
                .is_none_or(|subscription| subscription.methods.contains(&method)),
        }
    }
}

#[derive(Default)]
struct State {
    members: Vec<Member>,
    last_key: u64,
    log_level: Option<String>,
}

#[derive(Default)]
pub(crate) struct Audience {
    state: Mutex<State>,
    /// Whether a legacy client has finished its handshake.
    pub initialized: watch::Sender<bool>,
}

impl Audience {
    fn state(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state
            .members
            .retain(|member| !member.peer.is_transport_closed());
        state
    }

    pub fn join(&self, peer: &Peer<RoleServer>) {
        self.with_client(peer, |_| {});
    }

    fn with_client(&self, peer: &Peer<RoleServer>, change: impl FnOnce(&mut Member)) {
        let members = &mut self.state().members;
        let is_it = |member: &Member| {
            member.subscription.is_none()
                && caller::identity(&member.peer) == caller::identity(peer)
        };
        let index = members.iter().position(is_it).unwrap_or_else(|| {
            members.push(Member {
                peer: peer.clone(),
                subscription: None,
                uris: HashSet::new(),
            });
            members.len() - 1
        });
        change(&mut members[index]);
    }

    pub fn set_watching(&self, peer: &Peer<RoleServer>, uri: &str, is_watching: bool) {
        self.with_client(peer, |member| {
            if is_watching {
                member.uris.insert(uri.to_owned())
            } else {
                member.uris.remove(uri)
            };
        });
    }

    /// Returns the key with which to [`unsubscribe`](Self::unsubscribe).
    pub fn subscribe(&self, context: &SubscriptionContext) -> u64 {
        let filter = context.accepted();
        let methods = [
            (
                "notifications/tools/list_changed",
                filter.tools_list_changed,
            ),
            (
                "notifications/prompts/list_changed",
                filter.prompts_list_changed,
            ),
            (
                "notifications/resources/list_changed",
                filter.resources_list_changed,
            ),
        ];
        let methods = methods
            .into_iter()
            .filter_map(|(method, wanted)| wanted?.then_some(method))
            .collect();
        let mut state = self.state();
        state.last_key += 1;
        let key = state.last_key;
        state.members.push(Member {
            peer: context.request_context().peer.clone(),
            subscription: Some(Subscription {
                key,
                id: Json::of(context.sink().id()),
                methods,
            }),
            uris: filter
                .resource_subscriptions
                .iter()
                .flatten()
                .cloned()
                .collect(),
        });
        key
    }

    pub fn unsubscribe(&self, key: u64) {
        self.state().members.retain(|member| {
            member
                .subscription
                .as_ref()
                .is_none_or(|subscription| subscription.key != key)
        });
    }

    /// The resources that any client has subscribed to.
    pub fn watched(&self) -> HashSet<String> {
        self.state()
            .members
            .iter()
            .flat_map(|member| &member.uris)
            .cloned()
            .collect()
    }

    pub fn log_level(&self) -> Option<String> {
        self.state().log_level.clone()
    }

    /// Returns whether this changes the level.
    pub fn set_log_level(&self, level: &str) -> bool {
        self.state()
            .log_level
            .replace(level.to_owned())
            .is_none_or(|old| old != level)
    }

    /// The legacy client, if there is exactly one.
    pub fn sole_client(&self) -> Option<Peer<RoleServer>> {
        let state = self.state();
        let mut clients = state
            .members
            .iter()
            .filter(|member| member.subscription.is_none());
        clients
            .next()
            .filter(|_| clients.next().is_none())
            .map(|member| member.peer.clone())
    }

    pub async fn broadcast(&self, method: &str, params: &Object) {
        let uri = params.read::<String>("uri");
        let addressed = |member: &Member| {
            let (mut params, mut meta) = (params.clone(), params.meta());
            meta.remove(era::SUBSCRIPTION_ID);
            if let Some(subscription) = &member.subscription {
                meta.set(era::SUBSCRIPTION_ID, subscription.id.clone());
            }
            params.set_meta(&meta);
            let peer = member.peer.clone();
            async move { timeout(DELIVERY, caller::notify(&peer, method, &params)).await }
        };
        let deliveries: Vec<_> = self
            .state()
            .members
            .iter()
            .filter(|member| member.wants(method, uri.as_deref()))
            .map(addressed)
            .collect();
        futures_util::future::join_all(deliveries).await;
    }
}
