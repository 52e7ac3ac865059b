//! Request ids and progress tokens, however a server spells them.

use crate::client::wire::Json;

/// One spelling for ids and tokens that are equal.
pub(super) fn canonical(id: &Json) -> Option<Json> {
    match id.as_bytes().first()? {
        b'n' => None,
        // The protocol allows neither, and decoding a large one would take too much memory.
        b'[' | b'{' => Some(id.detached()),
        _ => Some(Json::of(&id.decode::<serde_json::Value>().ok()?)),
    }
}

/// The number of one of our requests. Some servers echo it as a string.
pub fn request_number(id: &Json) -> Option<u64> {
    id.decode()
        .ok()
        .or_else(|| id.decode::<String>().ok()?.parse().ok())
}
