//! The copy that is a `Value`.

use serde_json::{Map, Value};

use super::{outcome::Finding, text::looks_like_json};
use crate::{Report, Selection, Shape, rules::Resolution, value::apply};

/// Prunes `value` as if it were the only member of a `wrapper`; `None` if it is a scalar.
pub(super) fn prune(
    selection: &Selection,
    value: &mut Value,
    wrapper: Option<String>,
) -> Option<Finding> {
    if sole_member(value)
        .map_or(&*value, |(_, inner)| inner)
        .is_null()
    {
        return Some(Finding::new(Report::default(), None));
    }
    if !value.is_object() && !value.is_array() {
        return None;
    }
    if let Some(key) = wrapper {
        let mut wrapped = Map::from_iter([(key.clone(), value.take())]).into();
        let finding = prune(selection, &mut wrapped, None);
        // A `links` block is no wrapper, and goes if nothing in it is selected.
        *value = wrapped.get_mut(key).map_or(Map::new().into(), Value::take);
        return finding;
    }
    let resolution = Resolution::new(selection, Shape::Auto, value);
    let finding = Finding::new(resolution.report(value), Some(value));
    if !finding.report.nothing_matched() {
        let plan = resolution.plan();
        apply(&plan, plan.root(), value);
    }
    Some(finding)
}

pub(super) fn sole_member(value: &Value) -> Option<(&str, &Value)> {
    let members = value.as_object().filter(|members| members.len() == 1)?;
    members.iter().next().map(|(key, value)| (&**key, value))
}

/// Whether `value`, or one of its rows, has this member.
pub(super) fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Array(rows) => rows.iter().any(|row| row.get(key).is_some()),
        record => record.get(key).is_some(),
    }
}

/// The string that `value` is or wraps, with the wrapper's key, if it seems to hold JSON.
pub(super) fn held_text(value: &mut Value) -> Option<(Option<&str>, &mut String)> {
    let (key, inner) = match value {
        Value::Object(members) if members.len() > 1 => return None,
        Value::Object(members) => members
            .iter_mut()
            .next()
            .map(|(key, it)| (Some(&**key), it))?,
        other => (None, other),
    };
    match inner {
        Value::String(text) if looks_like_json(text) => Some((key, text)),
        _ => None,
    }
}
