mod declared;
mod generate;
mod members;
mod members_properties;
mod relax;
mod relax_properties;

use serde_json::Value;

fn relaxed(schema: &Value) -> Value {
    mcp_fields::relax(schema.as_object().unwrap()).into()
}
