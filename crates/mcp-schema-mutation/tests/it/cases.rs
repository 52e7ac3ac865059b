//! The tables in `tests/fixtures`. A case has either an `expect`ed schema or a `skipped` reason.

use mcp_schema_mutation::{Injection, JsonObject, Parameter, Preset, Skip};
use serde_json::{Value, json};

use crate::support::object;

/// Loads a table, with the crate's own wording in place of each `<default description>`.
fn load(text: &str) -> Vec<Value> {
    fn fill(value: &mut Value, key: &str, defaults: &Value) {
        if value
            .get("description")
            .is_some_and(|text| text == "<default description>")
        {
            value["description"] = defaults["properties"][key]["description"].clone();
            assert!(
                value["description"]
                    .as_str()
                    .is_some_and(|text| !text.is_empty())
            );
        }
        let defaults = if key == "_mcp_instructions" {
            &defaults["properties"][key]
        } else {
            defaults
        };
        for (key, member) in value.as_object_mut().into_iter().flatten() {
            fill(member, key, defaults);
        }
    }

    let (all, empty) = (Injection::all(), JsonObject::new());
    let defaults = json!(all.declare_output(&all.inject(&empty).schema).unwrap());
    let mut cases: Vec<Value> = serde_json::from_str(text).unwrap();
    cases.iter_mut().for_each(|case| fill(case, "", &defaults));
    cases
}

fn check(case: &Value, schema: &JsonObject, skipped: Option<Skip>) {
    assert_eq!(
        json!(skipped)["reason"],
        case["skipped"],
        "{}",
        case["name"]
    );
    assert_eq!(
        &json!(schema),
        case.get("expect").unwrap_or(&case["schema"]),
        "{}",
        case["name"]
    );
}

#[test]
fn input_schemas_gain_the_parameter_or_say_why_not() {
    for case in load(include_str!("../fixtures/inputs.json")) {
        let name = case["parameter"].as_str().unwrap();
        let mut parameter = name
            .parse::<Preset>()
            .map(Parameter::from)
            .or_else(|_| Parameter::string(name, ""))
            .unwrap();
        if let Some(description) = case["description"].as_str() {
            parameter = parameter.description(description);
        }
        if let Some(required) = case["required"].as_bool() {
            parameter = parameter.required(required);
        }
        let schema = object(case["schema"].clone());
        let injected = Injection::new().with(parameter).inject(&schema);
        check(&case, &injected.schema, injected.outcomes[0].skipped);
    }
}

#[test]
fn output_schemas_gain_the_declaration_or_say_why_not() {
    let injection = Injection::new().with(Preset::ConversationId);
    for case in load(include_str!("../fixtures/outputs.json")) {
        let schema = object(case["schema"].clone());
        let declared = injection.declare_output(&schema);
        check(
            &case,
            declared.as_deref().unwrap_or(&schema),
            declared.as_ref().err().copied(),
        );
        assert_eq!(
            injection.owns_output(&schema),
            declared.is_ok(),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn a_call_loses_what_the_listing_gained() {
    for case in load(include_str!("../fixtures/calls.json")) {
        let injection: Injection =
            serde_json::from_value(json!({ "parameters": case["presets"] })).unwrap();
        let input = object(case["tool"]["inputSchema"].clone());
        let mut advertised = json!({ "inputSchema": injection.inject(&input).schema });
        if let Some(Value::Object(output)) = case["tool"].get("outputSchema") {
            advertised["outputSchema"] = json!(
                injection
                    .declare_output(output)
                    .as_deref()
                    .unwrap_or(output)
            );
        }
        let ownership = injection.ownership(&input);
        let mut arguments = object(case["arguments"].clone());
        let taken = ownership.take(&mut arguments);

        let found = json!({
            "advertised": advertised,
            "owned": Vec::from_iter(ownership.names()),
            "left": arguments,
            "taken": Value::from_iter(taken.iter().map(|(name, value)| (name, value.clone()))),
        });
        for (key, value) in object(found) {
            assert_eq!(value, case[&key], "{key} in {}", case["name"]);
        }
    }
}
