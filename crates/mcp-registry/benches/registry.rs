//! Loading, spawning and digesting, each at a small and a large size.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use mcp_registry::{Entry, Environment, Loader, ToolDigest};
use serde_json::{Value, json};

fn load(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mcp.json");
    let loader = Loader::new(Environment::empty().with("TOKEN", "t"));
    let mut group = criterion.benchmark_group("load");
    for count in [10, 1_000] {
        let entry = json!({ "command": "npx", "args": ["-y", "notes-mcp"], "env": { "TOKEN": "${TOKEN}" } });
        let servers: Value = (0..count)
            .map(|n| (format!("s{n}"), entry.clone()))
            .collect();
        std::fs::write(&path, json!({ "mcpServers": servers }).to_string()).unwrap();
        group.throughput(Throughput::Elements(count));
        group.bench_function(BenchmarkId::from_parameter(count), |b| {
            b.iter(|| loader.load_strict(&path).unwrap())
        });
    }
}

fn command(criterion: &mut Criterion) {
    let entry = Entry::stdio("notes", ["npx", "-y", "notes-mcp"]).unwrap();
    let mut group = criterion.benchmark_group("command");
    for count in [20, 500] {
        let launcher: Environment = (0..count).map(|n| (format!("NAME_{n}"), "value")).collect();
        group.bench_function(BenchmarkId::from_parameter(count), |b| {
            b.iter(|| entry.command_with_secrets(black_box(&launcher)).unwrap());
        });
    }
}

fn digest(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("digest");
    for count in [3, 300] {
        let property =
            json!({ "type": "integer", "description": "How many rows to return.", "maximum": 100 });
        let properties: Value = (0..count)
            .map(|n| (format!("p{n}"), property.clone()))
            .collect();
        let tool = json!({ "name": "find", "inputSchema": { "type": "object", "properties": properties } });
        group.bench_function(BenchmarkId::from_parameter(count), |b| {
            b.iter(|| ToolDigest::of(black_box(&tool)).unwrap())
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    load(&mut criterion);
    command(&mut criterion);
    digest(&mut criterion);
    criterion.final_summary();
}
