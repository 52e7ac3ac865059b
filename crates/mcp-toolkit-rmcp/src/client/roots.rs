//! The roots that a toolbox sends, and the ones that only guard.

use std::collections::HashSet;

use mcp_roots::{Root, Roots, UriOptions};
use rmcp::ErrorData;

use super::wire::{Json, Object};

#[derive(Default)]
pub(crate) struct RootRules {
    pub sent: Option<Vec<Root>>,
    pub guard: Option<Roots>,
}

impl RootRules {
    /// The host's answer to `roots/list`, if it has one.
    pub fn own_answer(&self) -> Option<Object> {
        let roots = self.sent.as_ref()?;
        mcp_roots::note_protocol_use(roots.len());
        Some(Object::default().with("roots", roots))
    }

    /// Cuts a client's answer to `roots/list` down to what lies inside the guard.
    pub fn narrow(&self, answer: &mut Object) {
        let Some(offered) = answer.get("roots").and_then(Json::items) else {
            return;
        };
        mcp_roots::note_protocol_use(offered.len());
        let Some(guard) = &self.guard else {
            return;
        };
        answer.retain(|key| matches!(key, "roots" | "_meta"));
        let mut seen = HashSet::new();
        let narrowed = offered
            .iter()
            .filter_map(Json::members)
            .flat_map(|mut root| {
                let uri = root.read::<String>("uri");
                root.retain(|key| matches!(key, "uri" | "name" | "_meta"));
                let (client, problems) = Roots::from_uris(uri, UriOptions::new().lenient(true));
                problems
                    .iter()
                    .for_each(|problem| tracing::warn!("ignoring a root of the client: {problem}"));
                let inside = guard.narrow(&client).to_roots();
                inside
                    .into_iter()
                    .map(move |inside| root.clone().with("uri", inside.uri()).to_json())
            });
        answer.set(
            "roots",
            Json::array(narrowed.filter(|root| seen.insert(root.clone()))),
        );
    }

    /// Applies these rules to any roots among the answers that a modern request carries.
    pub fn narrow_responses(&self, params: &mut Object) {
        let Some(responses) = params.get("inputResponses").and_then(Json::members) else {
            return;
        };
        let narrowed = responses.iter().map(|(key, answer)| {
            let roots = answer
                .members()
                .filter(|answer| answer.get("roots").is_some())
                .map(|mut roots| {
                    self.narrow(&mut roots);
                    self.own_answer().unwrap_or(roots).to_json()
                });
            (key.to_owned(), roots.unwrap_or_else(|| answer.clone()))
        });
        params.set("inputResponses", narrowed.collect::<Object>().to_json());
    }

    pub fn check_uri(&self, uri: &str) -> Result<(), ErrorData> {
        match &self.guard {
            Some(guard) if mcp_roots::is_file_uri(uri) || uri.starts_with('/') => guard
                .resolve_uri(uri)
                .map(drop)
                .map_err(|refusal| ErrorData::resource_not_found(refusal.to_string(), None)),
            _ => Ok(()),
        }
    }

    /// Checks a request or a resource. Some parsers read keys in any case, or the first of two.
    pub fn check(&self, resource: &Object) -> Result<(), ErrorData> {
        let uris = resource
            .iter()
            .filter(|(key, _)| key.eq_ignore_ascii_case("uri"));
        uris.filter_map(|(_, uri)| uri.decode::<String>().ok())
            .try_for_each(|uri| self.check_uri(&uri))
    }

    /// Takes the resources outside the guard out of a result.
    pub fn filter(&self, result: &mut Object) {
        if self.guard.is_none() {
            return;
        }
        for key in ["resources", "contents"] {
            if let Some(mut resources) = result.get(key).and_then(Json::items) {
                resources.retain(|resource| {
                    resource
                        .members()
                        .is_none_or(|resource| self.check(&resource).is_ok())
                });
                result.set(key, Json::array(resources));
            }
        }
    }
}
