use mcp_registry::{Environment, Loader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = r#"{ "mcpServers": { "notes": { "command": "notes", "args": ["${KEY}"] } } }"#;
    std::fs::write("mcp.json", config)?;
    let loader = Loader::new(Environment::empty().with("KEY", "hunter2"));
    let registry = loader.load_strict("mcp.json")?;
    assert_eq!(registry.to_string(), "notes (stdio: notes ***)\n");
    Ok(())
}
