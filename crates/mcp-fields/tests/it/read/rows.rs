use serde_json::{Value, json};

use super::{pages, read, refusal};

const ISSUES: &str = r#"{"total": 4, "items": [
  {"id": 1, "title": "Crash, then hang", "stars": 10, "open": true,  "user": {"login": "ada"}, "labels": [{"name": "bug"}, {"name": "ui"}], "due": "2024-03-01"},
  {"id": 2, "title": "Cats and dogs",    "stars": 9.5, "open": false, "user": {"login": "bob"}, "labels": [], "due": null},
  {"id": 3, "title": "Caf\u00e9 crash",  "stars": 1e2, "open": true,  "user": null, "labels": [{"name": "bug"}], "a.b": 1},
  {"id": 4, "title": "It's fine",        "stars": 10, "open": true,  "user": {"login": "Ada"}, "labels": [{"name": "docs"}], "due": "2023-12-31"}
]}"#;

#[track_caller]
fn ids(text: &str, mut arguments: Value) -> Vec<u64> {
    arguments["fields"] = "id".into();
    let rows: Vec<Value> = serde_json::from_str(&read(text, arguments).data).unwrap();
    rows.iter().map(|row| row["id"].as_u64().unwrap()).collect()
}

#[test]
fn conditions_keep_the_rows_that_meet_them() {
    for (condition, expected) in [
        ("stars=10", &[1, 4][..]),
        ("stars=100.0", &[3]),
        ("stars!=10", &[2, 3]),
        ("stars<10", &[2]),
        ("stars<=10", &[1, 2, 4]),
        ("stars>10", &[3]),
        ("stars>=10,open=true,id>1", &[3, 4]),
        ("title~CRASH", &[1, 3]),
        ("title!~crash", &[2, 4]),
        ("title~CAFÉ", &[3]),
        ("user.login=ada", &[1]),
        ("user.login!=ada", &[2, 3, 4]),
        ("due=null", &[2, 3]),
        ("due!=null", &[1, 4]),
        ("due>=2024-01-01", &[1]),
        ("labels.name=bug", &[1, 3]),
        ("labels.name=bug,labels.name=ui", &[1]),
        ("labels=null", &[2]),
        ("labels~doc", &[4]),
        ("a.b=1", &[3]),
        ("ada", &[1, 4]),
    ] {
        assert_eq!(
            ids(ISSUES, json!({ "where": condition })),
            expected,
            "{condition}"
        );
    }
}

#[test]
fn conditions_may_be_typed_as_models_type_them() {
    for (condition, expected) in [
        (json!(" stars == 10 "), &[1, 4][..]),
        (json!("user.login = 'ada'"), &[1]),
        (json!(r#"title="Crash, then hang""#), &[1]),
        (json!("title=Cats and dogs"), &[2]),
        (json!("title=It's fine,id=4"), &[4]),
        (json!("stars=10 AND id>1"), &[4]),
        (json!("stars=10 && open=True"), &[1, 4]),
        (json!("items[].id=2"), &[2]),
        (json!("$.items[*].labels[].name=docs"), &[4]),
        (json!("items.*.id<>1"), &[2, 3, 4]),
        (json!(".labels[1].name=ui"), &[1]),
        (json!(r#"id="2""#), &[2]),
        (json!(["stars=10", "id>1"]), &[4]),
        (json!(r#"["stars=10", "id>1"]"#), &[4]),
        (json!(""), &[1, 2, 3, 4]),
    ] {
        assert_eq!(
            ids(ISSUES, json!({ "where": condition })),
            expected,
            "{condition}"
        );
    }
}

#[test]
fn sorting_is_stable_and_puts_missing_values_last() {
    for (sort, expected) in [
        ("stars", [2, 1, 4, 3]),
        ("-stars", [3, 1, 4, 2]),
        ("items.stars DESC", [3, 1, 4, 2]),
        ("-stars,id:desc", [3, 4, 1, 2]),
        ("due", [4, 1, 2, 3]),
        ("-due", [1, 4, 2, 3]),
        ("-labels.name", [1, 4, 3, 2]),
    ] {
        assert_eq!(ids(ISSUES, json!({ "sort": sort })), expected, "{sort}");
    }
}

#[test]
fn large_integers_compare_to_the_last_digit() {
    let text = r#"[{"id":1,"n":9007199254740993},{"id":2,"n":9007199254740992},
        {"id":3,"n":-123456789012345678901234567891},{"id":4,"n":-123456789012345678901234567890},
        {"id":5,"n":"9007199254740994"},{"id":6,"n":1e999},{"id":7,"n":2e999}]"#;
    assert_eq!(ids(text, json!({ "where": "n=9007199254740993" })), [1]);
    assert_eq!(
        ids(text, json!({ "where": "n>9007199254740992,n<1.5e999" })),
        [1, 5, 6]
    );
    assert_eq!(ids(text, json!({ "sort": "-n" })), [7, 6, 5, 1, 2, 4, 3]);
}

#[test]
fn a_mistake_is_an_error_that_says_what_to_send() {
    for (arguments, expected) in [
        (
            json!({ "where": "login=ada" }),
            "No row has \"login\". It is at items.user.login.",
        ),
        (json!({ "sort": "-starz" }), "Did you mean items.stars?"),
        (json!({ "where": "zzz=1" }), "Rows have: id, title, stars"),
        (
            json!({ "sort": "zzz" }),
            "No row has \"zzz\". Rows have: id",
        ),
        (json!({ "where": "total>1" }), "is not in a list of rows"),
        (json!({ "where": "stars>" }), "Give a value"),
        (json!({ "where": "stars>>1" }), "path=value"),
        (json!({ "where": "stars>many" }), "has values such as 10"),
        (json!({ "where": "open=yes" }), "has values such as true"),
        (json!({ "where": "due>null" }), "=null or !=null"),
        (json!({ "where": "title='x" }), "Close the quote"),
        (json!({ "where": "id=1 or id=2" }), "one call for each"),
        (json!({ "where": "open is true" }), "path=value"),
        (json!({ "where": "labels=bug" }), "such as labels.name"),
        (json!({ "sort": "user" }), "such as user.login"),
        (json!({ "where": { "id": 1 } }), "where must be a string"),
        (json!({ "limit": -1 }), "limit must be a whole number"),
        (json!({ "fields": "id", "offset": 4 }), "from 0 to 3"),
    ] {
        let message = refusal(ISSUES, arguments);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn no_match_says_how_many_rows_were_tried_and_what_they_have() {
    let page = read(ISSUES, json!({ "where": "user.login=ADA" }));
    assert_eq!(page.data, "[]");
    assert_eq!(
        page.note.unwrap(),
        r#"0 of 4 rows match. "user.login" has only "ada", "bob", "Ada"."#
    );
}

#[test]
fn a_limit_of_zero_counts() {
    let page = read(ISSUES, json!({ "where": "open=true", "limit": 0 }));
    assert_eq!(
        page.note.unwrap(),
        "3 of 4 rows match; 0 shown, as limit is 0."
    );
    assert_eq!(page.next, None);
}

#[test]
fn fields_take_groups_exclusions_and_keys_as_written() {
    let text =
        r#"{"rows":[{"count(*)":1,"user":{"id":7,"x":0}},{"count(*)":2,"user":{"id":8,"x":0}}]}"#;
    for (fields, expected) in [
        ("rows[]{user{id}}", r#"[{"user":{"id":8}}]"#),
        ("count(*)", r#"[{"count(*)":2}]"#),
        ("rows.count(*)", r#"[{"count(*)":2}]"#),
        ("-user", r#"[{"count(*)":2}]"#),
        ("user,-rows.user.x", r#"[{"user":{"id":8}}]"#),
        ("all", r#"[{"count(*)":2,"user":{"id":8,"x":0}}]"#),
    ] {
        let page = read(text, json!({ "fields": fields, "where": "count(*)>1" }));
        assert_eq!(
            (&*page.data, page.note.as_deref()),
            (expected, Some("1 of 2 rows match.")),
            "{fields}"
        );
    }
}

#[test]
fn names_outside_the_rows_keep_their_place() {
    let page = read(
        ISSUES,
        json!({ "fields": "total,id", "sort": "-id", "limit": 1 }),
    );
    assert_eq!(page.data, r#"{"total":4,"items":[{"id":4}]}"#);
    assert_eq!(
        read(ISSUES, json!({ "fields": "total" })).data,
        r#"{"total":4}"#
    );
}

#[test]
fn an_unmatched_name_is_located() {
    let page = read(ISSUES, json!({ "fields": "id,login", "limit": 1 }));
    assert_eq!(page.data, r#"[{"id":1}]"#);
    assert!(
        page.note
            .unwrap()
            .ends_with(r#"No match for "login". It is at items.user.login."#)
    );
}

#[test]
fn fields_that_match_nothing_give_the_outline_of_that_part() {
    for arguments in [
        json!({ "fields": "items.user.email" }),
        json!({ "fields": "user.email", "sort": "id" }),
    ] {
        let page = read(ISSUES, arguments);
        assert!(
            page.data.ends_with(r#"{items[4]{user{login:"ada"}|null}}"#),
            "{page:?}"
        );
        assert!(page.note.unwrap().starts_with("No match for"));
    }
}

#[test]
fn objects_that_are_too_large_give_their_outline_and_then_pages() {
    let rows = Value::from_iter((0..500).map(|id| json!({ "id": id, "user": { "login": "ada" } })));
    let pages = pages(&rows.to_string(), json!({ "fields": "user" }), 3000);
    assert!(
        pages[0].ends_with(r#"[500]{user{login:"ada"}}"#),
        "{}",
        pages[0]
    );
    assert_eq!(pages[1..].concat().matches("ada").count(), 500);
}

#[test]
fn the_rows_of_a_map_keep_their_keys() {
    let text = r#"{"events":{"101":{"n":1,"x":0},"102":{"n":3,"x":0}},"names":{"7":"Hall","8":"Pit"},
        "users":{"ada":{"age":36},"bob":{"age":20}}}"#;
    for (arguments, expected) in [
        (
            json!({ "fields": "n", "sort": "-n" }),
            r#"{"102":{"n":3},"101":{"n":1}}"#,
        ),
        (
            json!({ "fields": "events.*.n", "where": "events.*.n<2" }),
            r#"{"101":{"n":1}}"#,
        ),
        (
            json!({ "fields": "events.102.n" }),
            r#"{"events":{"102":{"n":3}}}"#,
        ),
        (json!({ "where": "names.*~pit" }), r#"{"8":"Pit"}"#),
        (json!({ "where": "102" }), r#"{"102":{"n":3,"x":0}}"#),
        (json!({ "where": "age>30" }), r#"{"ada":{"age":36}}"#),
    ] {
        assert_eq!(read(text, arguments).data, expected);
    }
}

#[test]
fn documents_on_lines_of_their_own_are_rows() {
    let text = "{\"id\":1,\"n\":5}\n{\n  \"id\": 2,\n  \"n\": 7\n}\r\n{\"id\":3,\"n\":6}\n";
    assert_eq!(ids(text, json!({ "where": "n>5", "sort": "n" })), [3, 2]);
}

#[test]
fn rows_without_names_are_compared_by_value_or_position() {
    assert_eq!(
        read("[3,10,2]", json!({ "where": ">2", "sort": "-." })).data,
        "[10,3]"
    );
    let table = r#"{"columns":["name","n"],"rows":[["a",1],["b",2]]}"#;
    assert_eq!(
        read(table, json!({ "where": "rows.*.1>1" })).data,
        r#"[["b",2]]"#
    );
}

#[test]
fn another_list_that_matches_too_is_named() {
    let text =
        r#"{"data":[{"id":1,"type":"a"}],"included":[{"id":2,"type":"a"},{"id":3,"type":"b"}]}"#;
    let page = read(text, json!({ "where": "type=a", "fields": "id" }));
    assert_eq!(page.data, r#"[{"id":2}]"#);
    assert!(
        page.note
            .unwrap()
            .contains("For the 1 in data, start a path with data.")
    );
    assert_eq!(ids(text, json!({ "where": "data.type=a" })), [1]);
    assert_eq!(ids(text, json!({ "where": "id=1" })), [1]);
    let both = r#"{"data":[{"id":1}],"included":[{"id":2},{"id":3}]}"#;
    assert_eq!(read(text, json!({ "fields": "id" })).data, both);
    assert_eq!(
        read(text, json!({ "fields": "data.id,included.id" })).data,
        both
    );
}

#[test]
fn rows_inside_a_few_huge_rows_are_found() {
    let page = |first: u64| json!({ "items": Value::from_iter((first..first + 500).map(|id| json!({ "id": id }))) });
    let text = format!("{}\n{}", page(0), page(500));
    assert_eq!(
        ids(&text, json!({ "where": "id>=499", "limit": 2 })),
        [499, 500]
    );
    assert_eq!(
        ids(
            &json!([page(0)]).to_string(),
            json!({ "sort": "-items.id", "limit": 1 })
        ),
        [499]
    );
}

#[test]
fn a_row_larger_than_a_page_says_where_its_text_is() {
    let row = |id, body: String| json!({ "body": body, "id": id });
    let text = format!(
        "{:#}",
        json!([
            row(1, "a".into()),
            row(2, "b".repeat(9000)),
            row(3, "c".into())
        ])
    );
    let page = read(&text, json!({ "where": "id>1" }));
    assert!(page.data.starts_with("Outline"), "{page:?}");
    assert_eq!(page.next, Some(1));
    assert!(page.note.unwrap().contains("send offset=5 alone"));
    assert!(
        pages(&text, json!({ "offset": 5 }), 3000)
            .concat()
            .contains(&"b".repeat(9000))
    );
    let body = read(&text, json!({ "where": "id>1", "offset": 1 }));
    assert_eq!(body.data, r#"[{"body":"c","id":3}]"#);
}

#[test]
fn rows_printed_by_python_are_rows() {
    let text = r#"[{'id': 1, 'a': "it's", 'b': None}, {'id': 2, 'a': 'None "\'\x1b\U0001f600\\', 'b': (True,)}]"#;
    let page = read(text, json!({ "where": "b=true" }));
    let expected = json!([{ "id": 2, "a": "None \"'\u{1b}\u{1f600}\\", "b": [true] }]);
    assert_eq!(page.data.parse::<Value>().unwrap(), expected);
    assert_eq!(read(text, json!({})).data, text);
    assert!(refusal("[{'a': b'x'}]", json!({ "sort": "a" })).contains("no rows of JSON"));
}

#[test]
fn a_position_in_fields_is_explained() {
    let page = read(ISSUES, json!({ "fields": "items[0].user.login" }));
    assert!(
        page.data.ends_with(r#"{items[4]{user{login:"ada"}|null}}"#),
        "{page:?}"
    );
    assert!(
        page.note
            .unwrap()
            .ends_with("pick rows with offset and limit.")
    );
}
