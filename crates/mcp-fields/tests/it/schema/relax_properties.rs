use proptest::{collection::vec, prelude::*};
use serde_json::Value;

use super::{generate, relaxed};

/// Removes the members that `bits` picks, which covers all that any selection can do.
fn thin(value: &mut Value, bits: &mut u64) {
    match value {
        Value::Object(members) => members.retain(|_, member| {
            thin(member, bits);
            *bits = bits.rotate_right(2);
            *bits & 3 != 0
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| thin(item, bits)),
        Value::String(text) if text.starts_with('{') => {
            let mut held = serde_json::from_str(text).unwrap();
            thin(&mut held, bits);
            *text = held.to_string();
        }
        _ => {}
    }
}

proptest! {
    #[test]
    fn a_valid_result_satisfies_the_relaxed_schema_whatever_it_loses(
        schema in generate::schema(),
        results in vec(generate::result(), 24),
        losses in vec(any::<u64>(), 4),
        selections in vec(generate::selection(), 2),
    ) {
        let relaxed = relaxed(&schema);
        let before = jsonschema::validator_for(&schema).unwrap();
        let after = jsonschema::validator_for(&relaxed).unwrap();
        for result in results.iter().filter(|result| before.is_valid(result)) {
            prop_assert!(after.is_valid(result), "{schema}\n{relaxed}\n{result}");
            let mut copies = vec![result.clone(); losses.len() + selections.len()];
            let (thinned, selected) = copies.split_at_mut(losses.len());
            for (copy, &loss) in thinned.iter_mut().zip(&losses) {
                thin(copy, &mut { loss });
            }
            for (copy, selection) in selected.iter_mut().zip(&selections) {
                selection.prune_result([], Some(copy));
            }
            for pruned in copies {
                prop_assert!(after.is_valid(&pruned), "{schema}\n{relaxed}\n{result}\n{pruned}");
            }
        }
    }

    #[test]
    fn relaxing_adds_no_composition_to_the_root(schema in generate::schema()) {
        let relaxed = relaxed(&schema);
        for keyword in ["allOf", "anyOf", "oneOf"] {
            prop_assert_eq!(relaxed.get(keyword).is_some(), schema.get(keyword).is_some());
        }
    }
}
