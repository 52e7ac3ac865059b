//! Tool filters that stand outside the entries, rewritten in terms of one server's own tool names.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;

use super::budget::{Budget, PER_VALUE};
use super::syntax::Node;
use super::{Client, ProblemKind};
use crate::{NameSyntax, ToolFilter};

pub(super) enum ToolRules<'a> {
    None,
    /// opencode's `tools`: globs over `<id>_<tool>`, of which the last match wins. They are kept by
    /// the text before their first wildcard, so that a server looks only at those that can be about it.
    Globs(BTreeMap<&'a str, Vec<Glob<'a>>>),
    /// Zed's default profile.
    Profile {
        tools: HashMap<&'a str, &'a Node<'a>>,
        on_by_default: bool,
    },
}

pub(super) struct Glob<'a> {
    position: usize,
    pattern: &'a str,
    allows: bool,
}

impl<'a> ToolRules<'a> {
    pub(super) fn find(root: &'a Node<'a>, client: Option<Client>) -> Self {
        match client {
            Some(Client::Opencode) => root.get("tools").map(Self::globs),
            Some(Client::Zed) => root.get("agent").and_then(Self::profile),
            _ => None,
        }
        .unwrap_or(Self::None)
    }

    fn globs(tools: &'a Node<'a>) -> Self {
        let mut by_head = BTreeMap::<_, Vec<_>>::new();
        for (position, (pattern, allows)) in switches(tools).enumerate() {
            let head = pattern.split(['*', '?']).next().unwrap_or_default();
            by_head.entry(head).or_default().push(Glob {
                position,
                pattern,
                allows,
            });
        }
        Self::Globs(by_head)
    }

    fn profile(agent: &'a Node<'a>) -> Option<Self> {
        let name = agent
            .get("default_profile")
            .and_then(Node::as_text)
            .unwrap_or("write");
        let profile = agent.get("profiles")?.get(name)?;
        let servers = profile
            .get("context_servers")
            .map_or(&[][..], Node::members);
        Some(Self::Profile {
            tools: servers
                .iter()
                .filter_map(|(id, server)| Some((&**id, server.get("tools")?)))
                .collect(),
            on_by_default: profile
                .get("enable_all_context_servers")
                .and_then(Node::as_bool)
                != Some(false),
        })
    }

    pub(super) fn for_server(&self, id: &str, budget: &Budget) -> Result<ToolFilter, ProblemKind> {
        match self {
            Self::None => Ok(ToolFilter::default()),
            Self::Globs(by_head) => glob_filter(by_head, id, budget),
            Self::Profile {
                tools,
                on_by_default,
            } => {
                let named = |wanted| {
                    let switches = tools.get(id).into_iter().flat_map(|tools| switches(tools));
                    switches
                        .filter(|&(_, on)| on == wanted)
                        .map(|(name, _)| name.to_owned())
                        .collect()
                };
                Ok(ToolFilter {
                    allow: (!on_by_default).then(|| named(true)),
                    deny: named(false),
                    syntax: NameSyntax::Literal,
                })
            }
        }
    }
}

fn switches<'a>(map: &'a Node<'a>) -> impl Iterator<Item = (&'a str, bool)> {
    map.members()
        .iter()
        .filter_map(|(name, on)| Some((&**name, on.as_bool()?)))
}

/// A later `true` lifts a `false` on everything or on the same pattern. Any other overlap stays denied.
fn glob_filter(
    by_head: &BTreeMap<&str, Vec<Glob<'_>>>,
    id: &str,
    budget: &Budget,
) -> Result<ToolFilter, ProblemKind> {
    let as_exposed = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    let prefix: String = id.chars().map(as_exposed).chain(['_']).collect();
    let shorter = (0..prefix.len()).filter_map(|end| by_head.get(&prefix[..end]));
    let longer = by_head
        .range(prefix.as_str()..)
        .take_while(|(head, _)| head.starts_with(&prefix));
    let mut globs: Vec<_> = shorter
        .chain(longer.map(|(_, globs)| globs))
        .flatten()
        .collect();
    globs.sort_by_key(|glob| glob.position);

    let (mut allow, mut deny) = (None::<IndexSet<&str>>, BTreeSet::new());
    for glob in globs {
        let work = prefix.len().saturating_mul(glob.pattern.len());
        budget
            .add_bytes(work.saturating_add(PER_VALUE))
            .map_err(|_| ProblemKind::TooLarge)?;
        let rests = after_prefix(glob.pattern, &prefix);
        if rests.contains(&"*") {
            (allow, deny) = ((!glob.allows).then(IndexSet::new), BTreeSet::new());
        } else if glob.allows {
            for rest in rests {
                deny.remove(rest);
                allow.as_mut().map(|allow| allow.insert(rest));
            }
        } else {
            deny.extend(rests);
        }
    }
    let mut filter = ToolFilter {
        allow: allow.map(|allow| allow.into_iter().map(str::to_owned).collect()),
        deny: deny.into_iter().map(str::to_owned).collect(),
        ..ToolFilter::default()
    };
    if !filter.allows_all() {
        filter.syntax = NameSyntax::Glob;
    }
    Ok(filter)
}

/// The globs that a tool's name must match one of, for `prefix` and that name to match `pattern`.
fn after_prefix<'p>(pattern: &'p str, prefix: &str) -> Vec<&'p str> {
    let mut offsets = BTreeSet::from([0]);
    for byte in prefix.bytes() {
        let mut next = BTreeSet::new();
        for mut offset in offsets {
            while pattern.as_bytes().get(offset) == Some(&b'*') && next.insert(offset) {
                offset += 1;
            }
            if pattern
                .as_bytes()
                .get(offset)
                .is_some_and(|&wanted| wanted == byte || wanted == b'?')
            {
                next.insert(offset + 1);
            }
        }
        offsets = next;
    }
    offsets
        .into_iter()
        .map(|offset| &pattern[offset..])
        .filter(|rest| !rest.is_empty())
        .collect()
}
