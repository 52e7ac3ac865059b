//! Listing and calling, on a small tool, a wide one and a composed one.

use std::hint::black_box;

use criterion::{BatchSize, Criterion};
use mcp_schema_mutation::{Injection, JsonObject};
use serde_json::{Value, json};

fn closed(members: usize) -> Value {
    let member = |n| {
        (
            format!("member_{n}"),
            json!({ "type": "string", "description": "Some text." }),
        )
    };
    json!({
        "type": "object",
        "properties": Value::from_iter((0..members).map(member)),
        "required": ["member_0"],
        "additionalProperties": false,
    })
}

/// A union of closed definitions that a member uses too, so that each must be copied.
fn shared_union(variants: usize) -> Value {
    let union =
        Value::from_iter((0..variants).map(|n| json!({ "$ref": format!("#/$defs/variant_{n}") })));
    json!({
        "type": "object",
        "oneOf": union,
        "properties": { "fallback": { "oneOf": union } },
        "$defs": Value::from_iter((0..variants).map(|n| (format!("variant_{n}"), closed(4)))),
    })
}

fn object(value: Value) -> JsonObject {
    serde_json::from_value(value).expect("an object")
}

fn schemas(criterion: &mut Criterion) {
    let injection = Injection::all();
    for (name, schema) in [
        ("3 members", closed(3)),
        ("300 members", closed(300)),
        ("10 shared variants", shared_union(10)),
        ("1000 shared variants", shared_union(1000)),
    ] {
        let schema = object(schema);
        let mut group = criterion.benchmark_group(name);
        // Any function that returns a new schema pays for this.
        group.bench_function("clone", |b| b.iter(|| black_box(&schema).clone()));
        group.bench_function("inject", |b| {
            b.iter(|| injection.inject(black_box(&schema)))
        });
        group.bench_function("ownership", |b| {
            b.iter(|| injection.ownership(black_box(&schema)))
        });
        group.finish();
    }
}

fn calls(criterion: &mut Criterion) {
    let ownership = Injection::all().ownership(&object(closed(3)));
    let mut group = criterion.benchmark_group("take");
    for (name, id) in [
        ("id kept", "019b76da-a800-7000-8000-000000000000"),
        ("id minted", ""),
    ] {
        let call = object(json!({
            "member_0": "a",
            "context": "Find the report.",
            "conversation_id": id,
            "llm_model": "m1",
        }));
        group.bench_function(name, |b| {
            b.iter_batched_ref(
                || call.clone(),
                |call| ownership.take(call),
                BatchSize::SmallInput,
            );
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    schemas(&mut criterion);
    calls(&mut criterion);
    criterion.final_summary();
}
