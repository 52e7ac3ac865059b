use mcp_schema_mutation::{ConversationId, Injection, Preset, Skip};
use serde_json::json;

use crate::support::{admits, object};

#[test]
fn a_mirrored_id_is_valid_under_the_declared_schema() {
    let closed = json!({ "properties": { "a": {} }, "additionalProperties": false });
    for schema in [
        closed.clone(),
        json!({ "oneOf": [closed, { "type": "null" }] }),
        json!({ "$ref": "#/$defs/a", "$defs": { "a": closed } }),
    ] {
        let declared = json!(
            Injection::all()
                .declare_output(&object(schema.clone()))
                .unwrap()
        );
        let mut result = json!({ "a": 1 });
        assert!(admits(&declared, result.clone()));
        assert!(ConversationId::mint().mirror(&mut result));
        assert!(admits(&declared, result.clone()));
        assert!(!admits(&schema, result));
    }
}

#[test]
fn maps_and_outputs_that_nest_their_own_root_are_left_alone() {
    for (schema, reason) in [
        (
            json!({ "additionalProperties": { "type": "array" } }),
            Skip::Map("additionalProperties"),
        ),
        (
            json!({ "properties": { "children": { "items": { "$ref": "#" } } } }),
            Skip::Recursive,
        ),
    ] {
        let schema = object(schema);
        assert_eq!(Injection::all().declare_output(&schema), Err(reason));
        assert!(!Injection::all().owns_output(&schema));
    }
}

#[test]
fn a_declaration_is_ours_only_if_it_has_our_description() {
    let plain = object(json!({ "type": "object" }));
    let declared = Injection::all().declare_output(&plain).unwrap();
    let ours = &declared["properties"]["_mcp_instructions"]["description"];
    for (declaration, is_ours) in [
        (json!({ "description": ours }), true),
        (json!({ "type": "string", "description": ours }), true),
        (json!({ "description": "Mine." }), false),
        (json!({}), false),
        (json!(ours), false),
        (json!(null), false),
    ] {
        let schema = object(json!({ "properties": { "_mcp_instructions": declaration } }));
        assert_eq!(
            Injection::all().owns_output(&schema),
            is_ours,
            "{declaration}"
        );
    }
}

#[test]
fn nothing_is_declared_when_no_id_is_returned() {
    let schema = object(json!({ "type": "object" }));
    for injection in [
        Injection::all().return_conversation_id(false),
        Injection::presets([Preset::Context]),
    ] {
        assert_eq!(
            injection.declare_output(&schema),
            Err(Skip::NothingToReturn)
        );
        assert!(!injection.owns_output(&schema));
    }
}
