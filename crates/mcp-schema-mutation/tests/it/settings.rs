use mcp_schema_mutation::{Error, Injection, JsonObject, Parameter, Preset};
use serde_json::{Value, json};

use crate::support::{admits, object};

fn advertise(injection: &Injection, schema: Value) -> Value {
    json!(injection.inject(&object(schema)).schema)
}

#[test]
fn whether_presets_are_required_is_a_setting() {
    let injection = Injection::all().with(Parameter::string("reason", "").unwrap().required(true));
    assert_eq!(
        advertise(&injection, json!({}))["required"],
        json!(["context", "llm_model", "reason"])
    );
    assert_eq!(
        advertise(&injection.require_presets(false), json!({}))["required"],
        json!(["reason"])
    );
}

#[test]
fn strict_keeps_a_schema_closed_with_every_key_required() {
    let closed =
        json!({ "properties": { "a": {} }, "required": ["a"], "additionalProperties": false });
    let lax = advertise(&Injection::all(), closed.clone());
    assert_eq!(lax["properties"]["conversation_id"]["type"], "string");

    let strict = advertise(&Injection::all().strict(true), closed);
    assert_eq!(
        strict["required"],
        json!(["a", "context", "conversation_id", "llm_model"])
    );
    assert_eq!(
        strict["properties"]["conversation_id"]["type"],
        json!(["string", "null"])
    );
    assert_eq!(strict["properties"]["context"]["type"], "string");
    assert_eq!(strict["additionalProperties"], false);
}

#[test]
fn strict_adds_null_and_nothing_else_to_a_parameter_of_any_type() {
    for schema in [
        json!({}),
        json!({ "type": "null" }),
        json!({ "type": "integer", "minimum": 2 }),
        json!({ "type": ["string", "array"] }),
        json!({ "type": ["string", "null"] }),
        json!({ "type": "string", "enum": ["a"] }),
        json!({ "const": "a" }),
        json!({ "anyOf": [{ "type": "string" }, { "type": "array" }] }),
        json!({ "oneOf": [{ "minimum": 2 }, { "maxLength": 1 }] }),
        json!({ "not": { "type": ["null", "string"] } }),
    ] {
        let parameter = Parameter::new("p", schema.clone())
            .unwrap()
            .description("Why.");
        let strict = advertise(&Injection::new().with(parameter).strict(true), json!({}));
        assert_eq!(strict["properties"]["p"]["description"], "Why.");
        for value in [
            json!(null),
            json!("a"),
            json!("bb"),
            json!(1),
            json!(2),
            json!([]),
        ] {
            let expected = value.is_null() || admits(&schema, value.clone());
            assert_eq!(
                admits(&strict, json!({ "p": value })),
                expected,
                "{value} under {strict}"
            );
        }
    }
}

#[test]
fn a_parameter_added_again_replaces_the_first_in_its_place() {
    let reworded = Parameter::from(Preset::Context).description("State the goal.");
    let injection = Injection::all().with(reworded.clone());
    assert_eq!(
        (injection.parameters().len(), &injection.parameters()[0]),
        (3, &reworded)
    );
}

#[test]
fn an_empty_injection_leaves_even_an_empty_schema_alone() {
    assert!(
        Injection::new()
            .inject(&JsonObject::new())
            .schema
            .is_empty()
    );
}

#[test]
fn presets_are_chosen_by_name() {
    for preset in Preset::ALL {
        assert_eq!(preset.to_string().parse(), Ok(*preset));
        assert_eq!(json!(preset), preset.name());
    }
    assert_eq!(
        "model".parse::<Preset>().unwrap_err().to_string(),
        "unknown preset \"model\"; choose from context, conversation_id, llm_model"
    );
}

#[test]
fn a_parameter_must_mean_the_same_inside_any_tool() {
    let name = || "p".to_owned();
    assert_eq!(Parameter::string(" ", ""), Err(Error::BlankName));
    assert_eq!(
        Parameter::new("p", "string"),
        Err(Error::SchemaNotAnObject { name: name() })
    );
    for schema in [
        json!({ "items": { "$ref": "#" } }),
        json!({ "$id": "urn:p" }),
    ] {
        assert_eq!(
            Parameter::new("p", schema),
            Err(Error::SchemaNotSelfContained { name: name() })
        );
    }
    let deep = (0..256).fold(json!({}), |inner, _| Value::from_iter([("items", inner)]));
    assert_eq!(
        Parameter::new("p", deep),
        Err(Error::SchemaTooDeep { name: name() })
    );

    let derived = Parameter::new("p", schemars::schema_for!(bool)).unwrap();
    assert_eq!(
        json!(derived.schema()),
        json!({ "title": "boolean", "type": "boolean" })
    );
}

#[test]
fn an_injection_survives_saving_and_loading() {
    let budget = Parameter::new("budget", json!({ "type": "number", "minimum": 0.5 })).unwrap();
    let injection = Injection::all()
        .with(budget)
        .strict(true)
        .require_presets(false);
    let saved = serde_json::to_string(&injection).unwrap();
    assert_eq!(
        serde_json::from_str::<Injection>(&saved).unwrap(),
        injection
    );
}

#[test]
fn a_bad_injection_fails_to_load_with_the_cause() {
    for (saved, cause) in [
        (json!({ "stict": true }), "unknown field `stict`"),
        (
            json!({ "parameters": ["contxt"] }),
            "unknown preset \"contxt\"",
        ),
        (
            json!({ "parameters": ["context", "context"] }),
            "\"context\" is listed twice",
        ),
        (
            json!({ "parameters": [{ "name": "", "schema": {} }] }),
            "name is blank",
        ),
        (
            json!({ "parameters": [{ "name": "p" }] }),
            "missing field `schema`",
        ),
    ] {
        let error = serde_json::from_value::<Injection>(saved)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
