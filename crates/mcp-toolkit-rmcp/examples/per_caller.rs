//! Tools per caller over Streamable HTTP: the bearer token decides the policy.
//!
//! It serves on a loopback port, connects as three callers, and prints what each one sees.

use std::{collections::HashMap, error::Error, sync::Arc};

use axum::http::{header::AUTHORIZATION, request::Parts};
use mcp_toolconfig::{Base, Level, Policy};
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::{
    ServerHandler, ServiceExt,
    model::CallToolRequestParams,
    tool, tool_handler, tool_router,
    transport::{
        StreamableHttpClientTransport, StreamableHttpService,
        streamable_http_client::StreamableHttpClientTransportConfig,
        streamable_http_server::session::local::LocalSessionManager,
    },
};

struct Cache;

#[tool_router]
impl Cache {
    #[tool(
        description = "Report the hit rate",
        annotations(read_only_hint = true)
    )]
    fn stats(&self) -> String {
        "93% hits".to_owned()
    }

    #[tool(description = "Empty the cache")]
    fn flush(&self) -> String {
        "flushed".to_owned()
    }
}

#[tool_handler]
impl ServerHandler for Cache {}

fn toolkit() -> Toolkit {
    let admin = Policy::new(Base::All);
    let guest = admin
        .clone()
        .with_level("guest", Level::new().read_only(true));
    // A real server verifies the token in a tower layer, and reads its verdict here.
    let policies = HashMap::from([("Bearer admin-token", admin), ("Bearer guest-token", guest)]);
    Toolkit::new().policy_per_request(move |request| {
        let http = request
            .extensions
            .get::<Parts>()
            .ok_or("not an HTTP request")?;
        let token = http
            .headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok());
        token
            .and_then(|token| policies.get(token))
            .cloned()
            .ok_or("unknown token")
    })
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    // The factory may run for every request, so the toolkit is built outside it.
    let toolkit = toolkit();
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(
        move || Ok(toolkit.wrap(Cache)),
        sessions,
        Default::default(),
    );
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/mcp", listener.local_addr()?);
    tokio::spawn(async {
        axum::serve(listener, axum::Router::new().nest_service("/mcp", service)).await
    });

    for token in ["admin-token", "guest-token", "wrong-token"] {
        let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).auth_header(token);
        let client = ().serve(StreamableHttpClientTransport::from_config(config)).await?;
        let tools = client.list_all_tools().await?;
        let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
        match client.call_tool(CallToolRequestParams::new("flush")).await {
            Ok(_) => println!("{token} sees {names:?} and may flush"),
            Err(error) => println!("{token} sees {names:?}; flush gives: {error}"),
        }
        client.cancel().await?;
    }
    Ok(())
}
