use mcp_toolconfig::{Base, Level, Policy, Tool};

fn main() -> Result<(), mcp_toolconfig::Error> {
    let policy = Policy::new(Base::All).with_level("global", Level::new().deny(["delete_*"])?);
    assert!(policy.allows(Tool::new("get_issue")));
    assert!(!policy.allows(Tool::new("delete_issue")));
    Ok(())
}
