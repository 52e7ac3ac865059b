//! The choices that make an output schema, selections and results, judged by a real validator.
#![no_main]

use fuzz::{Dice, SHAPES, assert_one_line, schema};
use mcp_fields::{Members, Selection, Shape, UnknownFields, relax};
use serde_json::{Map, Value, json};

const KEYS: [&str; 5] = ["a", "b", "links", "required", "a.b"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let dice = &mut Dice(input);
    let original = schema::generate(dice, &KEYS);
    let (members, relaxed) = (Members::from_schema(&original), relax(&original));
    let name = |dice: &mut Dice<'_>| {
        let steps: Vec<_> = dice.some(3, |dice| dice.pick(&["a", "b", "*", "links"]));
        dice.pick(&["?", "?", "-?", "a[].?", "b{?,a}"])
            .replace('?', &steps.join("."))
    };
    let selection = Selection::from_names(dice.some::<_, Vec<_>>(3, name)).unwrap();
    let checks = SHAPES.map(|shape| members.check(&selection, shape));
    checks
        .iter()
        .flat_map(|check| check.as_ref().err())
        .for_each(assert_one_line);

    let Some(before) = schema::validator(&original) else {
        return;
    };
    let case = format!("{selection:?}\n{}\n{}", json!(original), json!(relaxed));
    let after = match jsonschema::validator_for(&json!(relaxed)) {
        // Draft 7 checks nothing under a keyword that it lacks. What a `$ref` keeps of one moves to
        // `definitions`, where a fault that the original already had comes to light.
        Err(error) if was_unchecked(error.instance_path().as_str()) => return,
        after => after.expect(&case),
    };
    for _ in 0..4 {
        let result = dice.value(&KEYS, 3);
        if !before.is_valid(&result) {
            continue;
        }
        assert!(after.is_valid(&result), "{case}\n{result}");
        for (shape, check) in SHAPES.into_iter().zip(&checks) {
            let mut pruned = result.clone();
            selection.prune(&mut pruned, shape);
            assert!(after.is_valid(&pruned), "{case}\n{result}\n{pruned}");

            // A name that a valid result has, and that its schema plainly declares, passes.
            for refused in check
                .as_ref()
                .err()
                .into_iter()
                .flat_map(UnknownFields::unknown)
            {
                let is_there = declares(&original, &result, refused.trim_start_matches('-'));
                assert!(
                    !is_there || shape == Shape::Collection,
                    "{refused} as {shape}\n{case}\n{result}"
                );
            }
        }
    }
});

fn was_unchecked(pointer: &str) -> bool {
    let later_keywords = ["unevaluated", "dependentSchemas", "prefixItems"];
    let mut shelved = pointer.split("/definitions/").skip(1);
    shelved.any(|rest| later_keywords.iter().any(|it| rest.starts_with(it)))
}

/// Whether `properties` lead along a dotted path that `result` has.
fn declares(schema: &Map<String, Value>, result: &Value, path: &str) -> bool {
    let (key, rest) = path
        .split_once('.')
        .map_or((path, None), |(key, rest)| (key, Some(rest)));
    let declared = schema
        .get("properties")
        .and_then(|properties| properties.get(key));
    // Older drafts ignore what stands beside a reference.
    let (Some(declared), Some(member), None) = (declared, result.get(key), schema.get("$ref"))
    else {
        return false;
    };
    rest.is_none_or(|rest| {
        declared
            .as_object()
            .is_some_and(|declared| declares(declared, member, rest))
    })
}
