//! Keeps the resources that a result links to readable, though no list may have them.

use std::collections::HashMap;

use super::{
    Member, Toolbox,
    items::Age,
    resources::{alias, with_member},
    view::View,
};
use crate::client::wire::{Json, Object, offload};

/// The URI in a content block or a prompt's message, and whether it is a link that a client must
/// follow. An embedded resource comes with its content.
fn uri_in(item: &Json) -> Option<(String, bool)> {
    let [kind, uri, resource, content] = item.pick(["type", "uri", "resource", "content"]);
    match kind.and_then(|kind| kind.to_text()).as_deref() {
        Some("resource_link") => Some((uri?.to_text()?, true)),
        Some("resource") => Some((resource?.member("uri")?.to_text()?, false)),
        Some(_) => None,
        None => uri_in(&content?),
    }
}

fn with_uri(item: &Json, uri: &str) -> Json {
    let mut members = item.members().unwrap_or_default();
    match members.get("content") {
        Some(link) if members.get("type").is_none() => {
            let link = with_member(link, "uri", uri);
            members.set("content", link);
            members.to_json()
        }
        _ => with_member(item, "uri", uri),
    }
}

impl Toolbox {
    /// Notes whose the links in a tool's or a prompt's result are. A link that would lead to another
    /// server is replaced by its alias.
    pub(super) async fn note_links(&self, view: &View, member: &Member, result: &mut Object) {
        let key = if result.get("messages").is_some() {
            "messages"
        } else {
            "content"
        };
        let Some(items) = result.get(key).filter(|_| view.only_server().is_none()) else {
            return;
        };
        if memchr::memmem::find(items.as_bytes(), br#""resource"#).is_none() {
            return;
        }
        let (size, array) = (items.as_bytes().len(), items.clone());
        let find = move || {
            Vec::from_iter(
                array
                    .elements()
                    .into_iter()
                    .flatten()
                    .enumerate()
                    .filter_map(|(index, item)| Some((index, uri_in(&item)?))),
            )
        };
        let mut aliases = HashMap::new();
        for (index, (uri, is_link)) in offload(size, find).await {
            if !Box::pin(self.stays_as_it_is(view, member, &uri)).await && is_link {
                aliases.insert(index, alias(member, &uri));
            }
        }
        if !aliases.is_empty() {
            let items = items.elements().into_iter().flatten().enumerate();
            let items = items.map(|(index, item)| {
                aliases
                    .get(&index)
                    .map_or_else(|| item.clone(), |alias| with_uri(&item, alias))
            });
            result.set(key, Json::array(items));
        }
    }

    async fn stays_as_it_is(&self, view: &View, member: &Member, uri: &str) -> bool {
        // A client may fetch these by itself.
        if uri.starts_with("https://") || uri.starts_with("http://") {
            self.0.fleet.link_owners.claim(uri, member.id());
            return true;
        }
        let claimants = view.claimants(uri, Age::Known).await;
        claimants
            .iter()
            .all(|claimant| claimant.id() == member.id())
            && self.0.fleet.link_owners.claim(uri, member.id())
    }
}
