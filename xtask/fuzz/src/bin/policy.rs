//! A policy and tools, one item to a line, checked against the plain model of the crate's tests.
#![no_main]

#[path = "../../../../crates/mcp-toolconfig/tests/it/properties/model.rs"]
mod model;

use fuzz::assert_one_line;
use mcp_toolconfig::{Base, Ceiling, Level, Pattern, Patterns, Policy, Server, Tool};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The model backtracks.
    if text
        .lines()
        .all(|line| line.len() < 80 && line.matches('*').count() < 4)
    {
        let case = Case::read(text);
        case.check_patterns();
        case.check_policy([Base::All, Base::Nothing][text.len() % 2]);
    }
});

#[derive(Default)]
struct Case<'a> {
    levels: Vec<Level>,
    rules: Vec<&'a str>,
    servers: Vec<Server<'a>>,
    /// Own and exposed names.
    tools: Vec<(&'a str, &'a str)>,
}

impl<'a> Case<'a> {
    fn read(text: &'a str) -> Self {
        let mut case = Self::default();
        let mut level = Level::new();
        for (kind, rest) in text.lines().filter_map(|line| line.split_at_checked(1)) {
            let (first, second) = rest.split_once(' ').unwrap_or((rest, rest));
            match kind {
                "+" | "-" | "=" => {
                    case.rules.push(rest);
                    match rest.parse::<Pattern>() {
                        Ok(_) if kind == "+" => level = level.allow([rest]).unwrap(),
                        Ok(_) if kind == "-" => level = level.deny([rest]).unwrap(),
                        Ok(_) => level = level.servers([rest]).unwrap(),
                        Err(error) => assert_one_line(error),
                    }
                }
                "r" => level.read_only = true,
                "/" => case.levels.push(std::mem::take(&mut level)),
                "s" if case.servers.len() < 4 => {
                    case.servers.push(Server::new(first).with_prefix(second))
                }
                _ if case.tools.len() < 8 => case.tools.push((first, second)),
                _ => {}
            }
        }
        case.levels.push(level);
        case
    }

    fn check_patterns(&self) {
        let patterns: Patterns = self
            .rules
            .iter()
            .flat_map(|rule| rule.parse::<Pattern>())
            .collect();
        let (globs, literals) = (
            Ceiling::globs(None, &self.rules),
            Ceiling::literal(None, &self.rules),
        );
        for &(name, _) in &self.tools {
            let matches = |pattern: &Pattern| model::glob(pattern.as_str(), name);
            assert_eq!(
                patterns.matches(name),
                patterns.as_slice().iter().any(matches),
                "{name:?}"
            );
            assert!(patterns.find(name).is_none_or(matches));
            let is_denied = self.rules.iter().any(|rule| model::glob(rule, name));
            assert_eq!(globs.allows(name), !is_denied, "{name:?}");
            assert_eq!(literals.allows(name), !self.rules.contains(&name));
        }
    }

    fn check_policy(&self, base: Base) {
        let levels = self.levels.iter().enumerate();
        let policy = levels.fold(Policy::new(base), |policy, (at, level)| {
            policy.with_level(at.to_string(), level.clone())
        });
        assert_eq!(
            serde_json::from_value::<Policy>(json!(policy)).unwrap(),
            policy
        );
        let (policy, known) = match policy.for_servers(self.servers.iter().copied()) {
            Ok(policy) => (policy, &self.servers[..]),
            Err(_) => (policy, &[][..]),
        };
        let mut tools = Vec::new();
        for &(name, exposed) in &self.tools {
            let tool = Tool::new(name)
                .exposed_as(exposed)
                .with_read_only_hint(name.len() % 2 == 0);
            let servers = self.servers.iter().copied().chain([Server::lone("a")]);
            tools.extend(servers.map(|server| tool.on_server(server)).chain([tool]));
        }
        for &tool in &tools {
            let decision = policy.decide(tool);
            assert_eq!(
                decision.reason(),
                model::decide(base, &self.levels, known, tool),
                "{tool:?}"
            );
            assert_eq!(policy.allows(tool), decision.is_allowed());
            assert_one_line(decision);
        }
        policy.unmatched(tools).iter().for_each(assert_one_line);
    }
}
