use mcp_schema_mutation::{Injection, JsonObject, Preset, Skip};
use serde_json::Value;

pub fn object(value: Value) -> JsonObject {
    match value {
        Value::Object(object) => object,
        other => panic!("not an object: {other}"),
    }
}

pub fn admits(schema: &Value, instance: Value) -> bool {
    jsonschema::validator_for(schema)
        .unwrap()
        .is_valid(&instance)
}

pub fn only_context() -> Injection {
    Injection::presets([Preset::Context])
}

/// The schema with a required `context`, or why not. Listing and calling must agree either way.
pub fn with_context(schema: Value) -> Result<Value, Skip> {
    let schema = object(schema);
    let injected = only_context().inject(&schema);
    let skipped = injected.outcomes[0].skipped;
    assert_eq!(
        only_context().ownership(&schema).owns("context"),
        skipped.is_none()
    );
    assert_eq!(*injected.schema == schema, skipped.is_some());
    skipped.map_or_else(|| Ok(injected.schema.into_owned().into()), Err)
}
