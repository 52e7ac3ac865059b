//! JSON Schemas made from an input's bytes, since mutated text is hardly ever a schema.

use jsonschema::Validator;
use serde_json::{Map, Value, json};

use crate::Dice;

const DRAFTS: [&str; 3] = [
    "https://json-schema.org/draft/2020-12/schema",
    "https://json-schema.org/draft/2019-09/schema",
    "http://json-schema.org/draft-07/schema#",
];
const TYPES: [&str; 6] = ["object", "string", "array", "integer", "null", "boolean"];
const LISTS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const CONDITIONS: [&str; 4] = ["not", "if", "then", "else"];
const DEPENDENT: [&str; 2] = ["dependentSchemas", "dependencies"];
const INNER: [&str; 7] = [
    "items",
    "additionalProperties",
    "unevaluatedProperties",
    "unevaluatedItems",
    "additionalItems",
    "contains",
    "propertyNames",
];
const COUNTS: [&str; 7] = [
    "minProperties",
    "maxProperties",
    "minItems",
    "maxItems",
    "minContains",
    "maxContains",
    "minLength",
];

/// A schema about objects with some of `keys`. A few are malformed, or have references that
/// dangle or go round in circles.
pub fn generate(dice: &mut Dice<'_>, keys: &[&str]) -> Map<String, Value> {
    let mut root = Maker { dice, keys }.keywords(4);
    let definitions: Map<_, _> = dice.some(3, |dice| {
        let name = dice.pick(&["A", "B", "a/b"]).to_owned();
        (name, Maker { dice, keys }.subschema(3))
    });
    root.insert(
        dice.pick(&["$defs", "definitions"]).into(),
        json!(definitions),
    );
    root.insert("$schema".into(), dice.pick(&DRAFTS).into());

    let mut root = Value::from(root);
    let mut pointers = Vec::new();
    for_each_subschema(&root, String::new(), &mut |pointer, _| {
        pointers.push(pointer)
    });
    for _ in 0..dice.below(5) {
        let from = &pointers[dice.below(pointers.len())];
        let to = match dice.below(16) {
            15 => dice
                .pick(&["#/missing", "#anchor", "other.json", "#/%"])
                .to_owned(),
            _ => format!(
                "#{}",
                pointers[dice.below(pointers.len())].replace('^', "%5E")
            ),
        };
        if let Some(Value::Object(subschema)) = root.pointer_mut(from) {
            subschema.insert("$ref".into(), to.into());
        }
    }
    serde_json::from_value(root).unwrap()
}

/// `None` for a schema that is malformed, or that has no meaning because it never ends.
pub fn validator(schema: &Map<String, Value>) -> Option<Validator> {
    let schema = json!(schema);
    let mut is_endless = false;
    for_each_subschema(&schema, String::new(), &mut |_, subschema| {
        is_endless = is_endless || applies_endlessly(&schema, subschema, &mut 200);
    });
    (!is_endless).then(|| jsonschema::validator_for(&schema).ok())?
}

struct Maker<'a, 'b> {
    dice: &'a mut Dice<'b>,
    keys: &'a [&'a str],
}

impl Maker<'_, '_> {
    fn subschema(&mut self, depth: usize) -> Value {
        match self.dice.below(if depth == 0 { 3 } else { 8 }) {
            0 => json!({}),
            1 => json!({ "type": self.dice.pick(&TYPES) }),
            2 => self.dice.flip().into(),
            _ => self.keywords(depth - 1).into(),
        }
    }

    fn keywords(&mut self, depth: usize) -> Map<String, Value> {
        (0..self.dice.below(6))
            .map(|_| self.keyword(depth))
            .map(|(keyword, value)| (keyword.to_owned(), value))
            .collect()
    }

    fn keyword(&mut self, depth: usize) -> (&'static str, Value) {
        let keys = self.keys;
        match self.dice.below(25) {
            0..=3 => ("properties", self.by_name(keys, depth)),
            4 | 5 => ("type", self.dice.pick(&TYPES).into()),
            6 => ("type", json!([self.dice.pick(&TYPES[..4]), "null"])),
            7 | 8 => ("required", self.names()),
            9..=11 => (self.dice.pick(&LISTS), self.list(depth)),
            12 | 13 => (self.dice.pick(&CONDITIONS), self.subschema(depth)),
            14 | 15 => (self.dice.pick(&INNER), self.subschema(depth)),
            16 => (self.dice.pick(&INNER[1..3]), false.into()),
            17 => (self.dice.pick(&COUNTS), self.dice.below(4).into()),
            18 => ("patternProperties", self.by_name(&["^a", "t", "."], depth)),
            19 => (self.dice.pick(&DEPENDENT), self.by_name(keys, depth)),
            20 => (
                self.dice.pick(&["dependentRequired", "dependencies"]),
                json!({ self.dice.pick(keys): self.names() }),
            ),
            21 => (self.dice.pick(&["prefixItems", "items"]), self.list(depth)),
            22 => match self.dice.below(3) {
                0 => ("uniqueItems", true.into()),
                1 => ("const", self.dice.value(keys, 2)),
                _ => (
                    "enum",
                    json!([self.dice.value(keys, 2), self.dice.value(keys, 0)]),
                ),
            },
            23 => {
                let (keyword, text) =
                    self.dice
                        .pick(&[("$anchor", "anchor"), ("format", "path"), ("pattern", "x")]);
                (keyword, text.into())
            }
            _ => (
                self.dice
                    .pick(&["properties", "required", "type", "oneOf", "not", "$defs"]),
                self.dice.value(keys, 1),
            ),
        }
    }

    fn names(&mut self) -> Value {
        let chosen = self.dice.below(256);
        let keys = self.keys.iter().enumerate();
        keys.filter(|(at, _)| chosen >> at & 1 == 1)
            .map(|(_, &key)| key)
            .collect()
    }

    fn list(&mut self, depth: usize) -> Value {
        (0..=self.dice.below(3))
            .map(|_| self.subschema(depth))
            .collect()
    }

    fn by_name(&mut self, names: &[&str], depth: usize) -> Value {
        (0..=self.dice.below(3))
            .map(|_| (self.dice.pick(names), self.subschema(depth)))
            .collect()
    }
}

/// The subschemas directly under a keyword, each with its pointer from there.
fn subschemas<'v>(keyword: &str, value: &'v Value) -> Vec<(String, &'v Value)> {
    let is_map = DEPENDENT.contains(&keyword)
        || ["properties", "patternProperties", "$defs", "definitions"].contains(&keyword);
    match value {
        Value::Object(named) if is_map => named
            .iter()
            .filter(|(_, value)| !value.is_array())
            .map(|(name, value)| (format!("/{}", name.replace('/', "~1")), value))
            .collect(),
        Value::Array(items)
            if LISTS.contains(&keyword) || ["items", "prefixItems"].contains(&keyword) =>
        {
            let items = items.iter().enumerate();
            items.map(|(at, item)| (format!("/{at}"), item)).collect()
        }
        _ if CONDITIONS.contains(&keyword) || INNER.contains(&keyword) => {
            vec![(String::new(), value)]
        }
        _ => Vec::new(),
    }
}

pub fn for_each_subschema(schema: &Value, pointer: String, visit: &mut dyn FnMut(String, &Value)) {
    visit(pointer.clone(), schema);
    for (keyword, value) in schema.as_object().into_iter().flatten() {
        for (rest, subschema) in subschemas(keyword, value) {
            for_each_subschema(subschema, format!("{pointer}/{keyword}{rest}"), visit);
        }
    }
}

/// Whether judging one value takes more subschemas than `steps`, or one that cannot be found.
fn applies_endlessly(root: &Value, schema: &Value, steps: &mut usize) -> bool {
    let Some(left) = steps.checked_sub(1) else {
        return true;
    };
    *steps = left;
    schema
        .as_object()
        .into_iter()
        .flatten()
        .any(|(keyword, value)| {
            if let ("$ref", Some(reference)) = (keyword.as_str(), value.as_str()) {
                let pointer = reference.replace("%5E", "^");
                let target = pointer
                    .strip_prefix('#')
                    .and_then(|pointer| root.pointer(pointer));
                return target.is_none_or(|target| applies_endlessly(root, target, steps));
            }
            let mut in_place = LISTS.iter().chain(&CONDITIONS).chain(&DEPENDENT);
            in_place.any(|in_place| in_place == keyword)
                && subschemas(keyword, value)
                    .iter()
                    .any(|(_, subschema)| applies_endlessly(root, subschema, steps))
        })
}
