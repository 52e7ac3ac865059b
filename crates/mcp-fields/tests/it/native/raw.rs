//! serde_json's `RawValue`, for builds with and without its `raw_value` feature.

use serde::{Serialize, Serializer, ser::SerializeStruct};

const TOKEN: &str = "$serde_json::private::RawValue";

/// Serializes exactly as a `RawValue` does.
pub struct Raw(pub String);

impl Serialize for Raw {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut out = out.serialize_struct(TOKEN, 1)?;
        out.serialize_field(TOKEN, &self.0)?;
        out.end()
    }
}

/// `serde_json::to_string`, with raw values written out as that feature would.
pub fn to_json(value: &impl Serialize) -> String {
    let mut json = serde_json::to_string(value).unwrap();
    while let Some((before, after)) = json.split_once(&format!(r#"{{"{TOKEN}":"#)) {
        let mut strings = serde_json::Deserializer::from_str(after).into_iter::<String>();
        let raw = strings.next().unwrap().unwrap();
        json = [before, &raw, &after[strings.byte_offset() + "}".len()..]].concat();
    }
    json
}
