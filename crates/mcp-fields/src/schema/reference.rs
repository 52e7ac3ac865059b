//! The text of a `$ref`: a URI, then an anchor or a JSON Pointer.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::document::Object;

/// The URI and the fragment, either of which may be empty.
pub(super) fn split(reference: &str) -> (&str, &str) {
    reference.split_once('#').unwrap_or((reference, ""))
}

/// Resolves `relative` against `base`. Dot segments stay, so such a reference counts as external.
pub(super) fn join(base: &str, relative: &str) -> String {
    let has_scheme = relative
        .split('/')
        .next()
        .is_some_and(|it| it.contains(':'));
    let kept = if has_scheme {
        0
    } else if relative.starts_with('/') {
        base.match_indices('/').nth(2).map_or(0, |(at, _)| at)
    } else {
        base.rfind('/').map_or(0, |at| at + 1)
    };
    format!("{}{relative}", &base[..kept])
}

/// Each segment of `pointer` as written, with the value that it leads to.
pub(super) fn follow<'p, 'a>(
    root: &'a Object,
    pointer: &'p str,
) -> Option<Vec<(&'p str, &'a Value)>> {
    let mut steps: Vec<(&str, &Value)> = Vec::new();
    for segment in pointer.strip_prefix('/')?.split('/') {
        let key = unescape(segment)?;
        let value = match steps.last() {
            None => root.get(&key),
            Some((_, Value::Array(list))) => list.get(key.parse::<usize>().ok()?),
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
