//! Schemas and calls over a handful of names, so that they collide often.

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use crate::support::object;

const DEFINITIONS: usize = 3;

fn name() -> impl Strategy<Value = &'static str> {
    prop_oneof![20 => select(&["a", "b"][..]), 1 => select(&["context", "budget"][..])]
}

/// A reference into the definitions from `first` on, which keeps them from forming a cycle.
fn reference(first: usize) -> BoxedStrategy<Value> {
    if first >= DEFINITIONS {
        return Just(json!({})).boxed();
    }
    let inside = prop_oneof![4 => Just(""), 1 => select(&["/anyOf/0", "/allOf/0", "/oneOf/0"][..])];
    (first..DEFINITIONS, inside)
        .prop_map(|(index, inside)| json!({ "$ref": format!("#/definitions/{index}{inside}") }))
        .boxed()
}

fn member() -> impl Strategy<Value = Value> {
    prop_oneof![
        12 => select(vec![json!({}), json!({}), json!({ "type": "integer" })]),
        12 => reference(0),
        1 => select(&["#", "#/anyOf/0", "#/oneOf/0"][..]).prop_map(|to| json!({ "$ref": to })),
    ]
}

fn rare_keyword() -> impl Strategy<Value = Value> {
    select(vec![
        json!({ "additionalProperties": { "type": "integer" } }),
        json!({ "additionalProperties": { "not": {} } }),
        json!({ "additionalProperties": { "title": "Any" } }),
        json!({ "unevaluatedProperties": { "type": "integer" } }),
        json!({ "patternProperties": { "^b": { "type": "integer" } } }),
        json!({ "patternProperties": { "^a": {} } }),
        json!({ "propertyNames": { "maxLength": 1 } }),
        json!({ "minProperties": 1 }),
        json!({ "maxProperties": 1 }),
        json!({ "const": {} }),
        json!({ "enum": [1, { "a": 1 }] }),
        json!({ "enum": [1] }),
        json!({ "type": "integer" }),
    ])
}

fn subschema(depth: u32, first_definition: usize) -> BoxedStrategy<Value> {
    let dependencies = || select(&["dependencies", "dependentRequired"][..]);
    let mut keyword = prop_oneof![
        12 => vec((name(), member()), 1..3).prop_map(|all| json!({ "properties": Value::from_iter(all) })),
        8 => Just(json!({ "additionalProperties": false })),
        6 => reference(first_definition),
        3 => name().prop_map(|name| json!({ "required": [name] })),
        2 => Just(json!({ "unevaluatedProperties": false })),
        2 => Just(json!({ "type": "object" })),
        1 => (dependencies(), name(), name()).prop_map(|(keyword, a, b)| json!({ keyword: { a: [b] } })),
        1 => rare_keyword(),
    ]
    .boxed();
    if depth > 0 {
        let below = subschema(depth - 1, first_definition);
        keyword = prop_oneof![
            20 => keyword,
            10 => (select(&["anyOf", "oneOf", "allOf"][..]), vec(below.clone(), 1..3))
                .prop_map(|(keyword, branches)| json!({ keyword: branches })),
            1 => below.clone().prop_map(|inner| json!({ "not": inner })),
            1 => (below.clone(), below.clone()).prop_map(|(a, b)| json!({ "if": a, "else": b })),
            1 => (name(), below).prop_map(|(name, inner)| json!({ "dependentSchemas": { name: inner } })),
        ]
        .boxed();
    }
    vec(keyword, 1..4)
        .prop_map(|keywords| Value::from_iter(keywords.into_iter().flat_map(object)))
        .boxed()
}

/// A valid schema in one of three drafts.
pub fn schema() -> impl Strategy<Value = Value> {
    let dialect = select(
        &[
            "https://json-schema.org/draft/2020-12/schema",
            "https://json-schema.org/draft/2019-09/schema",
            "http://json-schema.org/draft-07/schema#",
        ][..],
    );
    let definitions = Vec::from_iter((0..DEFINITIONS).map(|index| subschema(1, index + 1)));
    (subschema(2, 0), definitions, dialect).prop_map(|(mut root, definitions, dialect)| {
        root["$schema"] = dialect.into();
        root["definitions"] = definitions
            .into_iter()
            .enumerate()
            .map(|(n, d)| (n.to_string(), d))
            .collect();
        let original = root.clone();
        mend_dangling_references(&mut root, &original);
        root
    })
}

fn mend_dangling_references(value: &mut Value, root: &Value) {
    match value {
        Value::String(to) if to.starts_with('#') && root.pointer(&to[1..]).is_none() => {
            *to = match to.strip_prefix("#/definitions/") {
                Some(rest) => format!("#/definitions/{}", &rest[..1]),
                None => "#/definitions/0".into(),
            };
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| mend_dangling_references(item, root)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|inner| mend_dangling_references(inner, root)),
        _ => {}
    }
}

/// Every call from a small space that has our names right, wrong and missing, at the root and below.
pub fn calls() -> Vec<Value> {
    let nested = [
        json!(1),
        json!({}),
        json!({ "context": "c" }),
        json!({ "budget": "x" }),
        json!({ "a": { "budget": 1 } }),
    ];
    let choices = [
        ("a", nested.to_vec()),
        ("b", nested[..3].to_vec()),
        ("context", vec![json!("c"), json!(1)]),
        ("budget", vec![json!(1), json!(null)]),
    ];
    choices
        .into_iter()
        .fold(vec![json!({})], |mut calls, (name, values)| {
            for without in calls.clone() {
                calls.extend(values.iter().map(|value| {
                    let mut call = without.clone();
                    call[name] = value.clone();
                    call
                }));
            }
            calls
        })
}

/// Keywords with values of the wrong kinds, and references that lead anywhere.
pub fn nonsense() -> impl Strategy<Value = Value> {
    let keyword = select(
        &[
            "$ref",
            "$defs",
            "definitions",
            "$id",
            "0",
            "allOf",
            "oneOf",
            "not",
            "properties",
            "required",
            "additionalProperties",
            "patternProperties",
            "dependencies",
        ][..],
    );
    let leaf = select(vec![
        json!(null),
        json!(false),
        json!(1),
        json!({}),
        json!({ "additionalProperties": false }),
        json!({ "$ref": "#" }),
        json!({ "$ref": "#/$defs/0" }),
        json!({ "$ref": "#/allOf/0" }),
        json!("#/$defs"),
        json!("#/$defs/0"),
        json!("#/0"),
        json!("#/properties"),
    ]);
    let members = move |inner| vec((keyword.clone(), inner), 0..5).prop_map(Value::from_iter);
    let root = members.clone();
    root(
        leaf.prop_recursive(3, 16, 3, move |inner| {
            prop_oneof![
                vec(inner.clone(), 1..3).prop_map(Value::from),
                members(inner)
            ]
        })
        .boxed(),
    )
}
