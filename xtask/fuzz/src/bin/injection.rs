//! The choices that make a tool's schema and calls to it, judged by a real validator.
#![no_main]

use fuzz::{Dice, assert_one_line, schema};
use mcp_schema_mutation::{ConversationId, Injection, JsonObject, Parameter, Preset};
use serde_json::{Value, json};

const KEYS: [&str; 4] = ["a", "b", "context", "budget"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let dice = &mut Dice(input);
    let original = schema::generate(dice, &KEYS);
    let calls = [(); 4].map(|()| dice.object(&KEYS, 2));
    check_input(&original, &calls, dice.flip());
    check_output(&original, &calls);
});

/// A call is valid exactly when our arguments are right and the rest was valid before.
fn check_input(original: &JsonObject, calls: &[Value], strict: bool) {
    let budget = Parameter::new("budget", json!({ "type": "integer" })).unwrap();
    let injection = Injection::presets([Preset::Context])
        .with(budget)
        .strict(strict);
    let (injected, ownership) = (injection.inject(original), injection.ownership(original));
    let case = format!("{}\n{}", json!(original), json!(injected.schema));
    injected.outcomes.iter().for_each(assert_one_line);
    let added = injected
        .outcomes
        .iter()
        .filter(|outcome| outcome.skipped.is_none());
    assert!(
        ownership.names().eq(added.map(|outcome| &outcome.name)),
        "{case}"
    );
    assert_eq!(
        injection.inject(&injected.schema).schema,
        injected.schema,
        "{case}"
    );
    if ownership.names().len() == 0 {
        return assert_eq!(*injected.schema, *original);
    }

    let Some(before) = schema::validator(original) else {
        return;
    };
    let after = jsonschema::validator_for(&json!(injected.schema)).expect(&case);
    for call in calls {
        let ours_are_right = ownership.names().all(|name| match (name, call.get(name)) {
            ("context", value) => value.is_some_and(Value::is_string),
            (_, None) => !strict,
            (_, Some(value)) => value.is_i64() || strict && value.is_null(),
        });
        let mut rest = call.as_object().unwrap().clone();
        ownership.take(&mut rest);
        let expected = ours_are_right && before.is_valid(&rest.into());
        assert_eq!(after.is_valid(call), expected, "{case}\n{call}");
    }
}

/// Declaring and mirroring the conversation id makes no result valid or invalid.
fn check_output(original: &JsonObject, results: &[Value]) {
    let injection = Injection::all();
    let declared = injection.declare_output(original);
    assert_eq!(injection.owns_output(original), declared.is_ok());
    let Some((declared, before)) = declared
        .ok()
        .and_then(|declared| Some((declared, schema::validator(original)?)))
    else {
        return;
    };
    let case = format!("{}\n{}", json!(original), json!(declared));
    let after = jsonschema::validator_for(&json!(declared)).expect(&case);
    let id: ConversationId = "01900000-0000-7000-8000-000000000000".parse().unwrap();
    for result in results {
        let mut mirrored = result.clone();
        id.mirror(&mut mirrored);
        assert_eq!(
            after.is_valid(&mirrored),
            before.is_valid(result),
            "{case}\n{result}"
        );
    }
}
