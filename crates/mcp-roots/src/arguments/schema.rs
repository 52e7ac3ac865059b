//! Finds the path-like properties of an input schema.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    ptr,
};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{Argument, Form, names};

type Schema = Map<String, Value>;

const PATH_FORMATS: &[&str] = &[
    "dir-path",
    "directory",
    "directory-path",
    "file-path",
    "filepath",
    "path",
];

/// Keywords whose schemas describe the same value, or the items of a list.
const SAME_PLACE: &[&str] = &[
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "then",
    "else",
    "items",
    "prefixItems",
];

/// Past this many nested references, a schema is assumed to admit text.
const MAX_DEPTH: usize = 64;

pub(super) fn find(root: &Schema) -> BTreeMap<String, Argument> {
    let mut finder = Finder {
        root,
        admits_text: HashMap::new(),
    };
    let mut arguments = BTreeMap::<String, Argument>::new();
    for (name, property) in properties(&finder.parts(root, &mut HashSet::new())) {
        let argument = arguments.entry(name.clone()).or_default();
        argument.own = argument.own.max(finder.form(name, property));
        if let Some(property) = property.as_object() {
            finder.find_nested(property, &mut argument.nested);
        }
    }
    arguments.retain(|_, argument| *argument != Argument::default());
    arguments
}

struct Finder<'a> {
    root: &'a Schema,
    admits_text: HashMap<*const Schema, bool>,
}

impl<'a> Finder<'a> {
    fn find_nested(&mut self, argument: &'a Schema, found: &mut BTreeMap<String, Form>) {
        let mut seen = HashSet::new();
        let mut pending = vec![argument];
        while let Some(schema) = pending.pop() {
            let parts = self.parts(schema, &mut seen);
            for (name, property) in properties(&parts) {
                if let Some(form) = found.get(name).copied().max(self.form(name, property)) {
                    found.insert(name.clone(), form);
                }
                pending.extend(property.as_object());
            }
            for part in parts {
                pending.extend(subschemas(part, "additionalProperties"));
                pending.extend(keyed_subschemas(part, "patternProperties"));
            }
        }
    }

    /// How to guard the property, if it is path-like.
    fn form(&mut self, name: &str, property: &'a Value) -> Option<Form> {
        let Some(schema) = property.as_object() else {
            return (property == true && names::is_path_like(name)).then(|| Form::of(name));
        };
        let parts = self.parts(schema, &mut HashSet::new());
        let has_path_format = parts.iter().any(|part| {
            let format = part.get("format").and_then(Value::as_str);
            format.is_some_and(|format| PATH_FORMATS.contains(&format))
        });
        if !(has_path_format || names::is_path_like(name) && self.admits_text(schema, 0)) {
            return None;
        }
        let takes = |kind| parts.iter().any(|part| has_type(part, kind));
        Some(match Form::of(name) {
            _ if takes("array") && !takes("string") => Form::Plural,
            Form::Plural if takes("string") && !takes("array") => Form::PluralText,
            form => form,
        })
    }

    /// `schema`, and the unseen schemas that apply with it or to its items.
    fn parts(&self, schema: &'a Schema, seen: &mut HashSet<*const Schema>) -> Vec<&'a Schema> {
        let mut parts = Vec::new();
        let mut pending = vec![schema];
        while let Some(schema) = pending.pop() {
            if seen.insert(ptr::from_ref(schema)) {
                parts.push(schema);
                pending.extend(self.referenced(schema));
                pending.extend(SAME_PLACE.iter().flat_map(|key| subschemas(schema, key)));
                pending.extend(keyed_subschemas(schema, "dependentSchemas"));
            }
        }
        parts
    }

    /// Whether free text, or a list of it, may be valid. In doubt it is.
    fn admits_text(&mut self, schema: &'a Schema, depth: usize) -> bool {
        let key = ptr::from_ref(schema);
        if let Some(&known) = self.admits_text.get(&key) {
            return known;
        }
        if depth > MAX_DEPTH {
            return true;
        }
        // What a cycle finds when it comes back here.
        self.admits_text.insert(key, true);
        let referenced = self.referenced(schema);
        let mut admits = |schema| self.admits_text(schema, depth + 1);

        let by_type = match schema.get("type") {
            _ if schema.contains_key("enum") || schema.contains_key("const") => false,
            None => !schema.contains_key("properties"),
            Some(_) if has_type(schema, "string") => true,
            Some(_) => has_type(schema, "array") && any_or_unstated(schema, "items", &mut admits),
        };
        let answer = by_type
            && subschemas(schema, "allOf")
                .chain(referenced)
                .all(&mut admits)
            && any_or_unstated(schema, "anyOf", &mut admits)
            && any_or_unstated(schema, "oneOf", &mut admits);
        self.admits_text.insert(key, answer);
        answer
    }

    /// The target of a `$ref` that points into this document.
    fn referenced(&self, schema: &Schema) -> Option<&'a Schema> {
        let fragment = schema.get("$ref")?.as_str()?.strip_prefix('#')?;
        let pointer = percent_decode_str(fragment).decode_utf8().ok()?;
        if pointer.is_empty() {
            return Some(self.root);
        }
        let pointer = pointer.strip_prefix('/')?;
        let (first, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        self.root.get(first)?.pointer(rest)?.as_object()
    }
}

fn any_or_unstated<'a>(
    schema: &'a Schema,
    keyword: &str,
    mut admits: impl FnMut(&'a Schema) -> bool,
) -> bool {
    let options = listed(schema, keyword);
    let mut admits = |option: &'a Value| option.as_object().map_or(option == true, &mut admits);
    options.is_empty() || options.iter().any(&mut admits)
}

fn properties<'a>(parts: &[&'a Schema]) -> Vec<(&'a String, &'a Value)> {
    let maps = parts
        .iter()
        .filter_map(|part| part.get("properties")?.as_object());
    maps.flatten().collect()
}

fn has_type(schema: &Schema, kind: &str) -> bool {
    listed(schema, "type").iter().any(|stated| stated == kind)
}

/// The value of a keyword that holds one item or a list of them.
fn listed<'a>(schema: &'a Schema, keyword: &str) -> &'a [Value] {
    match schema.get(keyword) {
        Some(Value::Array(items)) => items,
        Some(item) => std::slice::from_ref(item),
        None => &[],
    }
}

fn subschemas<'a>(schema: &'a Schema, keyword: &str) -> impl Iterator<Item = &'a Schema> {
    listed(schema, keyword).iter().filter_map(Value::as_object)
}

fn keyed_subschemas<'a>(schema: &'a Schema, keyword: &str) -> impl Iterator<Item = &'a Schema> {
    let map = schema.get(keyword).and_then(Value::as_object);
    map.into_iter()
        .flat_map(Map::values)
        .filter_map(Value::as_object)
}
