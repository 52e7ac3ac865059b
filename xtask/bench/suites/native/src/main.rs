//! Native selection against building a `Value`, pruning it and serializing that.

mod data;

use std::hint::black_box;

use data::{Flattened, NUMBERED, Page, Repository, as_map, repositories};
use harness::{Table, duration, race};
use mcp_fields::{Selection, Shape};
use serde::Serialize;
use serde_json::Value;

const FIVE: &str = "id,name,description,stars,archived";
const NESTED: &str = "id,name,owner.login,stars,topics";
const ALIKE: &str = "field_03,field_11,field_24,field_37,field_49";

fn main() {
    let columns = [
        "Value",
        "Fields",
        "Shape",
        "Native",
        "Through Value",
        "Ratio",
        "Unpruned",
    ];
    let mut table = Table::new("native", &columns);
    let (record, rows) = (Repository::new(1), repositories(100));
    let page = Page {
        total: 100,
        items: rows.clone(),
    };
    let flatten = |repository| Flattened { repository };
    let flattened: Vec<_> = rows.iter().cloned().map(flatten).collect();
    let maps: Vec<_> = rows.iter().map(as_map).collect();

    table.row(compare("1 record", &record, FIVE, Shape::Record));
    table.row(compare("1 record", &record, FIVE, Shape::Auto));
    table.row(compare("100 rows", &rows, FIVE, Shape::Auto));
    table.row(compare("100 rows", &rows, NESTED, Shape::Auto));
    table.row(compare(
        "10,000 rows",
        &repositories(10_000),
        FIVE,
        Shape::Auto,
    ));
    table.row(compare("page of 100", &page, FIVE, Shape::Auto));
    table.row(compare(
        "page of 100",
        &page,
        "total,id,name,stars,archived",
        Shape::Auto,
    ));
    table.row(compare(
        "page of 100",
        &page,
        "id,name,stars,archived,nope",
        Shape::Auto,
    ));
    table.row(compare(
        "100 rows of numbers",
        &vec![NUMBERED; 100],
        ALIKE,
        Shape::Auto,
    ));
    table.row(compare("100 flattened rows", &flattened, FIVE, Shape::Auto));
    table.row(compare("100 maps", &maps, FIVE, Shape::Auto));
    table.report();
}

fn compare(name: &str, value: &impl Serialize, fields: &str, shape: Shape) -> [String; 7] {
    let selection: Selection = fields.parse().expect("the fields are valid");
    let native = || to_json(&black_box(&selection).select(black_box(value), shape));
    let through_value = || {
        let mut value = serde_json::to_value(black_box(value)).expect("the value is JSON");
        black_box(&selection).prune(&mut value, shape);
        to_json(&value)
    };
    let parse = |json: Vec<u8>| serde_json::from_slice::<Value>(&json).expect("the output is JSON");
    assert_eq!(parse(native()), parse(through_value()), "{name}");

    let times = race(&mut [
        &mut || drop(black_box(native())),
        &mut || drop(black_box(through_value())),
        &mut || drop(black_box(to_json(black_box(value)))),
    ]);
    [
        name.to_owned(),
        format!("`{fields}`"),
        shape.to_string(),
        duration(times[0]),
        duration(times[1]),
        format!("{:.1}x", times[1] / times[0]),
        duration(times[2]),
    ]
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("the value is JSON")
}
