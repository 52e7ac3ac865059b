use mcp_fields::{Outcome, Selection, Shape};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
};
use serde_json::{Value, json};

use super::Copies;

const KEYS: [&str; 4] = ["a", "b", "result", "links"];

fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    btree_map(select(&KEYS[..]), values, 0..=3).prop_map(Value::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    select(vec![json!(null), json!(1), json!("x")]).prop_recursive(3, 12, 3, |inner| {
        prop_oneof![2 => object(inner.clone()), 1 => vec(inner, 0..3).prop_map(Value::from)]
    })
}

fn document() -> impl Strategy<Value = Value> {
    prop_oneof![
        object(value()),
        vec(object(value()), 0..3).prop_map(Value::from)
    ]
}

fn selection() -> impl Strategy<Value = Selection> {
    let step = select(&["a", "b", "result", "result", "links", "*"][..]);
    let name = vec(step, 1..=3).prop_map(|steps| steps.join("."));
    vec(name, 1..=3).prop_map(|names| Selection::from_names(names).unwrap())
}

/// What the wrapped copy becomes by itself, which every other copy must agree with.
fn expected(selection: &Selection, document: &Value) -> Value {
    let mut wrapped = json!({ "result": document });
    match selection.prune(&mut wrapped, Shape::Auto).nothing_matched() {
        true => document.clone(),
        false => wrapped["result"].take(),
    }
}

proptest! {
    #[test]
    fn the_copies_agree_in_every_layout(document in document(), selection in selection()) {
        let layouts: [fn(&Value) -> Copies; 4] = [
            |it| Copies::new([json!({ "result": it })], json!({ "result": it })),
            |it| Copies::new([it], json!({ "result": it })),
            |it| Copies::new([it], json!({ "result": it.to_string() })),
            |it| Copies::new([json!({ "result": it.to_string() })], json!({ "result": it.to_string() })),
        ];
        let expected = expected(&selection, &document);
        for layout in layouts {
            let (pruned, outcome) = layout(&document).pruned(&selection);
            prop_assert_eq!(&pruned, &layout(&expected));
            if let Outcome::NothingMatched(_) = outcome {
                prop_assert_eq!(pruned, layout(&document));
            }
        }
    }

    #[test]
    fn a_block_for_each_row_agrees_with_the_list(rows in vec(object(value()), 0..4), selection in selection()) {
        let layout = |it: &Value| Copies::new(it.as_array().unwrap(), json!({ "result": it }));
        let rows = Value::from(rows);
        let (pruned, _) = layout(&rows).pruned(&selection);
        prop_assert_eq!(pruned, layout(&expected(&selection, &rows)));
    }
}
