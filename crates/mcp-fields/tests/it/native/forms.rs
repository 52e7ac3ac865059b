use std::collections::BTreeMap;

use mcp_fields::{Selection, Shape};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{assert_agrees_with_pruning, raw, selected};

#[derive(Serialize, Clone, Copy)]
struct Point {
    x: u8,
    y: u8,
}

const POINT: Point = Point { x: 1, y: 2 };

#[track_caller]
fn assert_selects(value: &impl Serialize, fields: &str, expected: &str) {
    assert_eq!(selected(value, fields, Shape::Record), expected);
    assert_agrees_with_pruning(value, &fields.parse().unwrap());
}

#[test]
fn names_are_those_in_the_json() {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Place {
        short_name: &'static str,
        #[serde(rename = "geo.point")]
        point: Point,
        #[serde(flatten)]
        corner: Point,
        #[serde(flatten)]
        extra: BTreeMap<&'static str, u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        note: Option<u8>,
    }
    let extra = BTreeMap::from([("floor", 3), ("room", 4)]);
    let place = Place {
        short_name: "Lab",
        point: POINT,
        corner: POINT,
        extra,
        note: None,
    };
    let expected = r#"{"shortName":"Lab","geo.point":{"y":2},"x":1,"room":4}"#;
    assert_selects(&place, "room,x,geo.point.y,shortName,note", expected);
    assert_selects(&place, "short_name,corner", "{}");
}

#[test]
fn an_externally_tagged_variant_is_an_object_with_one_member() {
    #[derive(Serialize)]
    enum Mark {
        Blank,
        Dot(Point),
        Line(Point, Point),
        Circle { centre: Point, radius: u8 },
    }
    let circle = Mark::Circle {
        centre: POINT,
        radius: 3,
    };
    assert_eq!(
        selected(&Some(&circle), "radius", Shape::Auto),
        r#"{"Circle":{"radius":3}}"#
    );
    let marks = [
        Mark::Blank,
        Mark::Dot(POINT),
        Mark::Line(POINT, POINT),
        circle,
    ];
    assert_selects(
        &marks,
        "Dot.x,Line.y,Circle.centre.x",
        r#"["Blank",{"Dot":{"x":1}},{"Line":[{"y":2},{"y":2}]},{"Circle":{"centre":{"x":1}}}]"#,
    );
    assert_selects(
        &marks,
        "Circle",
        r#"["Blank",{},{},{"Circle":{"centre":{"x":1,"y":2},"radius":3}}]"#,
    );
}

#[test]
fn other_enum_forms_select_as_they_are_written() {
    #[derive(Serialize)]
    #[serde(tag = "kind")]
    enum Internal {
        Dot(Point),
        Ring { radius: u8 },
    }
    #[derive(Serialize)]
    #[serde(tag = "kind", content = "data")]
    enum Adjacent {
        Ring { radius: u8, x: u8 },
    }
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Untagged {
        Dot(Point),
    }
    let internal = [Internal::Dot(POINT), Internal::Ring { radius: 3 }];
    assert_selects(
        &internal,
        "kind,x",
        r#"[{"kind":"Dot","x":1},{"kind":"Ring"}]"#,
    );
    let adjacent = Adjacent::Ring { radius: 3, x: 1 };
    assert_selects(
        &adjacent,
        "kind,data.x",
        r#"{"kind":"Ring","data":{"x":1}}"#,
    );
    assert_selects(&Untagged::Dot(POINT), "y", r#"{"y":2}"#);
}

#[test]
fn map_keys_match_as_json_spells_them() {
    #[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
    enum Side {
        Left,
    }
    #[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
    struct Id(i128);

    assert_selects(
        &BTreeMap::from([(Id(-7), POINT), (Id(8), POINT)]),
        "-7.x",
        r#"{"-7":{"x":1}}"#,
    );
    assert_selects(
        &BTreeMap::from([(true, 1), (false, 0)]),
        "true",
        r#"{"true":1}"#,
    );
    assert_selects(&BTreeMap::from([('"', 1), ('b', 2)]), "\"", r#"{"\"":1}"#);
    assert_selects(
        &BTreeMap::from([(Side::Left, POINT)]),
        "Left.y",
        r#"{"Left":{"y":2}}"#,
    );
    let local = std::net::Ipv4Addr::LOCALHOST;
    assert_selects(
        &BTreeMap::from([(local, POINT)]),
        "127.0.0.1.x",
        r#"{"127.0.0.1":{"x":1}}"#,
    );
}

#[test]
fn options_newtypes_and_tuples_are_stepped_through() {
    #[derive(Serialize)]
    struct Centre(Option<Box<Point>>);
    let row = (
        Centre(Some(POINT.into())),
        Centre(None),
        f64::NAN,
        u128::MAX,
        [POINT],
    );
    let expected = format!(r#"[{{"x":1}},null,null,{},[{{"x":1}}]]"#, u128::MAX);
    assert_selects(&row, "x", &expected);
}

#[test]
fn a_number_in_a_value_is_no_object() {
    let value = json!({ "m": [2], "n": 1.5, "x": 0 });
    assert_selects(&value, "n.x,m.*", r#"{"m":[2],"n":1.5}"#);
}

#[test]
fn a_raw_value_is_pruned_as_the_json_it_holds() {
    let page = BTreeMap::from([
        ("items", raw(r#"[{ "a": 1, "b": 2 }]"#)),
        ("next", raw("1.50")),
    ]);
    assert_selects(&page, "items.a,next", r#"{"items":[{"a":1}],"next":1.50}"#);
    assert_eq!(
        selected(&page, "b", Shape::Auto),
        r#"{"items":[{"b":2}],"next":1.50}"#
    );
}

#[test]
fn a_raw_value_keeps_its_numbers_and_order_as_written() {
    let raw =
        raw(r#"{ "z" : 1.50 , "x": [], "a": [{ "n": 123456789012345678901234567890 }, 1e999] }"#);
    let expected = r#"{"z":1.50,"a":[{"n":123456789012345678901234567890},1e999]}"#;
    assert_eq!(selected(&raw, "a.n,z", Shape::Auto), expected);
}

#[test]
fn a_raw_value_that_nests_too_deep_is_an_error() {
    let raw = raw("[".repeat(2000) + &"]".repeat(2000));
    let fields: Selection = "a".parse().unwrap();
    let error = serde_json::to_string(&fields.select(&raw, Shape::Auto)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "a RawValue nests over the limit of 128 levels"
    );
}

#[test]
fn a_selected_value_can_be_flattened_or_selected_again() {
    #[derive(Serialize)]
    struct Reply<T> {
        ok: bool,
        #[serde(flatten)]
        data: T,
    }
    let fields: Selection = "y".parse().unwrap();
    let reply = Reply {
        ok: true,
        data: fields.select(&POINT, Shape::Auto),
    };
    assert_selects(&reply, "", r#"{"ok":true,"y":2}"#);
    assert_selects(&reply, "x,y", r#"{"y":2}"#);
}

#[test]
fn a_kept_members_error_comes_through() {
    struct Broken;
    impl Serialize for Broken {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("the lock is poisoned"))
        }
    }
    let record = BTreeMap::from([("a", Some(Broken)), ("b", None)]);
    let fields: Selection = "a.x".parse().unwrap();
    let error = serde_json::to_string(&fields.select(&record, Shape::Auto)).unwrap_err();
    assert_eq!(error.to_string(), "the lock is poisoned");
    assert_eq!(selected(&record, "b,nope", Shape::Auto), r#"{"b":null}"#);
}
