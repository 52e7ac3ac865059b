//! Names come from a tiny alphabet, so that matches, separators and collisions are common.

mod model;

use mcp_toolconfig::{
    Base, Ceiling, Level, Pattern, Patterns, Policy, Reason, RuleKind, Server, Setting, Tool,
};
use proptest::{collection::vec, option, prelude::*, sample::select};

fn text(parts: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(parts), 1..=most).prop_map(|parts| parts.concat())
}

fn name() -> impl Strategy<Value = String> {
    text(&["a", "a", "b", "b", "é", "_", "__"], 2)
}

fn rule() -> impl Strategy<Value = Pattern> {
    let part = || text(&["a", "a", "b", "b", "é", "_", "__", "*", "?"], 2);
    prop_oneof![
        part(),
        vec(part(), 2..=3).prop_map(|parts| parts.join("__"))
    ]
    .prop_filter_map("over a limit", |rule| rule.parse().ok())
}

fn setting(most: usize) -> impl Strategy<Value = Setting<Pattern>> {
    option::of(vec(rule(), 0..=most))
        .prop_map(|rules| rules.map_or(Setting::Inherit, Setting::List))
}

prop_compose! {
    fn level()(
        allow in setting(8),
        deny in setting(2),
        servers in prop_oneof![4 => Just(Setting::Inherit), 1 => setting(8)],
        read_only in prop::bool::weighted(0.15),
    ) -> Level {
        Level { allow, deny, servers, read_only }
    }
}

fn base() -> impl Strategy<Value = Base> {
    select(&[Base::All, Base::Nothing][..])
}

fn stack(base: Base, levels: &[Level]) -> Policy {
    let numbered = levels.iter().cloned().enumerate();
    numbered.fold(Policy::new(base), |policy, (n, level)| {
        policy.with_level(n.to_string(), level)
    })
}

#[derive(Debug)]
struct OwnedTool {
    id: Option<String>,
    prefix: Option<String>,
    name: String,
    exposed: String,
    read_only: bool,
}

impl OwnedTool {
    fn borrow(&self) -> Tool<'_> {
        let tool = Tool::new(&self.name)
            .exposed_as(&self.exposed)
            .with_read_only_hint(self.read_only);
        match (&self.id, &self.prefix) {
            (Some(id), Some(prefix)) => tool.on_server(Server::new(id).with_prefix(prefix)),
            (Some(id), None) => tool.on_server(Server::lone(id)),
            (None, _) => tool,
        }
    }
}

prop_compose! {
    fn tool()(
        id in option::weighted(0.8, name()),
        is_lone in prop::bool::weighted(0.2),
        other_prefix in option::weighted(0.3, name()),
        name in name(),
        renamed in option::weighted(0.3, name()),
        is_prefixed in prop::bool::weighted(0.9),
        read_only: bool,
    ) -> OwnedTool {
        let prefix = id.clone().filter(|_| !is_lone).map(|id| other_prefix.unwrap_or(id));
        let alias = renamed.unwrap_or_else(|| name.clone());
        let exposed = match &prefix {
            Some(prefix) if is_prefixed => format!("{prefix}__{alias}"),
            _ => alias,
        };
        OwnedTool { id, prefix, name, exposed, read_only }
    }
}

fn tools() -> impl Strategy<Value = Vec<OwnedTool>> {
    vec(tool(), 0..30)
}

proptest! {
    #[test]
    fn a_set_matches_what_any_of_its_patterns_matches(
        patterns in vec(text(&["a", "b", "c", "é", "ab", "*", "*", "?"], 6), 0..24),
        names in vec(text(&["a", "b", "c", "é", ""], 8), 30),
    ) {
        let set = Patterns::new(&patterns).unwrap();
        let literal = Ceiling::literal(Some(&patterns), &[]);
        for name in names.iter().chain(&patterns) {
            let expected = patterns.iter().any(|pattern| model::glob(pattern, name));
            prop_assert_eq!(set.find(name).map(|found| model::glob(found.as_str(), name)), expected.then_some(true));
            prop_assert_eq!(literal.allows(name), patterns.contains(name));
        }
    }

    #[test]
    fn decisions_follow_the_model_and_name_a_rule_that_matches(
        base in base(), levels in vec(level(), 0..4), tools in tools(), knows_servers: bool,
    ) {
        let mut known: Vec<_> = tools.iter().filter_map(|tool| tool.borrow().server()).take(4).collect();
        let mut policy = stack(base, &levels);
        match policy.for_servers(known.iter().copied()) {
            Ok(checked) if knows_servers => policy = checked,
            _ => known.clear(),
        }
        for tool in tools.iter().map(OwnedTool::borrow) {
            let decision = policy.decide(tool);
            prop_assert_eq!(decision.reason(), model::decide(base, &levels, &known, tool), "{:?}", tool);
            if let (Some(level), Some(rule)) = (decision.level(), decision.rule()) {
                let level = &levels[level.parse::<usize>().unwrap()];
                let (list, matches) = match decision.reason() {
                    Reason::Denied => (&level.deny, model::deny_matches(rule, tool)),
                    _ => (&level.allow, model::allow_matches(rule, tool, &known)),
                };
                prop_assert!(matches && list.resolve(&[]).iter().any(|listed| listed.as_str() == rule));
            }
        }
    }

    #[test]
    fn exactly_the_rules_that_match_no_tool_are_reported(level in level(), tools in vec(tool(), 0..6)) {
        let tools: Vec<_> = tools.iter().map(OwnedTool::borrow).collect();
        let report = stack(Base::All, std::slice::from_ref(&level)).unmatched(tools.iter().copied());
        for (kind, rules) in [(RuleKind::Allow, &level.allow), (RuleKind::Deny, &level.deny)] {
            let matches = |rule, tool| match kind {
                RuleKind::Deny => model::deny_matches(rule, tool),
                _ => model::allow_matches(rule, tool, &[]),
            };
            let rules = rules.resolve(&[]).iter().map(Pattern::as_str);
            let expected: Vec<_> = rules.filter(|rule| !tools.iter().any(|&tool| matches(rule, tool))).collect();
            let reported: Vec<_> = report.iter().filter(|found| found.kind == kind).map(|found| &*found.rule).collect();
            prop_assert_eq!(reported, expected);
        }
    }

    #[test]
    fn no_lower_level_lifts_a_deny_or_read_only(base in base(), upper in level(), lower in level(), tools in tools()) {
        let above = stack(base, &[upper]);
        let below = above.clone().with_level("lower", lower);
        for tool in tools.iter().map(OwnedTool::borrow) {
            if matches!(above.decide(tool).reason(), Reason::Denied | Reason::NotReadOnly) {
                prop_assert!(!below.allows(tool));
            }
        }
    }

    #[test]
    fn a_rule_denies_at_least_what_it_would_allow(rules in vec(rule(), 0..8), tools in tools()) {
        let policy = stack(Base::All, &[Level::new().allow(&rules).unwrap().deny(&rules).unwrap()]);
        prop_assert!(tools.iter().all(|tool| !policy.allows(tool.borrow())));
    }

    #[test]
    fn no_tool_name_reaches_another_servers_rule(
        owner in name(), other in name(), pose in text(&["a", "b", "_", "__"], 5), tool_part in text(&["a", "*", "?"], 2),
    ) {
        let other = if other == owner { other + "_" } else { other };
        let level = Level::new().allow([format!("{owner}__{tool_part}")]).unwrap();
        let policy = stack(Base::Nothing, &[level]).for_servers([Server::new(&owner), Server::new(&other)]).unwrap();
        prop_assert!(!crate::allows_on(&policy, &other, &pose));
    }

    #[test]
    fn a_server_with_an_allowed_tool_may_be_used(base in base(), levels in vec(level(), 0..3), tools in tools()) {
        let policy = stack(base, &levels);
        for tool in tools.iter().map(OwnedTool::borrow).filter(|&tool| policy.allows(tool)) {
            let Some(server) = tool.server() else { continue };
            if server.prefix().is_none_or(|prefix| tool.exposed_name().starts_with(&format!("{prefix}__"))) {
                prop_assert!(policy.allows_server(server) && policy.could_allow_tools_of(server), "{:?}", tool);
            }
        }
    }

    #[test]
    fn saving_and_loading_changes_nothing(base in base(), levels in vec(level(), 0..4)) {
        let policy = stack(base, &levels);
        prop_assert_eq!(&serde_json::from_str::<Policy>(&serde_json::to_string(&policy)?)?, &policy);
        prop_assert_eq!(&toml::from_str::<Policy>(&toml::to_string(&policy)?)?, &policy);
    }
}
