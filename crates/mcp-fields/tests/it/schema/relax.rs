use serde_json::{Map, Value, json};

use super::relaxed;

/// Relaxes `subschema` as one of two required members, where no rule for the root applies.
fn relaxed_member(subschema: Value) -> Value {
    let schema = json!({ "properties": { "x": subschema }, "required": ["x", "y"] });
    relaxed(&schema)["properties"]["x"].take()
}

#[track_caller]
fn assert_relaxes(before: Value, after: Value) {
    assert_eq!(relaxed_member(before), after);
}

#[track_caller]
fn assert_stays(subschema: Value) {
    assert_relaxes(subschema.clone(), subschema);
}

#[test]
fn demands_for_members_go_at_every_depth() {
    let row = json!({ "required": ["a"], "minProperties": 1, "dependentRequired": { "a": ["b"] } });
    assert_relaxes(
        json!({
            "properties": { "row": row }, "additionalProperties": row, "items": row,
            "prefixItems": [row], "contains": row, "$defs": { "R": row }, "definitions": { "R": row },
        }),
        json!({
            "properties": { "row": {} }, "additionalProperties": {}, "items": {},
            "prefixItems": [{}], "contains": {}, "$defs": { "R": {} }, "definitions": { "R": {} },
        }),
    );
}

#[test]
fn what_pruning_cannot_break_stays() {
    assert_stays(json!({
        "type": "object", "title": "T", "additionalProperties": false, "maxProperties": 3,
        "propertyNames": { "pattern": "^[a-z]+$" }, "not": { "required": ["secret"] },
        "properties": {
            "tags": { "items": { "type": "string" }, "uniqueItems": true, "minItems": 1 },
            "state": { "oneOf": [{ "const": "open" }, { "enum": ["closed", [1]] }] },
            "code": { "type": "string", "minLength": 8, "pattern": "x", "not": { "const": "" } },
        },
    }));
}

#[test]
fn names_and_data_that_look_like_keywords_stay() {
    assert_stays(json!({
        "properties": { "required": { "type": "boolean" }, "oneOf": {}, "not": true },
        "$defs": { "minProperties": {} },
        "default": { "required": ["a"] },
        "examples": [{ "required": ["a"] }],
        "x-vendor": { "required": ["a"] },
    }));
}

#[test]
fn one_of_becomes_any_of_only_where_branches_can_come_to_overlap() {
    let record = json!({ "type": "object", "required": ["a"] });
    assert_relaxes(
        json!({ "oneOf": [record, { "required": ["b"] }] }),
        json!({ "anyOf": [{ "type": "object" }, {}] }),
    );
    assert_relaxes(
        json!({ "oneOf": [record, { "type": "null" }] }),
        json!({ "oneOf": [{ "type": "object" }, { "type": "null" }] }),
    );
}

#[test]
fn one_of_keeps_its_name_at_the_root_and_beside_an_any_of() {
    let branches = json!([{ "required": ["a"] }, { "required": ["b"] }]);
    let nested = json!([{ "anyOf": [{}, {}] }]);
    assert_eq!(
        relaxed(&json!({ "oneOf": branches })),
        json!({ "oneOf": nested })
    );
    assert_relaxes(
        json!({ "anyOf": [true], "oneOf": branches }),
        json!({ "anyOf": [true], "oneOf": nested }),
    );
}

#[test]
fn rows_may_become_equal() {
    assert_relaxes(
        json!({ "items": { "type": "object" }, "uniqueItems": true }),
        json!({ "items": { "type": "object" } }),
    );
}

#[test]
fn a_branch_goes_if_pruning_can_lead_into_it() {
    let tagged = json!({ "properties": { "kind": { "const": 1 } }, "required": ["kind"] });
    let small = json!({ "maxProperties": 2 });
    assert_relaxes(
        json!({ "if": tagged, "then": small, "else": small }),
        json!({ "if": tagged, "then": small }),
    );
    assert_relaxes(
        json!({ "if": small, "then": small, "else": false }),
        json!({ "if": small, "else": false }),
    );
    assert_relaxes(json!({ "if": small, "then": false }), json!({}));
    assert_stays(json!({ "if": { "type": "object" }, "then": small, "else": false }));
}

#[test]
fn a_negation_goes_if_pruning_can_make_it_match() {
    assert_relaxes(json!({ "not": { "maxProperties": 0 } }), json!({}));
    let schema = json!({ "not": { "$ref": "#/$defs/A" }, "$defs": { "A": { "required": ["a"] } } });
    assert_eq!(relaxed(&schema), json!({ "$defs": { "A": {} } }));
}

#[test]
fn a_literal_object_leaves_its_type() {
    assert_relaxes(json!({ "const": { "a": 1 } }), json!({ "type": "object" }));
    assert_relaxes(
        json!({ "enum": [[{ "a": 1 }], null] }),
        json!({ "type": ["array", "null"] }),
    );
}

#[test]
fn unevaluated_properties_goes_only_if_a_branch_can_stop_applying() {
    assert_stays(
        json!({ "anyOf": [{ "properties": { "a": {} } }], "unevaluatedProperties": false }),
    );
    let branch = json!({ "dependentSchemas": { "a": { "properties": { "b": {} } } } });
    assert_relaxes(
        json!({ "allOf": [branch], "unevaluatedProperties": false }),
        json!({ "allOf": [branch] }),
    );
}

#[test]
fn draft_7_forms_are_relaxed() {
    let row = json!({ "required": ["a"] });
    assert_relaxes(
        json!({ "items": [row], "additionalItems": row, "dependencies": { "a": ["b"], "c": row } }),
        json!({ "items": [{}], "additionalItems": {}, "dependencies": { "c": {} } }),
    );
}

#[test]
fn pointers_follow_what_was_renamed_or_removed() {
    let schema = json!({
        "properties": {
            "a b": { "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] },
            "c": { "not": { "maxProperties": 0, "required": ["c"] } },
        },
        "items": { "$ref": "#/properties/a%20b/oneOf/1" },
        "contains": { "$ref": "#/properties/c/not" },
    });
    let expected = json!({
        "properties": {
            "a b": { "anyOf": [{}, {}] },
            "c": { "$defs": { "not": { "maxProperties": 0 } } },
        },
        "items": { "$ref": "#/properties/a%20b/anyOf/1" },
        "contains": { "$ref": "#/properties/c/$defs/not" },
    });
    assert_eq!(relaxed(&schema), expected);
}

#[test]
fn a_target_outside_the_known_keywords_is_relaxed() {
    let schema = json!({ "$ref": "#/parts/a~1b", "parts": { "a/b": { "required": ["a"] } } });
    assert_eq!(
        relaxed(&schema),
        json!({ "$ref": "#/parts/a~1b", "parts": { "a/b": {} } })
    );
}

#[test]
fn a_reference_goes_only_if_it_leaves_the_document() {
    assert_relaxes(
        json!({ "$ref": "urn:example:row", "title": "T" }),
        json!({ "title": "T" }),
    );
    assert_stays(json!({ "$ref": "#/$defs/Missing" }));
    assert_stays(json!({
        "$id": "https://example.com/schemas/page",
        "items": { "$ref": "row#top" },
        "$defs": { "Row": { "$id": "/schemas/row", "$anchor": "top" } },
    }));
}

#[test]
fn a_wrapped_string_loses_the_constraints_that_pruned_json_can_break() {
    let wrapper =
        |string: Value| json!({ "properties": { "result": string }, "required": ["result"] });
    let relaxed_string = |string| relaxed(&wrapper(string))["properties"]["result"].take();
    assert_eq!(
        relaxed_string(
            json!({ "minLength": 9, "maxLength": 99, "pattern": "id", "const": "[ 1 ]" })
        ),
        json!({ "minLength": 2, "maxLength": 99, "type": "string" }),
    );
    let never_json = json!({ "pattern": "^[0-9a-f]{6}$", "enum": ["c0ffee"], "minLength": 1 });
    assert_eq!(relaxed_string(never_json.clone()), never_json);
}

#[test]
fn a_long_cycle_of_references_is_relaxed_without_recursion() {
    let count = 20_000;
    let link =
        |at: usize| json!({ "$ref": format!("#/$defs/{}", (at + 1) % count), "required": ["a"] });
    let links: Map<_, _> = (0..count).map(|at| (at.to_string(), link(at))).collect();
    let relaxed = relaxed(&json!({ "not": { "$ref": "#/$defs/0" }, "$defs": links }));
    assert_eq!(relaxed.get("not"), None);
    assert_eq!(relaxed["$defs"]["7"], json!({ "$ref": "#/$defs/8" }));
}
