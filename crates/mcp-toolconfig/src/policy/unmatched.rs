//! Finds the rules that do nothing, which usually means a typo or a renamed tool.

use std::fmt;

use super::{
    Policy,
    servers::{distinct, is_about},
};
use crate::{Server, Tool, error::Names, matching::splits};

const NEAREST: usize = 3;
/// Ranking names is the costly part of a report, so it is bounded in both directions.
const MAX_RANKED_RULES: usize = 100;
const MAX_RANKED_CHARS: usize = 64;

/// The list that a rule is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RuleKind {
    /// `allow`
    Allow,
    /// `deny`
    Deny,
    /// `servers`
    Servers,
}

/// A rule that matches nothing on offer. It displays as a warning.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Unmatched {
    /// The level that holds the rule.
    pub level: String,
    /// The list that holds the rule.
    pub kind: RuleKind,
    /// The rule as it was written.
    pub rule: String,
    /// Up to three exposed names or server ids, the most similar first. Only the first 100 rules
    /// of a report have any.
    pub nearest: Vec<String>,
}

impl fmt::Display for Unmatched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (list, target) = match self.kind {
            RuleKind::Allow => ("allow", "tool"),
            RuleKind::Deny => ("deny", "tool"),
            RuleKind::Servers => ("servers", "server"),
        };
        write!(
            f,
            "{list} rule {:?} at level {:?} matches no {target}",
            self.rule, self.level
        )?;
        if !self.nearest.is_empty() {
            write!(f, "; nearest: {}", Names(&self.nearest))?;
        }
        Ok(())
    }
}

impl Policy {
    /// The rules in force that match none of these tools or, in a `servers` list, no server.
    ///
    /// Pass every tool on offer, allowed or not. Lists that a lower level replaced are left out.
    /// So are rules only about [known servers](Self::for_servers) that offer no tools here, since
    /// nothing can be said of a server that was not started.
    ///
    /// ```
    /// use mcp_toolconfig::{Base, Level, Policy, Tool};
    ///
    /// let policy = Policy::new(Base::All).with_level("global", Level::new().deny(["get_docs"])?);
    /// assert_eq!(
    ///     policy.unmatched([Tool::new("query_docs")])[0].to_string(),
    ///     r#"deny rule "get_docs" at level "global" matches no tool; nearest: "query_docs""#,
    /// );
    /// # Ok::<(), mcp_toolconfig::Error>(())
    /// ```
    pub fn unmatched<'t>(&self, tools: impl IntoIterator<Item = Tool<'t>>) -> Vec<Unmatched> {
        let tools: Vec<_> = tools.into_iter().collect();
        let servers = self.servers_with(&tools);
        let running = distinct(tools.iter().filter_map(Tool::server));

        let stack = &self.0;
        let lists = (stack
            .listing_servers
            .iter()
            .map(|layer| (layer, RuleKind::Servers, layer.idle_servers(&servers))))
        .chain(
            stack
                .allowing
                .iter()
                .map(|layer| (layer, RuleKind::Allow, layer.idle_allows(&tools))),
        )
        .chain(
            stack
                .denying
                .iter()
                .map(|layer| (layer, RuleKind::Deny, layer.idle_denies(&tools))),
        );

        let mut report = Vec::new();
        for (layer, kind, rules) in lists {
            for rule in rules {
                if kind != RuleKind::Servers
                    && is_about(rule, &servers)
                    && !is_about(rule, &running)
                {
                    continue;
                }
                let nearest = match kind {
                    _ if report.len() >= MAX_RANKED_RULES => Vec::new(),
                    RuleKind::Servers => nearest_servers(rule, &servers),
                    RuleKind::Allow | RuleKind::Deny => nearest_tools(rule, &tools),
                };
                report.push(Unmatched {
                    level: layer.name.clone(),
                    kind,
                    rule: rule.to_owned(),
                    nearest,
                });
            }
        }
        report
    }
}

fn nearest_servers(rule: &str, servers: &[Server<'_>]) -> Vec<String> {
    nearest(
        rule,
        servers.iter().map(|server| (server.id(), server.id())),
    )
}

fn nearest_tools(rule: &str, tools: &[Tool<'_>]) -> Vec<String> {
    let has_server_part = splits(rule).next().is_some();
    let names = tools.iter().map(|tool| {
        let compared = if has_server_part {
            tool.exposed_name()
        } else {
            tool.name()
        };
        (compared, tool.exposed_name())
    });
    nearest(rule, names)
}

/// Ranks pairs of a name to compare and a name to show.
fn nearest<'n>(rule: &str, names: impl Iterator<Item = (&'n str, &'n str)>) -> Vec<String> {
    let folded = |text: &str| {
        text.chars()
            .take(MAX_RANKED_CHARS)
            .collect::<String>()
            .to_lowercase()
    };
    let rule = folded(rule);
    let mut ranked: Vec<_> = names
        .map(|(compared, shown)| {
            (
                strsim::normalized_levenshtein(&rule, &folded(compared)),
                shown,
            )
        })
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    ranked
        .into_iter()
        .take(NEAREST)
        .map(|(_, shown)| shown.to_owned())
        .collect()
}
