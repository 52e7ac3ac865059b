//! The slips in a JSON Schema that can only mean one thing.

use serde_json::{Value, json};

use super::{JsonObject, is_nothing};

pub(super) const TYPES: [&str; 7] = [
    "array", "boolean", "integer", "null", "number", "object", "string",
];

/// What the value of a keyword is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeywordValue {
    Schema,
    SchemaOrList,
    SchemaList,
    SchemasByName,
    /// Schemas by name, which count only where they are referred to.
    Definitions,
    Number,
    Text,
    Flag,
    List,
    Types,
}

pub(super) fn holds(keyword: &str) -> Option<KeywordValue> {
    Some(match keyword {
        "additionalItems"
        | "additionalProperties"
        | "contains"
        | "else"
        | "if"
        | "not"
        | "propertyNames"
        | "then"
        | "unevaluatedItems"
        | "unevaluatedProperties" => KeywordValue::Schema,
        "items" => KeywordValue::SchemaOrList,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => KeywordValue::SchemaList,
        "dependencies" | "dependentSchemas" | "patternProperties" | "properties" => {
            KeywordValue::SchemasByName
        }
        "$defs" | "definitions" => KeywordValue::Definitions,
        "exclusiveMaximum" | "exclusiveMinimum" | "maxItems" | "maxLength" | "maxProperties"
        | "maximum" | "minItems" | "minLength" | "minProperties" | "minimum" | "multipleOf" => {
            KeywordValue::Number
        }
        "$anchor" | "$id" | "$ref" | "format" | "pattern" => KeywordValue::Text,
        "nullable" | "uniqueItems" => KeywordValue::Flag,
        "enum" | "required" => KeywordValue::List,
        "type" => KeywordValue::Types,
        _ => return None,
    })
}

/// Leaves a valid schema as it is.
pub(super) fn repair(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    keywords.retain(|keyword, value| match holds(keyword) {
        Some(_) if value.is_null() => false,
        Some(KeywordValue::List) => !value.as_object().is_some_and(JsonObject::is_empty),
        _ => true,
    });
    for (keyword, value) in keywords {
        match (holds(keyword), value) {
            (
                Some(KeywordValue::SchemaList | KeywordValue::SchemaOrList),
                Value::Array(schemas),
            ) => schemas.iter_mut().for_each(repair_subschema),
            (Some(KeywordValue::Schema | KeywordValue::SchemaOrList), schema) => {
                repair_subschema(schema)
            }
            (Some(KeywordValue::SchemasByName | KeywordValue::Definitions), schemas)
                if is_nothing(schemas) =>
            {
                *schemas = json!({})
            }
            // Beside schemas, `dependencies` holds lists of names.
            (Some(KeywordValue::SchemasByName), Value::Object(schemas))
                if keyword == "dependencies" =>
            {
                schemas.values_mut().for_each(repair)
            }
            (
                Some(KeywordValue::SchemasByName | KeywordValue::Definitions),
                Value::Object(schemas),
            ) => schemas.values_mut().for_each(repair_subschema),
            (Some(KeywordValue::List), name @ Value::String(_)) if keyword == "required" => {
                *name = json!([name])
            }
            (Some(KeywordValue::Types), Value::String(name)) => {
                if let Some(known) = TYPES.iter().find(|known| known.eq_ignore_ascii_case(name)) {
                    *name = (*known).to_owned();
                }
            }
            _ => {}
        }
    }
}

/// Removes each `$id` below the root that no reference depends on. A client keeps the ids of all
/// tools in one table, and refuses the list if two schemas claim the same.
pub(super) fn remove_unused_ids(root: &mut Value) {
    if has_reference(root, |to| to != "#" && !to.starts_with("#/")) {
        return;
    }
    let mut unvisited = subschemas(root);
    while let Some(schema) = unvisited.pop() {
        // A pointer starts at the nearest schema around it that has an id.
        if schema.get("$id").is_some()
            && !has_reference(schema, |_| true)
            && let Value::Object(keywords) = schema
        {
            keywords.retain(|keyword, _| keyword != "$id");
        }
        unvisited.extend(subschemas(schema));
    }
}

fn has_reference(value: &Value, counts: fn(&str) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_reference(item, counts)),
        Value::Object(members) => members
            .iter()
            .any(|(key, value)| match (key.as_str(), value) {
                ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(to)) => counts(to),
                _ => has_reference(value, counts),
            }),
        _ => false,
    }
}

fn subschemas(schema: &mut Value) -> Vec<&mut Value> {
    let mut all = Vec::new();
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (holds(keyword), value) {
            (
                Some(KeywordValue::SchemaList | KeywordValue::SchemaOrList),
                Value::Array(schemas),
            ) => all.extend(schemas),
            (Some(KeywordValue::Schema | KeywordValue::SchemaOrList), schema) => all.push(schema),
            (
                Some(KeywordValue::SchemasByName | KeywordValue::Definitions),
                Value::Object(schemas),
            ) => all.extend(schemas.values_mut()),
            _ => {}
        }
    }
    all
}

fn repair_subschema(schema: &mut Value) {
    match schema {
        _ if is_nothing(schema) => *schema = json!({}),
        Value::String(name) if TYPES.contains(&name.as_str()) => *schema = json!({ "type": name }),
        _ => repair(schema),
    }
}
