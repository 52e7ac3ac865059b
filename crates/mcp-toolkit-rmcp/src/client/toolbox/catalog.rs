//! Turns the tools that a server lists into the tools that a toolbox exposes.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use mcp_registry::{Entry, NameSyntax, ToolDigest, ToolStatus};
use mcp_toolconfig::{Ceiling, RuleKind, Server, Unmatched};
use mcp_toolkit_pipeline::{JsonObject, Origin, Tool};
use serde_json::Value;

use super::{
    Hidden,
    names::{Name, Namespace},
    rules::ServerRules,
};
use crate::client::{
    upstream::{check_mirrored, printable, repair_tool},
    wire::Json,
};

/// A tool that a server lists.
#[derive(Clone)]
pub(super) struct Listed {
    /// Under its exposed name.
    pub tool: Tool,
    pub hidden: Option<Hidden>,
    pub digest: ToolDigest,
    source: Json,
}

/// One server's tools, in its own order.
#[derive(Default)]
pub(super) struct Catalog {
    pub tools: Vec<Listed>,
    /// The rules of the server's own entry that match none of them.
    pub unmatched_rules: Vec<Unmatched>,
    by_exposed_name: HashMap<String, usize>,
    /// Entries without a name of their own.
    skipped: usize,
}

impl Catalog {
    /// The tool, unless it is hidden.
    pub fn get(&self, exposed: &str) -> Option<&Tool> {
        let listed = self.listed(exposed)?;
        listed.hidden.is_none().then_some(&listed.tool)
    }

    pub fn shown(&self) -> impl Iterator<Item = &Tool> {
        let shown = self.tools.iter().filter(|listed| listed.hidden.is_none());
        shown.map(|listed| &listed.tool)
    }

    pub fn listed(&self, exposed: &str) -> Option<&Listed> {
        Some(&self.tools[*self.by_exposed_name.get(exposed)?])
    }
}

/// How one server's tools and prompts are named, and what its own entry hides.
pub(super) struct Exposure {
    server: String,
    /// `None` for a lone command.
    namespace: Option<Namespace>,
    ceiling: Ceiling,
    shared_deny_rules: BTreeSet<String>,
}

impl Exposure {
    pub fn new(entry: &Entry, namespace: Option<Namespace>) -> Self {
        let filter = entry.tools();
        let ceiling = match filter.syntax {
            NameSyntax::Literal => Ceiling::literal(filter.allow.as_deref(), &filter.deny),
            NameSyntax::Glob => Ceiling::globs(filter.allow.as_deref(), &filter.deny),
        };
        Self {
            server: entry.id().to_owned(),
            namespace,
            ceiling: ceiling.with_loose_denies(entry.id()),
            shared_deny_rules: entry.shared_deny_rules().clone(),
        }
    }

    pub fn prefix(&self) -> Option<&str> {
        Some(&self.namespace.as_ref()?.prefix)
    }

    pub fn other_prefixes(&self) -> &[String] {
        let namespace = self.namespace.as_ref();
        namespace.map_or(&[], |namespace| &namespace.other_prefixes)
    }

    pub fn subject(&self) -> Server<'_> {
        server_subject(&self.server, self.prefix(), self.other_prefixes())
    }

    pub fn could_expose(&self, name: &str) -> bool {
        let namespace = self.namespace.as_ref();
        namespace.is_none_or(|namespace| namespace.prefix_of(name).is_some())
    }

    /// Such as `git__*`, for each prefix that these tools have. `None` for a lone command.
    pub fn patterns(&self, catalog: &Catalog) -> Option<String> {
        let namespace = self.namespace.as_ref()?;
        let used = catalog
            .shown()
            .filter_map(|tool| namespace.prefix_of(&tool.name));
        let mut prefixes = BTreeSet::from_iter(used);
        if prefixes.is_empty() {
            prefixes.insert(&namespace.prefix);
        }
        Some(Vec::from_iter(prefixes).join("__* and ") + "__*")
    }

    /// Each item that has a name of its own, with its exposed name.
    pub fn name<'a>(&self, items: &'a [Json]) -> Vec<(Name, &'a Json)> {
        let mut seen = HashSet::new();
        let named = items
            .iter()
            .filter_map(|item| Some((item.member("name")?.to_text()?, item)));
        let (own, items): (Vec<_>, Vec<_>) =
            named.filter(|(name, _)| seen.insert(name.clone())).unzip();
        let names = match &self.namespace {
            Some(namespace) => namespace.expose(&Vec::from_iter(own.iter().map(String::as_str))),
            None => own.into_iter().map(Name::own).collect(),
        };
        names.into_iter().zip(items).collect()
    }

    /// Tools that have not changed are taken from `old`, so their schemas keep their identity.
    ///
    /// `mirrors_arguments` says that calls repeat marked arguments in HTTP headers.
    pub fn catalog(
        &self,
        definitions: &[Json],
        rules: &ServerRules,
        mirrors_arguments: bool,
        old: &Catalog,
    ) -> Catalog {
        let named = self.name(definitions);
        let skipped = definitions.len() - named.len();
        if skipped > 0 && skipped != old.skipped {
            tracing::warn!(
                "server {:?} lists {skipped} tool(s) with no name or a repeated one; ignoring them",
                self.server
            );
        }
        let unchanged = |exposed: &str, source: &Json| {
            old.listed(exposed).filter(|known| known.source == *source)
        };
        let read = |(name, source): (Name, &Json)| {
            let known = unchanged(&name.exposed, source).cloned();
            known.or_else(|| self.read(source, name, mirrors_arguments))
        };
        let mut tools: Vec<_> = named.into_iter().filter_map(read).collect();
        let is_unguarded = rules.required_guard.as_ref().is_some_and(|pipeline| {
            let mut explained = tools.iter().map(|listed| pipeline.explain(&listed.tool));
            explained.all(|tool| tool.guarded.is_empty() && tool.judged_by_value.is_empty())
        });
        for listed in &mut tools {
            if !matches!(listed.hidden, Some(Hidden::Undecodable { .. })) {
                listed.hidden = self
                    .hides(&listed.digest, rules)
                    .or(is_unguarded.then_some(Hidden::Unguarded));
            }
            let is_news = unchanged(&listed.tool.name, &listed.source)
                .is_none_or(|known| known.hidden != listed.hidden);
            if let Some(why) = listed
                .hidden
                .as_ref()
                .filter(|why| is_news && !matches!(why, Hidden::Ceiling { .. }))
            {
                tracing::warn!(
                    "tool {:?} of server {:?} is hidden: {why}",
                    listed.digest.name(),
                    self.server
                );
            }
        }
        let names = tools.iter().map(|listed| listed.tool.name.to_string());
        Catalog {
            by_exposed_name: names.zip(0..).collect(),
            unmatched_rules: self.unmatched_rules(&tools, old),
            tools,
            skipped,
        }
    }

    fn unmatched_rules(&self, tools: &[Listed], old: &Catalog) -> Vec<Unmatched> {
        let names = Vec::from_iter(tools.iter().map(|listed| listed.digest.name()));
        if names.is_empty() {
            return Vec::new();
        }
        let mut rules = self.ceiling.unmatched(&self.server, &names);
        rules.retain(|found| {
            found.kind != RuleKind::Deny || !self.shared_deny_rules.contains(&found.rule)
        });
        let known =
            HashSet::<&str>::from_iter(old.unmatched_rules.iter().map(|found| &*found.rule));
        for found in rules.iter().filter(|found| !known.contains(&*found.rule)) {
            tracing::warn!("{}", printable(&found.to_string()));
        }
        rules
    }

    fn read(&self, source: &Json, name: Name, mirrors_arguments: bool) -> Option<Listed> {
        let definition: Value = source.decode().ok()?;
        let digest = ToolDigest::of(&definition).ok()?;
        let Value::Object(mut members) = definition else {
            return None;
        };
        let repairs = repair_tool(&mut members);
        for why in repairs.iter().flatten() {
            tracing::warn!(
                "tool {:?} of server {:?}: {}, so that is left out",
                digest.name(),
                self.server,
                printable(why)
            );
        }
        let mut schema = |key| match members.get_mut(key)?.take() {
            Value::Object(schema) => Some(Arc::new(schema)),
            _ => None,
        };
        let (input_schema, output_schema) = (schema("inputSchema"), schema("outputSchema"));
        let input_schema = input_schema.unwrap_or_default();
        let fault = repairs
            .err()
            .or_else(|| mirrors_arguments.then(|| check_mirrored(&input_schema).err())?);
        let is_rest = |key: &str| !matches!(key, "name" | "inputSchema" | "outputSchema");
        let rest: JsonObject = members
            .into_iter()
            .filter(|(key, _)| is_rest(key))
            .collect();
        let origin = Origin {
            server: self.server.clone(),
            prefix: self.prefix().map(str::to_owned),
            name: digest.name().to_owned(),
            other_prefixes: self.other_prefixes().to_vec(),
            other_names: name.others,
        };
        Some(Listed {
            tool: Tool {
                name: name.exposed.into(),
                rest: Arc::new(rest),
                input_schema,
                output_schema,
                origin: Some(Arc::new(origin)),
            },
            hidden: fault.map(|reason| Hidden::Undecodable { reason }),
            digest,
            source: source.clone(),
        })
    }

    fn hides(&self, tool: &ToolDigest, rules: &ServerRules) -> Option<Hidden> {
        let decision = self.ceiling.decide(tool.name());
        if !decision.is_allowed() {
            return Some(Hidden::Ceiling {
                reason: decision.to_string(),
            });
        }
        match rules.lock.as_ref()?.check(&self.server, tool) {
            ToolStatus::Pinned => None,
            ToolStatus::New => Some(Hidden::New),
            ToolStatus::Changed => Some(Hidden::Changed),
        }
    }
}

pub(super) fn server_subject<'a>(
    id: &'a str,
    prefix: Option<&'a str>,
    other_prefixes: &'a [String],
) -> Server<'a> {
    match prefix {
        Some(prefix) => Server::new(id)
            .with_prefix(prefix)
            .with_other_prefixes(other_prefixes),
        None => Server::lone(id),
    }
}
