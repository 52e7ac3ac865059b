//! A wrapped server on stdio.

use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};

struct Tracker;

#[tool_router]
impl Tracker {
    #[tool(description = "Get the issue")]
    fn get_issue(&self) -> String {
        r#"{ "id": 7, "body": "Long" }"#.to_owned()
    }
}

#[tool_handler]
impl ServerHandler for Tracker {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let server = Toolkit::new().fields().wrap(Tracker);
    let running = server.serve(rmcp::transport::stdio()).await?;
    running.waiting().await?;
    Ok(())
}
