//! `mcp-toolkit serve` beside the `mcp-proxy` crate and FastMCP's proxy.

mod contender;
mod large;
mod programs;
mod wire;

use std::{fs, path::Path, time::Instant};

use contender::{Contender, KINDS, Kind};
use harness::{Table, duration, median, race_single_calls};
use programs::Programs;
use serde_json::{Value, json};

const STARTS: usize = 5;

fn verdict(is_met: bool) -> String {
    if is_met { "met" } else { "missed" }.to_owned()
}

/// About 200 KB of JSON, shaped like a page of issues.
fn payload() -> Value {
    let issue = |number: u32| {
        json!({
            "id": 1_000_000 + number * 7919,
            "title": format!("Build {number} fails on \"arm64\" after the upgrade"),
            "state": if number.is_multiple_of(3) { "closed" } else { "open" },
            "score": f64::from(number) / 8.0,
            "locked": false,
            "user": { "login": format!("user{}", number % 41), "url": format!("https://tracker.example/users/{}", number % 41) },
            "labels": [{ "name": "bug", "color": "d73a4a" }, { "name": "größe/m", "color": null }],
            "body": "Steps:\n1. Run the installer.\n2. Open the log.\n".repeat(1 + number as usize % 7),
        })
    };
    json!({ "total": 430, "items": (0..430).map(issue).collect::<Vec<_>>() })
}

/// A server with these tools, each of which returns the result given.
fn server(folder: &Path, tools: &[(&str, &Value)], flags: &[&str]) -> Vec<String> {
    let listed: Vec<_> = tools
        .iter()
        .map(|(name, _)| json!({ "name": name, "inputSchema": { "type": "object" } }))
        .collect();
    let mut argv = mock_server::argv(
        &[
            &["--tools-only", "--tools", &json!(listed).to_string()],
            flags,
        ]
        .concat(),
    );
    for (name, result) in tools.iter().filter(|(_, result)| !result.is_null()) {
        let file = folder.join(name);
        fs::write(&file, result.to_string()).unwrap();
        argv.extend(["--result".to_owned(), format!("{name}={}", file.display())]);
    }
    argv
}

/// Median seconds per call of each contender, once it is known to give the expected result.
fn time_calls(
    contenders: &mut [Contender],
    tool: &str,
    arguments: &Value,
    expected: Option<&Value>,
) -> Vec<f64> {
    let mut calls: Vec<_> = contenders
        .iter_mut()
        .map(|contender| {
            let params = contender.call_of(tool, arguments.clone());
            let result = contender.result("tools/call", &params);
            assert_ne!(result["isError"], true, "{result}");
            for member in ["content", "structuredContent"] {
                assert!(
                    expected.is_none_or(|expected| result[member] == expected[member]),
                    "{tool}: `{member}` differs"
                );
            }
            move || contender.call(&params)
        })
        .collect();
    race_single_calls(&mut calls)
}

fn calls(programs: &Programs, servers: &[Vec<String>], cases: &[(&str, (&str, &Value))]) {
    let mut contenders = KINDS.map(|kind| Contender::start(kind, programs, servers));
    let columns = [
        "Result",
        "Direct",
        "mcp-toolkit adds",
        "mcp-proxy adds",
        "FastMCP adds",
        "Share of the best peer's",
        "At most 0.5",
    ];
    let mut table = Table::new("gateway-calls", &columns);
    for (label, (tool, result)) in cases {
        let times = time_calls(&mut contenders, tool, &json!({}), Some(result));
        let [ours, proxy, fastmcp] = [1, 2, 3].map(|index| times[index] - times[0]);
        let share = ours / proxy.min(fastmcp);
        let times = [times[0], ours, proxy, fastmcp].map(duration);
        table.row(
            [
                &[label.to_string()][..],
                &times,
                &[format!("{share:.2}"), verdict(share <= 0.5)],
            ]
            .concat(),
        );
    }
    table.report();
}

/// A gateway cannot be quicker than two processes that only copy bytes.
fn floor(programs: &Programs, servers: &[Vec<String>], trivial: &Value) {
    let kinds = [Kind::Direct, Kind::Cat, Kind::Toolkit, Kind::Previous];
    let mut contenders = kinds.map(|kind| Contender::start(kind, programs, servers));
    let times = time_calls(&mut contenders, "trivial", &json!({}), Some(trivial));
    let [cat, ours, previous] = [1, 2, 3].map(|index| times[index] - times[0]);
    let columns = [
        "Direct",
        "`cat` adds",
        "mcp-toolkit adds",
        "The previous release adds",
        "Ratio to `cat`",
        "At most 1.25",
    ];
    let mut table = Table::new("gateway-floor", &columns);
    let times = [times[0], cat, ours, previous].map(duration);
    table.row(
        [
            &times[..],
            &[format!("{:.2}", ours / cat), verdict(ours / cat <= 1.25)],
        ]
        .concat(),
    );
    table.report();
}

fn fields(programs: &Programs, servers: &[Vec<String>], cases: &[(&str, (&str, &Value))]) {
    let kinds = [Kind::Direct, Kind::Toolkit, Kind::Previous];
    let mut contenders = kinds.map(|kind| Contender::start(kind, programs, servers));
    let columns = [
        "Result, with `fields=id,title`",
        "Direct",
        "mcp-toolkit adds",
        "The previous release adds",
        "Share",
        "At most 0.5",
    ];
    let mut table = Table::new("gateway-fields", &columns);
    let arguments = json!({ "fields": "id,title" });
    for (label, (tool, _)) in cases {
        let [ours, previous] = [1, 2].map(|index| {
            let params = contenders[index].call_of(tool, arguments.clone());
            contenders[index].result("tools/call", &params)
        });
        assert_eq!(ours, previous, "{tool}: the two prune differently");
        let times = time_calls(&mut contenders, tool, &arguments, None);
        let [ours, previous] = [1, 2].map(|index| times[index] - times[0]);
        let share = ours / previous;
        let times = [times[0], ours, previous].map(duration);
        table.row(
            [
                &[label.to_string()][..],
                &times,
                &[format!("{share:.2}"), verdict(share <= 0.5)],
            ]
            .concat(),
        );
    }
    table.report();
}

fn start_up(programs: &Programs, folder: &Path) {
    let servers = [("first", "100"), ("second", "200"), ("third", "300")];
    let argvs =
        servers.map(|(tool, delay)| server(folder, &[(tool, &Value::Null)], &["--delay", delay]));
    let mut samples = KINDS.map(|_| Vec::new());
    for _ in 0..STARTS {
        for (kind, samples) in KINDS.into_iter().zip(&mut samples) {
            let start = Instant::now();
            let contender = Contender::start(kind, programs, &argvs);
            samples.push(start.elapsed().as_secs_f64());
            // This panics if the first list lacks a server's tool.
            for (tool, _) in &servers[if kind == Kind::Direct { 2 } else { 0 }..] {
                contender.call_of(tool, Value::Null);
            }
        }
    }
    let [slowest, ours, proxy, fastmcp] = samples.map(median);
    let share = (ours - slowest) / (fastmcp - slowest);
    let columns = [
        "Slowest server",
        "mcp-toolkit adds",
        "mcp-proxy adds",
        "FastMCP adds",
        "Share of FastMCP's",
        "Under 0.1",
    ];
    let mut table = Table::new("gateway-start", &columns);
    let times = [slowest, ours - slowest, proxy - slowest, fastmcp - slowest].map(duration);
    table.row([&times[..], &[format!("{share:.3}"), verdict(share < 0.1)]].concat());
    table.report();
}

fn memory(programs: &Programs, servers: &[Vec<String>]) {
    let [mut ours, proxy, fastmcp] = [Kind::Toolkit, Kind::McpProxy, Kind::FastMcp]
        .map(|kind| Contender::start(kind, programs, servers));
    let idle = [&ours, &proxy, &fastmcp].map(Contender::memory);
    let params = ours.call_of("trivial", json!({}));
    let [warm, worn] = [1_000, 99_000].map(|calls| {
        (0..calls).for_each(|_| ours.call(&params));
        ours.memory()
    });
    let columns = [
        "mcp-toolkit idle",
        "mcp-proxy idle",
        "FastMCP idle",
        "mcp-toolkit after 1,000 calls",
        "after 100,000",
        "No more than mcp-proxy, and flat",
    ];
    let mut table = Table::new("gateway-memory", &columns);
    let sizes = [idle[0], idle[1], idle[2], warm, worn].map(|size| format!("{size:.1} MB"));
    table.row(
        [
            &sizes[..],
            &[verdict(idle[0] <= idle[1] && worn <= warm * 1.05)],
        ]
        .concat(),
    );
    table.report();
}

fn stuck(programs: &Programs, folder: &Path, trivial: &Value) {
    let servers = [
        server(folder, &[("hang", &Value::Null)], &[]),
        server(folder, &[("trivial", trivial)], &[]),
    ];
    let mut table = Table::new(
        "gateway-stuck",
        &[
            "Gateway",
            "A call",
            "With 100 calls stuck on another server",
            "Ratio",
        ],
    );
    for (name, kind) in [
        ("mcp-toolkit", Kind::Toolkit),
        ("mcp-proxy", Kind::McpProxy),
        ("FastMCP", Kind::FastMcp),
    ] {
        let mut pair = [kind; 2].map(|kind| Contender::start(kind, programs, &servers));
        let hang = pair[1].call_of("hang", json!({}));
        (0..100).for_each(|_| pair[1].abandon_call(&hang));
        let times = time_calls(&mut pair, "trivial", &json!({}), Some(trivial));
        table.row([
            name.to_owned(),
            duration(times[0]),
            duration(times[1]),
            format!("{:.2}", times[1] / times[0]),
        ]);
    }
    table.report();
}

fn main() {
    let programs = Programs::prepare();
    let folder = tempfile::tempdir().unwrap();
    let text = |text: String| json!([{ "type": "text", "text": text }]);
    let trivial = json!({ "content": text("ok".to_owned()) });
    let as_text = json!({ "content": text(payload().to_string()) });
    let as_both = json!({ "content": text(payload().to_string()), "structuredContent": payload() });
    let size = payload().to_string().len() / 1000;
    let cases = [
        ("trivial", ("trivial", &trivial)),
        (&*format!("{size} KB of text"), ("as_text", &as_text)),
        (
            &*format!("{size} KB of text plus `structuredContent`"),
            ("as_both", &as_both),
        ),
    ];
    let servers = [server(folder.path(), &cases.map(|(_, tool)| tool), &[])];
    calls(&programs, &servers, &cases);
    floor(&programs, &servers, &trivial);
    fields(&programs, &servers, &cases[1..]);
    start_up(&programs, folder.path());
    memory(&programs, &servers);
    stuck(&programs, folder.path(), &trivial);
    large::report(&programs.toolkit, folder.path());
}
