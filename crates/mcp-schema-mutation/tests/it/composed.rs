use mcp_schema_mutation::Skip;
use serde_json::json;

use crate::support::{admits, object, only_context, with_context};

#[test]
fn only_closed_branches_change_and_no_combinator_is_added() {
    let open = json!({ "required": ["a"] });
    let closed = json!({ "properties": { "b": {} }, "additionalProperties": false });
    let schema = with_context(json!({ "anyOf": [open, closed] })).unwrap();
    let opened = json!({ "properties": { "b": {}, "context": {} }, "additionalProperties": false });
    assert_eq!(schema["anyOf"], json!([open, opened]));
    assert!(
        object(schema)
            .keys()
            .eq(["anyOf", "properties", "required"])
    );
}

#[test]
fn every_way_of_closing_a_branch_lets_our_name_in_and_nothing_else() {
    for closed in [
        json!({ "additionalProperties": false }),
        json!({ "additionalProperties": { "not": {} } }),
        json!({ "unevaluatedProperties": false }),
    ] {
        let schema = with_context(json!({ "allOf": [closed] })).unwrap();
        assert!(admits(&schema, json!({ "context": "why" })), "{schema}");
        assert!(
            !admits(&schema, json!({ "context": "why", "other": 1 })),
            "{schema}"
        );
        assert!(!admits(&schema, json!({ "context": 1 })), "{schema}");
    }
}

#[test]
fn an_obstacle_skips_the_tool_at_the_root_and_in_a_branch() {
    for (obstacle, reason) in [
        (
            json!({ "additionalProperties": { "type": "string" } }),
            Skip::Map("additionalProperties"),
        ),
        (
            json!({ "unevaluatedProperties": { "minimum": 0 } }),
            Skip::Map("unevaluatedProperties"),
        ),
        (
            json!({ "minProperties": 1 }),
            Skip::Constrained("minProperties"),
        ),
        (
            json!({ "maxProperties": 9 }),
            Skip::Constrained("maxProperties"),
        ),
        (
            json!({ "propertyNames": { "maxLength": 3 } }),
            Skip::Constrained("propertyNames"),
        ),
        (json!({ "enum": ["a", {}] }), Skip::Constrained("enum")),
        (json!({ "const": {} }), Skip::Constrained("const")),
        (
            json!({ "not": { "additionalProperties": false } }),
            Skip::Constrained("not"),
        ),
        (
            json!({ "if": {}, "then": { "additionalProperties": false } }),
            Skip::Constrained("then"),
        ),
        (json!({ "oneOf": { "a": 1 } }), Skip::Malformed("oneOf")),
        (json!({ "anyOf": [1] }), Skip::Malformed("anyOf")),
        (json!({ "required": [1] }), Skip::Malformed("required")),
        (
            json!({ "additionalProperties": "no" }),
            Skip::Malformed("additionalProperties"),
        ),
    ] {
        assert_eq!(
            with_context(json!({ "oneOf": [{}, obstacle] })),
            Err(reason)
        );
        assert_eq!(with_context(obstacle), Err(reason));
    }
}

#[test]
fn keywords_that_cannot_notice_one_more_member_are_no_obstacle() {
    for schema in [
        json!({ "additionalProperties": true }),
        json!({ "additionalProperties": { "description": "Anything.", "x-note": 1 } }),
        json!({ "minProperties": 0, "propertyNames": {} }),
        json!({ "type": ["object", "null"] }),
        json!({ "oneOf": [{ "enum": ["a", "b"] }, { "const": null }, { "type": "object" }, false] }),
        json!({ "if": { "required": ["a"] }, "then": { "required": ["b"] } }),
        json!({ "not": { "required": ["a", "b"] } }),
        json!({ "dependentRequired": { "a": ["b"] } }),
        json!({ "type": "object", "properties": null, "required": null }),
    ] {
        let injected = with_context(schema).unwrap();
        assert!(admits(&injected, json!({ "context": "why" })), "{injected}");
        assert!(!admits(&injected, json!({})), "{injected}");
    }
}

#[test]
fn with_the_setting_off_a_composed_root_is_reported() {
    let schema = object(json!({ "anyOf": [{ "required": ["a"] }] }));
    let injected = only_context().composed(false).inject(&schema);
    assert_eq!(*injected.schema, schema);
    assert_eq!(
        injected.outcomes[0].to_string(),
        "context: skipped, the root has `anyOf` and injection into composed schemas is off"
    );
    assert_eq!(
        json!(injected.outcomes),
        json!([{ "name": "context", "skipped": { "reason": "composed", "keyword": "anyOf" } }])
    );
}
