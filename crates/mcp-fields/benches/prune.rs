//! Parsing a selection, and pruning a page of results with it.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use mcp_fields::{Selection, Shape};
use serde_json::{Value, json};

const FIELDS: &str = "number,title,user.login";

fn page() -> Value {
    let issue = |number: u32| {
        json!({
            "number": number,
            "title": format!("Issue {number}"),
            "body": "Steps to reproduce:\n1. Export\n2. Count the rows. ".repeat(10),
            "user": { "id": number * 7, "login": "ada", "admin": false },
            "labels": [{ "name": "bug", "color": "d73a4a" }],
        })
    };
    json!({ "next": "p2", "items": (0..200).map(issue).collect::<Value>() })
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("parse", |b| {
        b.iter(|| black_box(FIELDS).parse::<Selection>())
    });

    let fields: Selection = FIELDS.parse().unwrap();
    let page = page();
    let text = page.to_string();
    let mut group = criterion.benchmark_group("prune");
    group.throughput(Throughput::Bytes(text.len() as u64));
    group.bench_function("bytes", |b| {
        b.iter(|| fields.prune_json(black_box(&text), Shape::Auto))
    });
    group.bench_function("value", |b| {
        b.iter_batched_ref(
            || page.clone(),
            |page| fields.prune(page, Shape::Auto),
            BatchSize::LargeInput,
        );
    });
    group.finish();
    criterion.final_summary();
}
