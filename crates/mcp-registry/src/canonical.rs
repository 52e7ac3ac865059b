//! JSON with one spelling for each value.
//!
//! The RFC 8785 crates would not do: that form rounds every integer to a double, so a changed 64-bit
//! constant in a schema would keep its digest.

use std::fmt::Write as _;

use serde_json::{Number, Value};

/// Writes members sorted by the bytes of their names.
pub(crate) fn write_object<'a, T>(
    text: &mut String,
    members: impl Iterator<Item = (&'a str, T)>,
    write_member: impl Fn(&mut String, T),
) {
    let mut members: Vec<_> = members.collect();
    members.sort_by_key(|&(name, _)| name);
    text.push('{');
    for (index, (name, value)) in members.into_iter().enumerate() {
        if index > 0 {
            text.push(',');
        }
        write_value(text, &name.into());
        text.push(':');
        write_member(text, value);
    }
    text.push('}');
}

pub(crate) fn write_value(text: &mut String, value: &Value) {
    match value {
        Value::Object(members) => {
            write_object(
                text,
                members.iter().map(|(name, value)| (name.as_str(), value)),
                write_value,
            );
        }
        Value::Array(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    text.push(',');
                }
                write_value(text, item);
            }
            text.push(']');
        }
        Value::Number(number) => text.push_str(&canonical_number(number)),
        _ => write!(text, "{value}").expect("a string accepts any write"),
    }
}

/// Integers keep every digit. Other numbers keep 15, because serde_json's features decide how the
/// last bit of a float is parsed.
fn canonical_number(number: &Number) -> String {
    let written = number.to_string();
    match number.as_f64() {
        Some(0.0) => "0".to_owned(),
        Some(float) if written.contains(['.', 'e', 'E']) => {
            let rounded = format!("{float:.14e}");
            match rounded.parse::<f64>() {
                Ok(float) if float.is_finite() => float.to_string(),
                _ => rounded,
            }
        }
        _ => written,
    }
}
