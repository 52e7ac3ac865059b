//! Whether Ajv, with which the official TypeScript client checks results, can compile a schema.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::{
    JsonObject,
    schema::{KeywordValue, TYPES, holds},
};

/// Ajv refuses the first two, and knows the others only beside some formats.
const REFUSED_KEYWORDS: [&str; 6] = [
    "$async",
    "id",
    "formatExclusiveMaximum",
    "formatExclusiveMinimum",
    "formatMaximum",
    "formatMinimum",
];
const MAX_PATTERN_BYTES: usize = 16 << 10;

/// A schema, and the one with an `$id` that its `#` stands for.
#[derive(Clone, Copy)]
struct Scoped<'a> {
    schema: &'a Value,
    base: &'a Value,
}

impl<'a> Scoped<'a> {
    fn child(self, schema: &'a Value) -> Self {
        let has_own_id = schema["$id"]
            .as_str()
            .is_some_and(|id| !id.starts_with('#'));
        let base = if has_own_id { schema } else { self.base };
        Self { schema, base }
    }

    fn children(self, with_definitions: bool) -> impl Iterator<Item = Self> {
        let keywords = self.schema.as_object().into_iter().flatten();
        let schemas = keywords.flat_map(move |(keyword, value)| match (holds(keyword), value) {
            (Some(KeywordValue::SchemaList | KeywordValue::SchemaOrList), Value::Array(all)) => {
                all.iter().collect()
            }
            (Some(KeywordValue::Schema | KeywordValue::SchemaOrList), schema) => vec![schema],
            (Some(KeywordValue::SchemasByName), Value::Object(all)) => all.values().collect(),
            (Some(KeywordValue::Definitions), Value::Object(all)) if with_definitions => {
                all.values().collect()
            }
            _ => Vec::new(),
        });
        schemas.map(move |schema| self.child(schema))
    }
}

/// The schemas that have an `$id`, and under `base's id#name` those that have an anchor.
struct Names<'a>(HashMap<String, Scoped<'a>>);

impl<'a> Names<'a> {
    fn of(root: Scoped<'a>) -> Result<Self, String> {
        let (mut names, mut unvisited) = (HashMap::new(), vec![root]);
        while let Some(next) = unvisited.pop() {
            let id = next.schema["$id"]
                .as_str()
                .map(|id| id.trim_end_matches('#').to_owned());
            let is_root = ptr::eq(next.schema, root.schema);
            if id.as_ref().is_some_and(|id| !is_usable_id(id, is_root)) {
                return Err("has an `$id` that clients cannot use".to_owned());
            }
            let anchors = ["$anchor", "$dynamicAnchor"].map(|key| next.schema[key].as_str());
            let anchors = anchors.into_iter().flatten();
            if !anchors.clone().all(is_anchor) {
                return Err("has an anchor that is not a name".to_owned());
            }
            for name in id.into_iter().chain(anchors.map(|name| format!("#{name}"))) {
                let earlier = names.insert(whole_name(next, &name), next);
                if earlier.is_some_and(|earlier| earlier.schema != next.schema) {
                    return Err(format!("has two schemas called {name:?}"));
                }
            }
            unvisited.extend(next.children(true));
        }
        Ok(Self(names))
    }

    fn resolve(&self, from: Scoped<'a>, reference: &str) -> Option<Scoped<'a>> {
        if let Some(&named) = self.0.get(&whole_name(from, reference)) {
            return Some(named);
        }
        let (id, pointer) = reference.split_once('#')?;
        let base = if id.is_empty() {
            from.base
        } else {
            self.0.get(id)?.schema
        };
        let schema = base.pointer(&percent_decode_str(pointer).decode_utf8().ok()?)?;
        Some(Scoped { schema: base, base }.child(schema))
    }
}

fn whole_name(place: Scoped<'_>, name: &str) -> String {
    let base = place.base["$id"].as_str().filter(|_| name.starts_with('#'));
    format!("{}{name}", base.unwrap_or_default().trim_end_matches('#'))
}

/// Below the root, an id must not be the root's own, nor that of a schema which Ajv has built in.
fn is_usable_id(id: &str, is_root: bool) -> bool {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_taken = id.is_empty() || id.contains("//json-schema.org/");
    id.split('%').skip(1).all(is_escape) && (is_root || !is_taken)
}

fn is_anchor(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .chars()
            .all(|char| char.is_ascii_alphanumeric() || "-._".contains(char))
}

/// The error is the rest of a sentence about the schema.
pub(super) fn check(schema: &Value) -> Result<(), String> {
    let root = Scoped {
        schema,
        base: schema,
    };
    let names = Names::of(root)?;
    let (mut visited, mut unvisited) = (HashSet::new(), vec![root]);
    while let Some(mut next) = unvisited.pop() {
        let mut chain = HashSet::new();
        while visited.insert(ptr::from_ref(next.schema)) {
            if let Value::Object(keywords) = next.schema {
                check_keywords(keywords)?;
            }
            unvisited.extend(next.children(false));
            let Some(reference) = next.schema["$ref"].as_str() else {
                break;
            };
            chain.insert(ptr::from_ref(next.schema));
            next = (names.resolve(next, reference))
                .ok_or_else(|| format!("refers to {reference:?}, which it does not hold"))?;
            if chain.contains(&ptr::from_ref(next.schema)) {
                return Err(format!("refers to {reference:?} in a circle"));
            }
        }
    }
    Ok(())
}

fn check_keywords(keywords: &JsonObject) -> Result<(), String> {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    for (keyword, value) in keywords {
        let is_valid = match (holds(keyword), value) {
            (None, _) => !REFUSED_KEYWORDS.contains(&keyword.as_str()),
            (
                Some(KeywordValue::Schema | KeywordValue::SchemaOrList),
                Value::Object(_) | Value::Bool(_),
            ) => true,
            (Some(KeywordValue::SchemaList | KeywordValue::SchemaOrList), Value::Array(_)) => true,
            (Some(KeywordValue::SchemasByName), Value::Object(all)) => {
                keyword != "patternProperties" || all.keys().all(|key| is_javascript_pattern(key))
            }
            (Some(KeywordValue::Definitions), _)
            | (Some(KeywordValue::Number), Value::Number(_)) => true,
            (Some(KeywordValue::Text), Value::String(text)) => {
                keyword != "pattern" || is_javascript_pattern(text)
            }
            (Some(KeywordValue::Flag), Value::Bool(is_nullable)) if keyword == "nullable" => {
                keywords.get("type").is_some_and(|kind| {
                    let kinds = kind
                        .as_array()
                        .map_or(std::slice::from_ref(kind), Vec::as_slice);
                    *is_nullable || kinds.iter().all(|kind| kind != "null")
                })
            }
            (Some(KeywordValue::Flag), Value::Bool(_)) => true,
            (Some(KeywordValue::List), Value::Array(items)) => {
                keyword != "enum" || !items.is_empty()
            }
            (Some(KeywordValue::Types), Value::Array(names)) => names.iter().all(is_type),
            (Some(KeywordValue::Types), name) => is_type(name),
            _ => false,
        };
        if !is_valid {
            return Err(format!("has a `{keyword}` that clients cannot compile"));
        }
    }
    Ok(())
}

fn is_javascript_pattern(pattern: &str) -> bool {
    // Node 20 lacks the groups that set flags, such as `(?i:`, which are newer than the rest.
    let sets_flags = pattern
        .split("(?")
        .skip(1)
        .any(|group| group.starts_with(['i', 'm', 's', '-']));
    pattern.len() <= MAX_PATTERN_BYTES
        && !sets_flags
        && regress::Regex::with_flags(pattern, "u").is_ok()
}
