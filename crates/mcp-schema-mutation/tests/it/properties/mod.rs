mod generate;

use mcp_schema_mutation::{ConversationId, Injection, JsonObject, Parameter, Preset};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::support::object;

/// A required string and an optional integer.
fn injection() -> Injection {
    let budget = Parameter::new("budget", json!({ "type": "integer" })).unwrap();
    Injection::presets([Preset::Context]).with(budget)
}

/// The parameters' own rules, spelt out without the crate.
fn is_right(name: &str, value: Option<&Value>, strict: bool) -> bool {
    match (name, value) {
        ("context", value) => value.is_some_and(Value::is_string),
        (_, None) => !strict,
        (_, Some(value)) => value.is_i64() || strict && value.is_null(),
    }
}

fn validator(schema: &JsonObject) -> jsonschema::Validator {
    jsonschema::validator_for(&json!(schema)).unwrap()
}

proptest! {
    #[test]
    fn a_call_is_valid_exactly_when_ours_are_right_and_the_rest_was_valid(
        schema in generate::schema(),
        composed in prop::bool::weighted(0.9),
        strict: bool,
    ) {
        let schema = object(schema);
        let injection = injection().composed(composed).strict(strict);
        let advertised = injection.inject(&schema).schema;
        let ownership = injection.ownership(&schema);
        let (old, new) = (validator(&schema), validator(&advertised));
        for call in generate::calls() {
            let mut rest = object(call.clone());
            ownership.take(&mut rest);
            let ours_are_right = ownership.names().all(|name| is_right(name, call.get(name), strict));
            let expected = ours_are_right && old.is_valid(&rest.into());
            prop_assert_eq!(new.is_valid(&call), expected, "{} under {}", call, json!(advertised));
        }
    }

    #[test]
    fn a_mirrored_result_is_valid_exactly_when_the_result_was(schema in generate::schema()) {
        let schema = object(schema);
        let declared = Injection::all().declare_output(&schema);
        prop_assert_eq!(Injection::all().owns_output(&schema), declared.is_ok());
        let Ok(declared) = declared else { return Ok(()) };
        prop_assert_eq!(&Injection::all().declare_output(&declared).unwrap(), &declared);

        let (old, new) = (validator(&schema), validator(&declared));
        let id = ConversationId::mint();
        for mut result in generate::calls() {
            let expected = old.is_valid(&result);
            prop_assert_eq!(new.is_valid(&result), expected, "{}", result);
            id.mirror(&mut result);
            prop_assert_eq!(new.is_valid(&result), expected, "{}", result);
        }
    }

    #[test]
    fn the_tools_own_keys_stay_as_they_were_and_in_order(schema in generate::schema()) {
        let schema = object(schema);
        let advertised = injection().inject(&schema).schema;
        prop_assert!(advertised.keys().filter(|key| schema.contains_key(*key)).eq(schema.keys()));
        for added in advertised.keys().filter(|key| !schema.contains_key(*key)) {
            prop_assert!(added == "properties" || added == "required", "{} was added", added);
        }
        if let Some(Value::Object(own)) = schema.get("properties") {
            let listed = advertised["properties"].as_object().unwrap();
            prop_assert!(listed.iter().filter(|(name, _)| own.contains_key(*name)).eq(own));
        }
    }

    #[test]
    fn listing_and_calling_agree_and_injecting_twice_is_injecting_once(
        schema in prop_oneof![generate::schema(), generate::nonsense()],
    ) {
        let schema = object(schema);
        let once = injection().inject(&schema);
        let injected = once.outcomes.iter().filter(|outcome| outcome.skipped.is_none());
        let ownership = injection().ownership(&schema);
        prop_assert!(ownership.names().eq(injected.map(|outcome| &outcome.name)));
        prop_assert_eq!(*once.schema == schema, ownership.names().len() == 0);
        prop_assert_eq!(&injection().inject(&once.schema).schema, &once.schema);
    }
}

/// Skipping everything would satisfy the laws above.
#[test]
fn the_generated_schemas_exercise_edits_and_copies() {
    let mut runner = TestRunner::deterministic();
    let schemas = generate::schema();
    let (mut injected, mut edited, mut copied) = (0, 0, 0);
    for _ in 0..200 {
        let schema = object(schemas.new_tree(&mut runner).unwrap().current());
        let advertised = injection().inject(&schema).schema;
        let definitions = |schema: &JsonObject| schema["definitions"].as_object().unwrap().len();
        injected += usize::from(*advertised != schema);
        edited += usize::from(advertised["definitions"] != schema["definitions"]);
        copied += usize::from(definitions(&advertised) > definitions(&schema));
    }
    assert!(
        injected > 100 && edited > 20 && copied > 10,
        "{injected}, {edited}, {copied}"
    );
}
