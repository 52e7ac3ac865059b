//! Which server a resource's URI belongs to.
//!
//! A URI stays as it is unless two servers claim it. Each then gets an alias: the same URI behind
//! `mcp-toolkit://PREFIX/`. That works for a template too.

use std::{collections::HashMap, sync::Arc};

use rmcp::ErrorData;
use serde_json::json;

use super::{Member, Toolbox, items::Age, listings::Kind, view::View};
use crate::client::wire::Json;

const ALIAS_SCHEME: &str = "mcp-toolkit://";

/// A resource as its own server names it.
pub(super) struct Located {
    pub member: Arc<Member>,
    pub uri: String,
    pub is_alias: bool,
}

pub(super) fn alias(member: &Member, uri: &str) -> String {
    format!(
        "{ALIAS_SCHEME}{}/{uri}",
        member.exposure.prefix().unwrap_or_default()
    )
}

pub(super) fn with_member(item: &Json, key: &str, value: &str) -> Json {
    item.members()
        .unwrap_or_default()
        .with(key, value)
        .to_json()
}

/// The text between a template's variables.
fn literals(template: &str) -> impl Iterator<Item = &str> {
    let mut pieces = template.split('{');
    let first = pieces.next();
    first
        .into_iter()
        .chain(pieces.map(|piece| piece.split_once('}').map_or("", |(_, literal)| literal)))
}

/// How many bytes of the URI the template spells out, if it matches. A variable matches any text.
fn template_match(template: &str, uri: &str) -> Option<usize> {
    let pieces: Vec<_> = literals(template).collect();
    let (first, others) = pieces.split_first()?;
    let mut rest = uri.strip_prefix(first)?;
    if let Some((last, middle)) = others.split_last() {
        for piece in middle {
            rest = rest.split_once(piece)?.1;
        }
        rest.strip_suffix(last)?;
    } else if !rest.is_empty() {
        return None;
    }
    Some(pieces.iter().map(|piece| piece.len()).sum())
}

fn scheme(uri: &str) -> Option<&str> {
    Some(uri.split_once(':')?.0)
}

impl View {
    /// Every served server's resources or templates.
    pub async fn merged_resources(&self, kind: Kind) -> Vec<Json> {
        // Templates that differ only in the names of their variables claim the same URIs.
        let claim = |uri: &str| Vec::from_iter(literals(uri)).join("{}");
        let lists = self.items(kind, Age::Fresh).await;
        let mut is_contested = HashMap::new();
        for (index, (_, items)) in lists.iter().enumerate() {
            for (uri, _) in items.iter() {
                let (first, contested) = is_contested.entry(claim(uri)).or_insert((index, false));
                *contested |= *first != index;
            }
        }
        let mut merged = Vec::new();
        for (member, items) in &lists {
            for (uri, item) in member.guarded(items, kind).await {
                let needs_alias = is_contested[&claim(&uri)].1 || uri.starts_with(ALIAS_SCHEME);
                merged.push(if needs_alias {
                    with_member(&item, kind.id_key(), &alias(member, &uri))
                } else {
                    item
                });
            }
        }
        merged
    }

    /// The servers that list this URI, or else those whose templates fit it best.
    pub async fn claimants(&self, uri: &str, age: Age) -> Vec<&Arc<Member>> {
        let mut lists = self.items(Kind::Resources, age).await;
        lists.retain(|(_, items)| items.iter().any(|(listed, _)| listed == uri));
        if !lists.is_empty() {
            return lists.into_iter().map(|(member, _)| member).collect();
        }
        let templates = self.items(Kind::Templates, age).await.into_iter();
        let fits: Vec<_> = templates
            .filter_map(|(member, items)| {
                Some((
                    member,
                    items
                        .iter()
                        .filter_map(|(template, _)| template_match(template, uri))
                        .max()?,
                ))
            })
            .collect();
        let best = fits.iter().map(|(_, fit)| *fit).max();
        fits.into_iter()
            .filter(|(_, fit)| Some(*fit) == best)
            .map(|(member, _)| member)
            .collect()
    }

    /// The servers that have resources at all, or of those the ones that use the URI's scheme.
    async fn likely_owners(&self, uri: &str) -> Vec<&Arc<Member>> {
        let mut owners = Vec::new();
        for member in self
            .served
            .iter()
            .filter(|member| member.offers(Kind::Resources))
        {
            let lists = [
                member.items(Kind::Resources, Age::Known).await,
                member.items(Kind::Templates, Age::Known).await,
            ];
            let mut listed = lists.iter().flat_map(|items| items.iter());
            let lists_nothing = lists.iter().all(|items| items.is_empty());
            if lists_nothing || listed.any(|(listed, _)| scheme(listed) == scheme(uri)) {
                owners.push(member);
            }
        }
        owners
    }
}

impl Toolbox {
    /// Where a URI may be read. There are several places only if no server claims it.
    pub(super) async fn locate(&self, view: &View, uri: &str) -> Result<Vec<Located>, ErrorData> {
        let at = |member: &Arc<Member>| Located {
            member: member.clone(),
            uri: uri.to_owned(),
            is_alias: false,
        };
        if let Some(member) = view.only_server() {
            return Ok(vec![at(member)]);
        }
        view.wait_for_slow_servers().await;
        let not_found = || {
            ErrorData::resource_not_found(
                "no server has this resource",
                Some(json!({ "uri": uri })),
            )
        };
        if let Some((prefix, own)) = uri
            .strip_prefix(ALIAS_SCHEME)
            .and_then(|rest| rest.split_once('/'))
        {
            let member = view
                .served
                .iter()
                .find(|member| member.exposure.prefix() == Some(prefix));
            return Ok(vec![Located {
                member: member.ok_or_else(not_found)?.clone(),
                uri: own.to_owned(),
                is_alias: true,
            }]);
        }
        if let Some(owner) = self.0.fleet.link_owners.owner(uri)
            && let Some(member) = view.served.iter().find(|member| member.id() == owner)
        {
            return Ok(vec![at(member)]);
        }
        let mut owners: Vec<_> = view
            .served
            .iter()
            .filter(|member| member.offers(Kind::Resources))
            .collect();
        if owners.len() > 1 {
            owners = view.claimants(uri, Age::Known).await;
            if owners.is_empty() {
                owners = view.claimants(uri, Age::Fresh).await;
            }
            if owners.len() > 1 {
                let aliases =
                    Vec::from_iter(owners.iter().map(|member| alias(member, uri))).join(" or ");
                let message = format!("several servers have this resource; ask for {aliases}");
                return Err(ErrorData::invalid_params(message, None));
            }
            if owners.is_empty() {
                owners = view.likely_owners(uri).await;
            }
        }
        if owners.is_empty() {
            return Err(not_found());
        }
        Ok(owners.into_iter().map(at).collect())
    }
}
