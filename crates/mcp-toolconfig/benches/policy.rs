//! Compiling a policy and deciding with it, for few rules and for many.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion};
use mcp_toolconfig::{Base, Level, Policy, Server, Tool};

fn exact(n: usize) -> String {
    format!("server{}__get_item_{n}", n % 8)
}

fn pattern(n: usize) -> String {
    match n % 4 {
        0 => format!("server{}__get_item_{n}*", n % 8),
        1 => format!("*_item_{n}"),
        2 => format!("*item_{n}_*"),
        _ => format!("get_*_{n}"),
    }
}

fn bench(criterion: &mut Criterion, kind: &str, rule: fn(usize) -> String) {
    let on_server = |name, exposed| {
        Tool::new(name)
            .on_server(Server::new("server0"))
            .exposed_as(exposed)
    };
    let tools = [
        ("allowed", on_server("get_item_8", "server0__get_item_8")),
        ("unlisted", on_server("put_item_x", "server0__put_item_x")),
    ];
    let mut group = criterion.benchmark_group(kind);
    for count in [10, 1_000] {
        let level = Level::new()
            .allow((0..count).map(rule))
            .expect("the rules are valid");
        let compile = || Policy::new(Base::Nothing).with_level("global", level.clone());
        group.bench_function(BenchmarkId::new("compile", count), |bencher| {
            bencher.iter(compile)
        });

        let policy = compile();
        for (outcome, tool) in tools {
            assert_eq!(policy.allows(tool), outcome == "allowed");
            group.bench_function(BenchmarkId::new(outcome, count), |bencher| {
                bencher.iter(|| policy.decide(black_box(tool)));
            });
        }
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    bench(&mut criterion, "exact", exact);
    bench(&mut criterion, "patterns", pattern);
    criterion.final_summary();
}
