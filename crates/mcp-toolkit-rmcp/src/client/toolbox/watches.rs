//! Subscriptions to resources. A server is subscribed to for as long as any client wants that.

use std::{sync::Arc, time::Duration};

use rmcp::ErrorData;
use tokio::time::timeout;

use super::{
    Member, Toolbox,
    resources::{Located, alias},
};
use crate::client::{
    sync::{in_background, locked},
    upstream::Failure,
    wire::Object,
};

/// The wait for a server to confirm that a subscription has ended.
const UNSUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(5);

/// One client's subscription, which ends when this is dropped.
pub(crate) struct Watch(Located);

impl Watch {
    fn new(resource: Located) -> Self {
        let Located { member, uri, .. } = &resource;
        *locked(&member.watch_counts).entry(uri.clone()).or_default() += 1;
        member.client_settings().watched.insert(uri.clone());
        Self(resource)
    }

    /// The URI to tell the client of, if an update concerns this subscription.
    pub fn updated(&self, from: &Member, uri: &str) -> Option<String> {
        // An update may name a part of the resource that was subscribed to.
        let is_concerned = from.id() == self.0.member.id() && uri.starts_with(&self.0.uri);
        is_concerned.then(|| {
            if self.0.is_alias {
                alias(from, uri)
            } else {
                uri.to_owned()
            }
        })
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let (member, uri): (Arc<Member>, _) = (self.0.member.clone(), self.0.uri.clone());
        {
            let mut counts = locked(&member.watch_counts);
            match counts.get_mut(&uri) {
                Some(count @ 2..) => return *count -= 1,
                _ => counts.remove(&uri),
            };
            member.client_settings().watched.remove(&uri);
        }
        in_background(async move {
            let is_wanted_again = locked(&member.watch_counts).contains_key(&uri);
            if let Some(session) = member.session().filter(|_| !is_wanted_again) {
                let _ = timeout(UNSUBSCRIBE_TIMEOUT, session.unwatch(&uri)).await;
            }
        });
    }
}

impl Toolbox {
    pub(in crate::client) async fn watch(&self, uri: &str) -> Result<Watch, ErrorData> {
        let resource = self.locate(&self.view(), uri).await?.swap_remove(0);
        let member = resource.member.clone();
        member
            .roots()
            .check(&Object::default().with("uri", &resource.uri))
            .await?;
        let failed = |failure: Failure| ErrorData::from(failure.of(member.id()));
        let session = member.live_session().await.map_err(failed)?;
        let (watch, after) = (Watch::new(resource), member.timeouts.call);
        let confirmed = timeout(after, session.watch(&watch.0.uri)).await;
        confirmed
            .unwrap_or(Err(Failure::Timeout { after }))
            .map_err(failed)?;
        Ok(watch)
    }
}
