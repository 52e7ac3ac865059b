use serde_json::Value;

use crate::JsonObject;

/// A call's arguments. [`JsonObject`] has this trait.
///
/// The pipeline asks only for the few members that concern it, so a proxy can implement the trait
/// on the bytes that it received, and pass the rest on undecoded.
pub trait Arguments: Default {
    /// Copies of the members whose names are wanted, or why one cannot be decoded.
    fn decode(&self, is_wanted: impl Fn(&str) -> bool) -> Result<JsonObject, String>;

    /// The member with this name, if it is an object.
    fn object(&self, name: &str) -> Option<Self>;

    /// Replaces a member where it stands, or adds it. No duplicate of its key may remain.
    fn set(&mut self, name: &str, value: Value);

    /// Removes a member, and every duplicate of its key.
    fn remove(&mut self, name: &str);

    /// All of the members, if they are decoded already. The pipeline then copies none.
    fn as_decoded(&mut self) -> Option<&mut JsonObject> {
        None
    }
}

impl Arguments for JsonObject {
    fn decode(&self, is_wanted: impl Fn(&str) -> bool) -> Result<JsonObject, String> {
        let wanted = self.iter().filter(|(name, _)| is_wanted(name));
        Ok(wanted
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect())
    }

    fn object(&self, name: &str) -> Option<Self> {
        self.get(name)?.as_object().cloned()
    }

    fn set(&mut self, name: &str, value: Value) {
        self.insert(name.to_owned(), value);
    }

    fn remove(&mut self, name: &str) {
        // Unlike `Map::remove`, this keeps the order under serde_json's `preserve_order`.
        self.retain(|key, _| key != name);
    }

    fn as_decoded(&mut self) -> Option<&mut JsonObject> {
        Some(self)
    }
}
