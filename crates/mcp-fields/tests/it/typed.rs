//! JSON as people type, paste and save it.

use mcp_fields::{Selection, Shape};

fn message(json: &str) -> String {
    let error = Selection::all().prune_json(json, Shape::Auto).unwrap_err();
    error.to_string()
}

#[test]
fn an_error_names_the_habit_behind_it() {
    for (json, cause) in [
        ("```json\n{}\n```", "Markdown"),
        ("{}\n```", "Markdown"),
        ("Here it is:\n```json\n{}\n```", "Markdown"),
        ("# Result\n```json\n{}\n```", "Markdown"),
        ("// note\n{}", "comments"),
        ("{\"a\":1, /* note */ \"b\":2}", "comments"),
        ("[1 # note\n]", "comments"),
        ("1// note", "comments"),
        ("[NaN]", "NaN"),
        ("[nan]", "NaN"),
        ("{\"a\":-Infinity}", "Infinity"),
        ("{'a':1}", "single quotes"),
        ("{\"a\":1,'b':2}", "single quotes"),
        ("['a']", "single quotes"),
        ("{“a”:1}", "curly quote"),
        ("[1,\n]", "trailing comma"),
        ("{\"a\":1, }", "trailing comma"),
        ("{a:1}", "double quotes"),
        ("[True]", "lower case"),
        ("[None]", "is null"),
        ("[1,\u{A0}2]", "no-break"),
        (r#"["C:\Users"]"#, "backslash"),
        ("[\"a\nb\"]", "line break"),
    ] {
        assert!(message(json).contains(cause), "{json}: {}", message(json));
    }
}

#[test]
fn a_habit_is_not_blamed_for_another_fault() {
    for (json, reason) in [
        (r#"["NaN // ',]" 1]"#, "expected `,` or `]`"),
        ("[1 true]", "expected `,` or `]`"),
        ("[nanny]", "expected ident"),
        ("[1,,2]", "expected value"),
    ] {
        assert!(message(json).ends_with(reason), "{json}: {}", message(json));
    }
}

#[test]
fn lines_read_alike_however_they_end() {
    let fields: Selection = "a".parse().unwrap();
    for end in ["\n", "\r\n", "\r"] {
        let read = |lines: &[&str]| fields.prune_json_lines(lines.join(end), Shape::Auto);
        let pruned = read(&[r#"{"a":1,"b":2}"#, "", r#"{"a":3}"#, ""]).unwrap();
        assert_eq!(pruned.into_string(), "{\"a\":1}\n{\"a\":3}\n");
        let fault = read(&["{}", "", "[1 2]"]).unwrap_err();
        assert_eq!((fault.line(), fault.column()), (3, 4), "{end:?}");
    }
}
