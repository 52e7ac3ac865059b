use mcp_fields::{Outcome, Selection, Shape};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

use super::Copies;
use crate::generate;

/// Objects and arrays, in which `result` is a common key since that is the wrapper's.
fn document() -> impl Strategy<Value = Value> {
    generate::document()
        .prop_filter("a container", |it| it.is_object() || it.is_array())
        .prop_map(|it| {
            it.to_string()
                .replace(r#""id":"#, r#""result":"#)
                .parse()
                .unwrap()
        })
}

fn selection() -> impl Strategy<Value = Selection> {
    let renamed =
        |it: Selection| Selection::from_names(it.names().map(|name| name.replace("id", "result")));
    generate::selection().prop_map(move |it| renamed(it).unwrap())
}

fn wrappers(document: &Value) -> usize {
    let only = document.as_object().filter(|members| members.len() == 1);
    only.map_or(0, |members| {
        1 + members.values().map(wrappers).sum::<usize>()
    })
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
        // A string need not count as one of the four wrappers that are looked through.
        let compared = if wrappers(&document) < 4 { layouts.len() } else { 2 };
        for layout in &layouts[..compared] {
            let (pruned, outcome) = layout(&document).pruned(&selection);
            prop_assert_eq!(&pruned, &layout(&expected));
            if let Outcome::NothingMatched(_) = outcome {
                prop_assert_eq!(pruned, layout(&document));
            }
        }
    }

    #[test]
    fn a_block_for_each_row_agrees_with_the_list(documents in vec(document(), 0..4), selection in selection()) {
        let layout = |it: &Value| Copies::new(it.as_array().unwrap(), json!({ "result": it }));
        let rows: Value = documents.into_iter().filter(Value::is_object).collect();
        let (pruned, _) = layout(&rows).pruned(&selection);
        prop_assert_eq!(pruned, layout(&expected(&selection, &rows)));
    }
}
