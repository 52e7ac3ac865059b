//! The two serde_json types that pass through serde as structs, though they are none in JSON.

use std::ops::ControlFlow;

use serde::{
    Serializer,
    ser::{Error, SerializeStruct},
};
use serde_json::Value;

use crate::{
    rules::{Cursor, Kind, Node, Plan, Verdict, Visit},
    value::apply,
};

/// The struct name of a `Number` under `arbitrary_precision`.
pub(super) const NUMBER: &str = "$serde_json::private::Number";
/// The struct name of a `RawValue`, and the name of its one field.
pub(super) const RAW_VALUE: &str = "$serde_json::private::RawValue";

pub(super) fn kind(json: &str) -> Kind {
    match json.as_bytes().first() {
        Some(b'{') => Kind::Object,
        Some(b'[') => Kind::Array,
        Some(b'n') => Kind::Null,
        _ => Kind::Scalar,
    }
}

pub(super) fn children(json: &str, visit: Visit<'_>) -> ControlFlow<()> {
    serde_json::from_str::<Value>(json)
        .unwrap_or_default()
        .children(visit)
}

pub(super) fn write_pruned<S: Serializer>(
    json: &str,
    plan: &Plan<'_>,
    cursor: &Cursor,
    out: S,
) -> Result<S::Ok, S::Error> {
    let mut value = serde_json::from_str(json).map_err(S::Error::custom)?;
    apply(plan, &Verdict::Prune(cursor.clone()), &mut value);
    let mut raw = out.serialize_struct(RAW_VALUE, 1)?;
    raw.serialize_field(RAW_VALUE, &value.to_string())?;
    raw.end()
}
