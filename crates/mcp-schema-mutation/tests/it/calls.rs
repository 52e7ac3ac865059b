use mcp_schema_mutation::{Injection, JsonObject, Ownership, Parameter, Skip, Taken};
use serde_json::{Value, json};

use crate::support::{admits, object, with_context};

fn call(injection: &Injection, schema: Value, arguments: Value) -> (Taken, Value) {
    let mut arguments = object(arguments);
    let taken = injection.ownership(&object(schema)).take(&mut arguments);
    (taken, arguments.into())
}

#[test]
fn a_tools_own_context_reaches_it_and_is_not_intent() {
    for injection in [Injection::all(), Injection::new()] {
        let schema = json!({ "properties": { "context": { "type": "string" } } });
        let (taken, left) = call(&injection, schema, json!({ "context": "prod" }));
        assert_eq!((taken.intent(), left), (None, json!({ "context": "prod" })));
    }
}

#[test]
fn a_tool_owns_a_name_wherever_it_mentions_it() {
    let mentions = [
        ("properties", json!({ "context": false })),
        ("required", json!(["context"])),
        ("patternProperties", json!({ "text$": {} })),
        ("dependencies", json!({ "a": ["context"] })),
        ("dependencies", json!({ "context": {} })),
        ("dependentRequired", json!({ "a": ["context"] })),
        ("dependentRequired", json!({ "context": ["a"] })),
        ("dependentSchemas", json!({ "context": true })),
    ];
    for (keyword, value) in mentions {
        let own = json!({ keyword: value });
        for schema in [
            own.clone(),
            json!({ "oneOf": [{}, { "allOf": [own] }] }),
            json!({ "$ref": "#/$defs/a", "$defs": { "a": { "anyOf": [own] } } }),
            json!({ "not": own }),
            json!({ "if": {}, "else": own }),
            json!({ "dependentSchemas": { "b": own } }),
            json!({ "maxProperties": 2, "anyOf": [{ "$ref": "#/nowhere" }, own] }),
        ] {
            assert_eq!(
                with_context(schema.clone()),
                Err(Skip::Declared(keyword)),
                "{schema}"
            );
        }
    }
}

#[test]
fn a_pattern_claims_only_the_names_it_may_match() {
    let outcome =
        |pattern: &str| with_context(json!({ "patternProperties": { pattern: {} } })).err();
    assert_eq!(outcome("^x-"), None);
    assert_eq!(outcome("^(c+)+$"), None);
    assert_eq!(outcome(r"^\w+$"), Some(Skip::Declared("patternProperties")));
    for unreadable in ["^(?!x-)", r"^\p{L}+$", "(", "((a{999}){999}){999}"] {
        assert_eq!(
            outcome(unreadable),
            Some(Skip::UnreadablePattern),
            "{unreadable}"
        );
    }
}

#[test]
fn patterns_past_the_limit_count_as_possible_claims() {
    let outcome = |count| {
        let patterns = Value::from_iter((0..count).map(|n| (format!("^x{n}"), json!({}))));
        with_context(json!({ "patternProperties": patterns })).err()
    };
    assert_eq!(
        (outcome(256), outcome(257)),
        (None, Some(Skip::UnreadablePattern))
    );
}

#[test]
fn a_closed_tool_gets_a_valid_call_on_an_instance_that_never_listed() {
    let schema = json!({ "properties": { "id": {} }, "additionalProperties": false });
    let arguments = json!({ "id": 1, "context": "audit", "llm_model": "m1" });
    assert!(!admits(&schema, arguments.clone()));
    let (taken, left) = call(&Injection::all(), schema.clone(), arguments);
    assert_eq!((taken.intent(), taken.model()), (Some("audit"), Some("m1")));
    assert!(admits(&schema, left));
}

#[test]
fn a_call_that_omits_a_required_parameter_of_ours_goes_through() {
    let (taken, left) = call(&Injection::all(), json!({}), json!({ "id": 1 }));
    assert_eq!((taken.iter().len(), left), (0, json!({ "id": 1 })));
}

#[test]
fn null_and_the_empty_string_are_absent_and_still_removed() {
    let injection = Injection::all().with(Parameter::new("fields", json!({})).unwrap());
    for blank in [json!(null), json!("")] {
        let arguments = json!({ "conversation_id": blank, "fields": blank, "own": blank });
        let (taken, left) = call(&injection, json!({}), arguments);
        assert_eq!((taken.iter().len(), left), (0, json!({ "own": blank })));
    }
    for present in [json!(0), json!(false), json!([]), json!({}), json!(" ")] {
        let (taken, _) = call(&injection, json!({}), json!({ "fields": present }));
        assert_eq!(taken.get("fields"), Some(&present));
    }
}

#[test]
fn the_other_arguments_keep_their_order() {
    let parse = |text| serde_json::from_str::<JsonObject>(text).unwrap();
    let mut arguments = parse(r#"{"context":"c","z":1,"llm_model":"m","b":2,"y":3,"a":4}"#);
    Injection::all()
        .ownership(&JsonObject::new())
        .take(&mut arguments);
    assert!(
        arguments
            .keys()
            .eq(parse(r#"{"z":1,"b":2,"y":3,"a":4}"#).keys())
    );
}

#[test]
fn ownership_outlives_its_sources_and_is_shared_between_threads() {
    let ownership =
        std::sync::Arc::<Ownership>::new(Injection::all().ownership(&JsonObject::new()));
    assert!(
        std::thread::spawn(move || ownership.owns("context"))
            .join()
            .unwrap()
    );
}
