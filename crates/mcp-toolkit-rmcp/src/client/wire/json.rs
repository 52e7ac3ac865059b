use bytes::Bytes;
use mcp_fields::{Selection, Shape};
use serde::{Serialize, de::DeserializeOwned};

use super::{blocks::unescape, scanner::Scanner};

/// The text of one valid JSON value, with no line break in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Json(pub(super) Bytes);

impl Json {
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        let text = serde_json::to_vec(value).expect("protocol types have string keys");
        Self(text.into())
    }

    /// `None` if the text is not valid JSON.
    pub fn compact(text: &[u8]) -> Option<Self> {
        let compact = Selection::all().prune_json(text, Shape::Record).ok()?;
        Some(Self(compact.into_bytes().into()))
    }

    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        let items = Vec::from_iter(items);
        let size: usize = items.iter().map(|item| item.0.len() + 1).sum();
        let mut text = Vec::with_capacity(size + 2);
        text.push(b'[');
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                text.push(b',');
            }
            text.extend_from_slice(&item.0);
        }
        text.push(b']');
        Self(text.into())
    }

    /// A copy that does not keep the buffer it was read from alive.
    pub fn detached(&self) -> Self {
        Self(Bytes::copy_from_slice(&self.0))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn is_null(&self) -> bool {
        self.as_bytes() == b"null"
    }

    pub fn is_object(&self) -> bool {
        self.0.starts_with(b"{")
    }

    pub fn decode<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.0)
    }

    /// The contents of a string.
    pub fn to_text(&self) -> Option<String> {
        unescape(self.0.strip_prefix(b"\"")?.strip_suffix(b"\"")?)
    }

    /// A copy of the JSON text itself.
    pub fn to_source(&self) -> String {
        simdutf8::basic::from_utf8(&self.0)
            .expect("JSON is UTF-8")
            .to_owned()
    }

    /// About how many values it is made of.
    pub fn count_values(&self) -> usize {
        Scanner::new(&self.0).count_values()
    }

    /// Calls `each` with every member of an object. Unlike [`members`](Self::members), it keeps none.
    pub fn each_member(&self, mut each: impl FnMut(&str, Self)) {
        Scanner::new(&self.0)
            .members(|scanner, key| scanner.value().map(|value| each(&key, value)));
    }

    /// The members with these keys, found in one pass.
    pub fn pick<const N: usize>(&self, keys: [&str; N]) -> [Option<Self>; N] {
        let mut found = [const { None }; N];
        self.each_member(|key, value| {
            if let Some(index) = keys.iter().position(|&wanted| wanted == key) {
                found[index] = Some(value);
            }
        });
        found
    }

    pub fn member(&self, key: &str) -> Option<Self> {
        let [found] = self.pick([key]);
        found
    }

    pub fn members(&self) -> Option<Object> {
        Scanner::new(&self.0).object()
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        self.elements().map(Iterator::collect)
    }

    /// An array's items, found one at a time.
    pub fn elements(&self) -> Option<impl Iterator<Item = Self>> {
        Scanner::new(&self.0).elements()
    }
}

/// An object's members in order, with their values left as text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Object(pub(super) Vec<(String, Json)>);

impl Object {
    /// The members of a value that serializes as an object; none for any other value.
    pub fn of(value: &impl Serialize) -> Self {
        Json::of(value).members().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    /// Of a repeated key the last counts, as in every common parser.
    pub fn get(&self, key: &str) -> Option<&Json> {
        let (_, value) = self.0.iter().rfind(|(name, _)| name == key)?;
        Some(value)
    }

    /// The member, if it is there and is a `T`.
    pub fn read<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.get(key)?.decode().ok()
    }

    pub fn has_text(&self, key: &str, text: &str) -> bool {
        self.read::<String>(key).is_some_and(|found| found == text)
    }

    /// The members of a member; none if it is absent or no object.
    pub fn object(&self, key: &str) -> Self {
        self.get(key).and_then(Json::members).unwrap_or_default()
    }

    pub fn meta(&self) -> Self {
        self.object("_meta")
    }

    pub fn set_meta(&mut self, meta: &Self) {
        if meta.is_empty() {
            self.remove("_meta");
        } else {
            self.set("_meta", meta.to_json());
        }
    }

    pub fn set(&mut self, key: &str, value: Json) {
        let Some(place) = self.0.iter().position(|(name, _)| name == key) else {
            return self.0.push((key.to_owned(), value));
        };
        self.0[place].1 = value;
        let repeats = self.0.extract_if(place + 1.., |(name, _)| name == key);
        repeats.for_each(drop);
    }

    pub fn set_default(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        if self.get(key).is_none() {
            self.set(key, Json::of(value));
        }
    }

    pub fn with(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        self.set(key, Json::of(value));
        self
    }

    pub fn remove(&mut self, key: &str) {
        self.retain(|name| name != key);
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|(name, _)| keep(name));
    }

    pub fn decode<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        self.to_json().decode()
    }

    /// The length of the object's text, short by any escapes in its keys.
    pub fn size(&self) -> usize {
        let members = self
            .iter()
            .map(|(key, value)| key.len() + value.0.len() + r#""":,"#.len());
        members.sum::<usize>().max(1) + 1
    }

    /// Roughly the memory that it takes.
    pub fn footprint(&self) -> usize {
        self.size() + self.0.len() * 2 * size_of::<(String, Json)>()
    }

    pub fn to_json(&self) -> Json {
        let mut text = Vec::with_capacity(self.size());
        self.write(&mut text);
        Json(text.into())
    }

    pub(super) fn write(&self, text: &mut Vec<u8>) {
        text.push(b'{');
        for (key, value) in self.iter() {
            write_member(text, key, value);
        }
        text.push(b'}');
    }
}

pub(super) fn write_value(text: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(text, value).expect("protocol types have string keys");
}

/// Adds a member to the text of an object that is not closed yet.
pub(super) fn write_member(text: &mut Vec<u8>, key: &str, value: &Json) {
    if !text.ends_with(b"{") {
        text.push(b',');
    }
    write_value(text, key);
    text.push(b':');
    text.extend_from_slice(&value.0);
}

impl FromIterator<(String, Json)> for Object {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(members: I) -> Self {
        Self(members.into_iter().collect())
    }
}
