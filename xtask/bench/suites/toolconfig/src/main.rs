//! A policy decision against `globset` given the same rules.

mod workload;

use std::hint::black_box;

use globset::{Candidate, Glob, GlobSet};
use harness::{Table, duration, race};
use mcp_toolconfig::{Base, Level, Policy, Server, Tool};
use workload::{Entry, SERVERS, Style, entry, rule};

const TOOLS: usize = 256;

/// Deny first, then allow, with the name prepared once for both sets.
struct Globs {
    allow: GlobSet,
    deny: GlobSet,
}

impl Globs {
    fn new(allow: &[String], deny: &[String]) -> Self {
        let compile = |rules: &[String]| {
            GlobSet::new(
                rules
                    .iter()
                    .map(|rule| Glob::new(rule).expect("a valid glob")),
            )
            .expect("a valid set")
        };
        Self {
            allow: compile(allow),
            deny: compile(deny),
        }
    }

    fn allows(&self, name: &str) -> bool {
        let name = Candidate::new(name);
        !self.deny.is_match_candidate(&name) && self.allow.is_match_candidate(&name)
    }
}

fn policy(allow: &[String], deny: &[String]) -> Policy {
    let level = Level::new().allow(allow).and_then(|level| level.deny(deny));
    Policy::new(Base::Nothing).with_level("global", level.expect("valid rules"))
}

/// Seconds for each of us to decide about a tool, then for each of us to compile the rules.
fn measure(style: Style, count: usize, has_servers: bool) -> [f64; 4] {
    let qualified = |n| match has_servers {
        true => format!("{}__{}", entry(n).server, rule(style, n)),
        false => rule(style, n),
    };
    let rules: Vec<_> = (0..count).map(qualified).collect();
    let (deny, allow) = rules.split_at(count / 5);
    let policy = policy(allow, deny)
        .for_servers(SERVERS.map(Server::new))
        .expect("known servers");
    let globs = Globs::new(allow, deny);

    // Every other tool has a rule written for it.
    let tools: Vec<_> = (0..TOOLS)
        .map(|n| {
            entry(if n % 2 == 0 {
                n / 2 * 37 % count
            } else {
                count + n
            })
        })
        .collect();
    let ours = |tool: &Entry| match has_servers {
        true => policy.allows(
            Tool::new(&tool.name)
                .on_server(Server::new(tool.server))
                .exposed_as(&tool.exposed),
        ),
        false => policy.allows(Tool::new(&tool.name)),
    };
    let theirs = |tool: &Entry| {
        globs.allows(if has_servers {
            &tool.exposed
        } else {
            &tool.name
        })
    };
    assert!(
        tools.iter().all(|tool| ours(tool) == theirs(tool)),
        "the contenders disagree"
    );
    assert!(
        tools.iter().any(ours) && !tools.iter().all(ours),
        "the rules decide nothing"
    );

    let times = race(&mut [
        &mut || _ = black_box(black_box(&tools).iter().filter(|tool| ours(tool)).count()),
        &mut || _ = black_box(black_box(&tools).iter().filter(|tool| theirs(tool)).count()),
        &mut || _ = black_box(self::policy(allow, deny)),
        &mut || _ = black_box(Globs::new(allow, deny)),
    ]);
    [
        times[0] / TOOLS as f64,
        times[1] / TOOLS as f64,
        times[2],
        times[3],
    ]
}

fn main() {
    let mut decisions = Table::new(
        "toolconfig-decisions",
        &["Rules", "Count", "Ours", "globset", "Speed-up", "Target"],
    );
    let mut compiling = Table::new(
        "toolconfig-compiling",
        &["Rules", "Count", "Ours", "globset", "Speed-up"],
    );
    for (style, name) in [
        (Style::Exact, "exact"),
        (Style::Prefix, "prefix patterns"),
        (Style::Mixed, "mixed patterns"),
    ] {
        for (has_servers, setting) in [(false, "one server"), (true, "eight servers")] {
            for count in [10, 1_000] {
                let [ours, theirs, our_build, their_build] = measure(style, count, has_servers);
                let cells = |ours: f64, theirs: f64| {
                    [
                        format!("{name}, {setting}"),
                        count.to_string(),
                        duration(ours),
                        duration(theirs),
                        format!("{:.1}x", theirs / ours),
                    ]
                };
                let target = if style == Style::Exact { 2.0 } else { 1.0 };
                let verdict = if theirs / ours >= target {
                    "met"
                } else {
                    "missed"
                };
                decisions.row(
                    cells(ours, theirs)
                        .into_iter()
                        .chain([format!("{target}x, {verdict}")]),
                );
                compiling.row(cells(our_build, their_build));
            }
        }
    }
    decisions.report();
    compiling.report();
}
