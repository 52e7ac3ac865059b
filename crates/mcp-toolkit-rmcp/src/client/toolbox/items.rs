//! Asks servers for their prompts, resources and templates.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use rmcp::model::ErrorCode;
use tokio::time::timeout;

use super::{
    Member,
    listings::{Items, Kind},
    view::View,
};
use crate::client::{
    sync::locked,
    upstream::Failure,
    wire::{Json, Object},
};

/// How long one server's list may hold up those of the others.
const LIST_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    /// As last listed, unless the server has announced a change.
    Known,
    Fresh,
}

impl Member {
    pub(super) fn offers(&self, kind: Kind) -> bool {
        self.info()
            .is_some_and(|info| kind.is_in(&info.capabilities))
    }

    /// A server that is down or does not answer keeps what it last listed.
    pub(super) async fn items(&self, kind: Kind, age: Age) -> Items {
        let listing = self.listings.of(kind);
        let is_wanted = self.offers(kind) && (age == Age::Fresh || !locked(listing).is_current);
        if let Some(session) = self.session().filter(|_| is_wanted) {
            let listed = timeout(LIST_TIMEOUT, session.list_all(kind.method(), kind.key())).await;
            match listed.unwrap_or(Err(Failure::Timeout {
                after: LIST_TIMEOUT,
            })) {
                Ok(items) => locked(listing).items = self.identify(kind, &items),
                // Many servers with resources have no method for templates.
                Err(Failure::Refused(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => {}
                Err(failure) => tracing::warn!(
                    "server {:?}, asked for its {}, {}",
                    self.id(),
                    kind.key(),
                    self.redact(&failure.to_string())
                ),
            }
            locked(listing).is_current = true;
        }
        locked(listing).items.clone()
    }

    /// The items that a client may see.
    pub(super) async fn guarded(&self, items: &Items, kind: Kind) -> Vec<(String, Json)> {
        let roots = self.roots();
        if kind != Kind::Resources || roots.guard.is_none() {
            return items.to_vec();
        }
        let mut page = Object::default();
        page.set(
            kind.key(),
            Json::array(items.iter().map(|(_, item)| item.clone())),
        );
        roots.filter(&mut page).await;
        let inside = page
            .get(kind.key())
            .and_then(Json::items)
            .unwrap_or_default();
        self.identify(kind, &inside).to_vec()
    }

    fn identify(&self, kind: Kind, items: &[Json]) -> Items {
        if kind == Kind::Prompts {
            let named = self.exposure.name(items).into_iter();
            return named
                .map(|(name, item)| (name.exposed, item.clone()))
                .collect();
        }
        let with_uri = |item: &Json| Some((item.member(kind.id_key())?.to_text()?, item.clone()));
        items.iter().filter_map(with_uri).collect()
    }
}

impl View {
    /// Each served server's items, asked for side by side.
    pub async fn items(&self, kind: Kind, age: Age) -> Vec<(&Arc<Member>, Items)> {
        let items = join_all(self.served.iter().map(|member| member.items(kind, age))).await;
        self.served.iter().zip(items).collect()
    }
}
