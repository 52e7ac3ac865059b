use mcp_fields::{Error, Selection, Shape};
use serde_json::{Value, json};

fn names(list: &str) -> Vec<String> {
    list.parse::<Selection>()
        .unwrap()
        .names()
        .map(str::to_owned)
        .collect()
}

#[test]
fn arguments_give_the_recorded_names() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../fixtures/arguments.json")).unwrap();
    for case in cases {
        let result = Selection::from_value(&case["argument"]);
        assert_eq!(
            serde_json::from_value(case["argument"].clone()).ok(),
            result.clone().ok()
        );
        match case.get("names") {
            Some(names) => assert_eq!(&json!(result.unwrap()), names, "{}", case["name"]),
            None => assert!(
                matches!(result, Err(Error::NotNames { .. })),
                "{}",
                case["name"]
            ),
        }
    }
}

#[test]
fn a_string_holding_a_json_array_is_that_array() {
    assert_eq!(names(r#" ["id", "a,b", null] "#), ["id", "a,b"]);
    assert!(names("[]").is_empty());
    assert_eq!(
        "[1]".parse::<Selection>(),
        Err(Error::NotNames { found: "a number" })
    );
}

#[test]
fn a_broken_array_is_refused_but_a_key_may_start_with_a_bracket() {
    for list in [r#"["id","name""#, "['id', 'name']"] {
        assert!(
            matches!(list.parse::<Selection>(), Err(Error::MalformedArray { .. })),
            "{list}"
        );
    }
    assert_eq!(names("[draft] title,id"), ["[draft] title", "id"]);
}

#[test]
fn each_limit_holds_exactly_and_is_named() {
    let numbered = |count: usize| (0..count).map(|n| format!("n{n},")).collect::<String>();
    let steps = |count: usize| vec!["a"; count].join(".");
    for (within, past, limit) in [
        ("x".repeat(65_536), "x".repeat(65_537), "64 KiB"),
        (numbered(1000).repeat(2), numbered(1001), "1000 names"),
        (steps(64), steps(65), "64 steps"),
    ] {
        for argument in [json!(within), within.split(',').collect()] {
            assert!(Selection::from_value(&argument).is_ok(), "{limit}");
        }
        for argument in [json!(past), past.split(',').collect()] {
            assert!(
                Selection::from_value(&argument)
                    .unwrap_err()
                    .to_string()
                    .contains(limit)
            );
        }
    }
}

#[test]
fn endless_blank_names_are_refused() {
    assert_eq!(
        Selection::from_names(std::iter::repeat("")),
        Err(Error::TooLong)
    );
}

#[test]
fn a_shape_is_spelt_the_same_in_text_and_serde() {
    for shape in [Shape::Auto, Shape::Record, Shape::Collection] {
        assert_eq!(shape.to_string().parse(), Ok(shape));
        assert_eq!(json!(shape), shape.to_string());
    }
    assert!(matches!(
        "rows".parse::<Shape>(),
        Err(Error::UnknownShape { .. })
    ));
}
