use mcp_schema_mutation::{Injection, JsonObject};

fn main() {
    let (injection, schema) = (Injection::all(), JsonObject::new());
    assert_eq!(injection.inject(&schema).schema["required"][0], "context");

    let mut arguments = JsonObject::from_iter([("context".into(), "Plan a trip".into())]);
    let taken = injection.ownership(&schema).take(&mut arguments);
    assert_eq!(taken.intent(), Some("Plan a trip"));
    assert!(arguments.is_empty());
}
