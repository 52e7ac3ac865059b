use mcp_fields::{Selection, Shape};

fn main() -> Result<(), mcp_fields::Error> {
    let page = r#"{ "next": 2, "items": [{ "id": 7, "body": "Long" }] }"#;
    let pruned = "id".parse::<Selection>()?.prune_json(page, Shape::Auto)?;
    assert_eq!(pruned.into_string(), r#"{"next":2,"items":[{"id":7}]}"#);
    Ok(())
}
