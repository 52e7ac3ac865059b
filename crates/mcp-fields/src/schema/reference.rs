//! The text of a `$ref`: a URI, then an anchor or a JSON Pointer.

use fluent_uri::{Iri, IriRef};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

/// The URI and the fragment, either of which may be empty.
pub(super) fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// Resolves `relative` against `base`, which is empty for a document that has no `$id`.
pub(super) fn join(base: &str, relative: &str) -> String {
    let resolve = || {
        let base = Iri::parse(base).or(Iri::parse("schema:/")).ok()?;
        let joined = IriRef::parse(relative).ok()?.resolve_against(&base).ok()?;
        Some(joined.normalize().into_string())
    };
    resolve().unwrap_or_else(|| relative.to_owned())
}

/// Each segment of `pointer` as written, with the value that it leads to.
pub(super) fn follow<'p, 'a>(
    root: &'a Map<String, Value>,
    pointer: &'p str,
) -> Option<Vec<(&'p str, &'a Value)>> {
    let mut steps: Vec<(&str, &Value)> = Vec::new();
    for segment in pointer.strip_prefix('/')?.split('/') {
        let key = unescape(segment)?;
        let value = match steps.last() {
            None => root.get(&key),
            Some((_, Value::Array(list))) => list.get(index(&key)?),
            Some((_, other)) => other.get(&key),
        };
        steps.push((segment, value?));
    }
    Some(steps)
}

fn unescape(segment: &str) -> Option<String> {
    let key = percent_decode_str(segment).decode_utf8().ok()?;
    Some(key.replace("~1", "/").replace("~0", "~"))
}

/// A pointer spells an index with no sign and no leading zero.
fn index(key: &str) -> Option<usize> {
    key.parse()
        .ok()
        .filter(|index: &usize| index.to_string() == key)
}
