use mcp_fields::Outcome;
use serde_json::{Value, json};

use super::Copies;

#[track_caller]
fn assert_prunes(before: &Copies, fields: &str, after: &Copies) {
    let (pruned, outcome) = before.pruned(&fields.parse().unwrap());
    assert_eq!(&pruned, after, "{fields}");
    assert_eq!(outcome.note(), None, "{fields}");
}

#[track_caller]
fn outcome_when_whole(result: &Copies, fields: &str) -> Outcome {
    let (pruned, outcome) = result.pruned(&fields.parse().unwrap());
    assert_eq!(&pruned, result, "{fields}");
    outcome
}

fn books() -> Value {
    json!([{ "id": 1, "shelf": "A" }, { "id": 2, "loan": "May", "shelf": "B" }])
}

fn ids() -> Value {
    json!([{ "id": 1 }, { "id": 2 }])
}

fn indented(value: &Value) -> String {
    format!("{value:#}")
}

#[test]
fn equal_copies_shrink_alike() {
    let page = json!({ "items": books(), "next": "p2" });
    let pruned = json!({ "items": ids(), "next": "p2" });
    let before = Copies::new([indented(&page)], page);
    assert_prunes(&before, "id", &Copies::new([&pruned], pruned.clone()));
}

#[test]
fn text_keeps_its_numbers_and_order_as_written() {
    let before = Copies::new(
        [r#"{ "z": 1.50, "x": 0, "a": 123456789012345678901234567890 }"#],
        None,
    );
    let after = Copies::new([r#"{"z":1.50,"a":123456789012345678901234567890}"#], None);
    assert_prunes(&before, "a,z", &after);
}

#[test]
fn a_wrapper_that_only_one_copy_has_may_be_named_or_not() {
    for fields in ["id", "result.id", "*.id"] {
        let copies = |rows: Value| Copies::new([&rows], json!({ "result": rows }));
        assert_prunes(&copies(books()), fields, &copies(ids()));
        let copies = |rows: Value| Copies::new([json!({ "result": rows })], rows);
        assert_prunes(&copies(books()), fields, &copies(ids()));
    }
}

#[test]
fn a_member_called_like_the_wrapper_is_read_alike_in_both() {
    let copies = |run: Value| Copies::new([&run], json!({ "result": run }));
    let run = json!({ "result": "passed", "took": 3 });
    assert_prunes(&copies(run.clone()), "result", &copies(run.clone()));
    assert_prunes(
        &copies(run),
        "result.result",
        &copies(json!({ "result": "passed" })),
    );
}

#[test]
fn json_held_in_a_string_shrinks_with_the_text() {
    let (before, after) = (indented(&books()), ids().to_string());
    let layouts: [fn(&str) -> Copies; 5] = [
        |text| Copies::new([text], json!({ "content": text })),
        |text| Copies::new([json!({ "content": text })], json!({ "content": text })),
        |text| Copies::new([json!({ "content": text })], None),
        |text| Copies::new(["Two books"], json!({ "content": text })),
        |text| Copies::new([json!(text)], json!(text)),
    ];
    for layout in layouts {
        assert_prunes(&layout(&before), "id", &layout(&after));
    }
    assert_prunes(&layouts[0](&before), "content.id", &layouts[0](&after));
}

#[test]
fn a_string_that_is_selected_by_name_stays_as_written() {
    let file = indented(&books());
    let result = Copies::new([&file], json!({ "content": file }));
    assert_eq!(outcome_when_whole(&result, "content").note(), None);
}

#[test]
fn a_string_that_only_starts_like_json_is_a_plain_member() {
    let result = Copies::new(["[warn] low ink"], json!({ "content": "[warn] low ink" }));
    assert_eq!(outcome_when_whole(&result, "content").note(), None);
}

#[test]
fn other_text_is_untouched() {
    let copies = |rows: Value| {
        let texts = [
            "Found 2:",
            &rows.to_string(),
            "[1] see {notes}",
            " 42",
            r#"{},"id":{"a":1}"#,
        ];
        Copies::new(texts, json!({ "result": rows }))
    };
    assert_prunes(&copies(books()), "result.id", &copies(ids()));
}

#[test]
fn a_block_for_each_row_is_pruned_as_a_row() {
    let loans = json!([{}, { "loan": "May" }]);
    let blocks = |rows: &Value| rows.as_array().unwrap().clone();
    let both = |rows: Value| Copies::new(blocks(&rows), json!({ "result": rows }));
    assert_prunes(&both(books()), "loan", &both(loans.clone()));
    assert_prunes(&both(books()), "result.id", &both(ids()));
    assert_prunes(
        &Copies::new(blocks(&books()), None),
        "loan",
        &Copies::new(blocks(&loans), None),
    );

    let lone_row = both(json!([{ "id": 1, "tags": [{ "tag": "new", "uses": 1 }] }]));
    assert!(matches!(
        outcome_when_whole(&lone_row, "tag"),
        Outcome::NothingMatched(_)
    ));
}

#[test]
fn blocks_that_are_no_rows_are_pruned_each_by_itself() {
    let page = |rows: Value| json!({ "items": rows, "next": "p" });
    let pages = |rows: Value| Copies::new([page(rows.clone()), page(rows)], None);
    assert_prunes(&pages(books()), "id", &pages(ids()));

    let with_paging =
        |rows: Value| Copies::new([rows, json!({ "links": [{ "next": "p2" }] })], None);
    assert_prunes(&with_paging(books()), "id", &with_paging(ids()));
}

#[test]
fn only_names_that_match_in_no_copy_are_noted() {
    let result = Copies::new([json!({ "a": 1, "b": 2 })], json!({ "c": 3, "d": 4 }));
    let (pruned, outcome) = result.pruned(&"a,c,e".parse().unwrap());
    assert_eq!(pruned, Copies::new([json!({ "a": 1 })], json!({ "c": 3 })));
    assert_eq!(
        outcome.note().unwrap(),
        "no match for field(s): e. Fields present: a, b, c, d"
    );
}

#[test]
fn a_result_is_whole_if_no_name_matches() {
    let text = indented(&books());
    for structured in [json!({ "result": books() }), json!({ "content": text })] {
        let outcome = outcome_when_whole(&Copies::new([&text], structured), "titel");
        assert_eq!(
            outcome.note().unwrap(),
            "fields not applied: no match for field(s): titel. Fields present: id, loan, shelf"
        );
    }
}

#[test]
fn a_result_is_whole_if_it_is_not_json() {
    let result = Copies::new(["Shelf: A\nLoans: 2", r#"{"id":1,"cut"#], None);
    assert_eq!(outcome_when_whole(&result, "id"), Outcome::NotJson);
    assert_eq!(outcome_when_whole(&result, "").note(), None);
}

#[test]
fn an_empty_list_is_no_mistake() {
    let page = json!({ "items": [], "next": null, "total": 0 });
    for result in [
        Copies::new(["[]"], json!({ "result": [] })),
        Copies::new(["[]"], json!({ "content": "[]" })),
        Copies::new(["null"], json!({ "result": null })),
        Copies::new([""; 0], None),
        Copies::new([&page], page.clone()),
    ] {
        assert_eq!(
            outcome_when_whole(&result, "id,user.login").note(),
            None,
            "{result:?}"
        );
    }
    let pruned = json!({ "items": [], "total": 0 });
    assert_prunes(
        &Copies::new([page], None),
        "total,id",
        &Copies::new([pruned], None),
    );
}

#[test]
fn an_empty_array_does_not_hide_a_mistake() {
    let record = Copies::new([json!({ "id": 1, "tags": [] })], None);
    assert!(matches!(
        outcome_when_whole(&record, "author"),
        Outcome::NothingMatched(_)
    ));
    let page = Copies::new(
        [json!({ "items": [], "meta": { "page": 1 }, "total": 0 })],
        None,
    );
    for slip in ["totl", "meta.size"] {
        assert!(
            matches!(outcome_when_whole(&page, slip), Outcome::NothingMatched(_)),
            "{slip}"
        );
    }
}

#[test]
fn the_note_is_bounded() {
    let wide: Value = (0..5000).map(|at| (format!("key{at}"), at)).collect();
    let note = outcome_when_whole(&Copies::new([&wide], wide.clone()), "id")
        .note()
        .unwrap();
    assert!(note.len() < 2000 && note.ends_with("..."), "{note}");
}
