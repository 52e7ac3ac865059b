//! Schemas and instances over so few names and values that they often fit each other.

use mcp_fields::Selection;
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::{select, subsequence},
};
use serde_json::{Map, Value, json};

pub const NAMES: [&str; 3] = ["a", "b", "required"];

fn name() -> impl Strategy<Value = String> {
    select(&NAMES[..]).prop_map(String::from)
}

fn by_name(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    btree_map(name(), values, 0..=3).prop_map(Value::from_iter)
}

pub fn instance() -> impl Strategy<Value = Value> {
    let scalars = [json!(null), json!(1), json!(2), json!("x")];
    select(scalars.to_vec()).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            3 => by_name(inner.clone()),
            1 => vec(inner, 0..3).prop_map(Value::from),
        ]
    })
}

/// An instance, or at times a wrapper that holds one as indented text.
pub fn result() -> impl Strategy<Value = Value> {
    prop_oneof![
        4 => by_name(instance()),
        2 => instance(),
        1 => by_name(instance()).prop_map(|it| json!({ "a": format!("{it:#}") })),
    ]
}

pub fn selection() -> impl Strategy<Value = Selection> {
    let step = select(&["a", "a", "b", "required", "links", "*"][..]);
    let name = vec(step, 1..=3).prop_map(|steps| steps.join("."));
    vec(name, 1..=4).prop_map(|names| Selection::from_names(names).unwrap())
}

type Keywords = BoxedStrategy<Value>;

fn keyword<T: Into<Value>>(
    name: &'static str,
    value: impl Strategy<Value = T> + 'static,
) -> Keywords {
    value.prop_map(move |it| json!({ name: it.into() })).boxed()
}

fn merged(keywords: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    vec(keywords, 1..=3).prop_map(|objects| {
        let entries = objects
            .iter()
            .flat_map(|it| it.as_object().unwrap().clone());
        entries.collect::<Map<_, _>>().into()
    })
}

fn assertion() -> Keywords {
    let names = || subsequence(&NAMES[..], 1..=2).prop_map(Value::from);
    prop_oneof![
        4 => keyword("required", names()),
        3 => keyword("type", subsequence(vec!["object", "array", "string", "integer", "null"], 1..=3)),
        1 => keyword("minProperties", 0..3),
        1 => keyword("maxProperties", 0..3),
        1 => keyword("minItems", 0..2),
        1 => keyword("uniqueItems", any::<bool>()),
        1 => keyword("dependentRequired", by_name(names())),
        1 => keyword("const", instance()),
        1 => keyword("enum", vec(instance(), 1..4)),
        1 => keyword("minLength", 0..9),
        1 => keyword("maxLength", 0..20),
        1 => keyword("pattern", select(vec!["^x", "b", "^\\{\\s"])),
        2 => Just(json!({ "$ref": "" })),
    ]
    .boxed()
}

fn applicator(inner: BoxedStrategy<Value>) -> Keywords {
    let or_false = prop_oneof![inner.clone(), Just(json!(false))].boxed();
    let names = subsequence(&NAMES[..], 1..=2).prop_map(Value::from);
    let list = || vec(inner.clone(), 1..=3);
    let condition = (inner.clone(), inner.clone(), inner.clone());
    prop_oneof![
        4 => keyword("properties", by_name(inner.clone())),
        1 => (name(), inner.clone())
            .prop_map(|(name, it)| json!({ "properties": { &name: it }, "required": [name] })),
        1 => keyword("patternProperties", by_name(inner.clone())),
        1 => keyword("additionalProperties", or_false.clone()),
        2 => keyword("unevaluatedProperties", or_false.clone()),
        1 => keyword("unevaluatedItems", or_false),
        1 => keyword("dependentSchemas", by_name(inner.clone())),
        1 => keyword("dependencies", by_name(prop_oneof![inner.clone(), names])),
        2 => keyword("items", inner.clone()),
        1 => keyword("prefixItems", list()),
        1 => keyword("contains", inner.clone()),
        1 => inner.clone().prop_map(|it| json!({ "contains": it, "minContains": 0, "maxContains": 1 })),
        2 => keyword("allOf", list()),
        2 => keyword("anyOf", list()),
        3 => keyword("oneOf", list()),
        3 => keyword("not", inner.clone()),
        3 => condition.prop_map(|(a, b, c)| json!({ "if": a, "then": b, "else": c })),
        1 => keyword("if", inner.clone()),
        1 => keyword("$defs", by_name(inner)),
    ]
    .boxed()
}

/// Any mix of keywords, in any of three drafts, with references to any subschema.
pub fn schema() -> impl Strategy<Value = Value> {
    let subschema = merged(assertion()).prop_recursive(2, 12, 3, |inner| {
        merged(prop_oneof![1 => assertion(), 3 => applicator(inner)])
    });
    let root = merged(applicator(subschema.boxed()));
    (root, any::<usize>(), 0..4_usize).prop_map(|(mut schema, seed, draft)| {
        aim_references(&mut schema, seed);
        let older = [
            "http://json-schema.org/draft-07/schema#",
            "https://json-schema.org/draft/2019-09/schema",
        ];
        if let Some(&draft) = older.get(draft) {
            schema["$schema"] = draft.into();
        }
        schema
    })
}

/// Points each `$ref` at a later subschema, or at the root from a member, so that none loops in place.
fn aim_references(schema: &mut Value, seed: usize) {
    let mut pointers = Vec::new();
    list_subschemas(schema, String::new(), &mut pointers);
    for (position, pointer) in pointers.iter().enumerate() {
        let later = &pointers[position + 1..];
        let subschema = schema
            .pointer_mut(pointer)
            .unwrap()
            .as_object_mut()
            .unwrap();
        if !subschema.contains_key("$ref") {
            continue;
        }
        let is_member = NAMES
            .iter()
            .any(|name| pointer.ends_with(&format!("/properties/{name}")));
        if !later.is_empty() && !seed.is_multiple_of(4) {
            subschema["$ref"] = format!("#{}", later[seed / 4 % later.len()]).into();
        } else if is_member && seed.is_multiple_of(4) {
            subschema["$ref"] = "#".into();
        } else {
            subschema.remove("$ref");
        }
    }
}

fn list_subschemas(schema: &Value, pointer: String, pointers: &mut Vec<String>) {
    let Some(keywords) = schema.as_object() else {
        return;
    };
    pointers.push(pointer.clone());
    let named = [
        "properties",
        "patternProperties",
        "dependentSchemas",
        "dependencies",
        "$defs",
    ];
    for (keyword, value) in keywords {
        let mut visit =
            |step: String, it| list_subschemas(it, format!("{pointer}/{step}"), pointers);
        match (keyword.as_str(), value) {
            ("const" | "enum" | "dependentRequired", _) => {}
            (_, Value::Array(list)) => {
                (0..list.len()).for_each(|at| visit(format!("{keyword}/{at}"), &list[at]));
            }
            (keyword, Value::Object(members)) if named.contains(&keyword) => {
                members
                    .iter()
                    .for_each(|(name, it)| visit(format!("{keyword}/{name}"), it));
            }
            _ => visit(keyword.clone(), value),
        }
    }
}
