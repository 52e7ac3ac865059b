use mcp_roots::Roots;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let roots = Roots::new(["."])?;
    assert!(roots.resolve("notes/today.md")?.is_absolute());
    assert!(roots.resolve("../secrets.txt").is_err());
    Ok(())
}
