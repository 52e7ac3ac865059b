//! The server that outside clients and the conformance suite are run against.

mod fixtures;
mod handler;
mod tracker;

use std::sync::Arc;

use clap::Parser;
use mcp_toolkit::{
    schema_mutation::Injection,
    server::Toolkit,
    toolconfig::{Base, Level, Policy},
};
use rmcp::{
    ServerHandler, ServiceExt,
    model::ProtocolVersion,
    transport::streamable_http_server::{
        StreamableHttpService, session::local::LocalSessionManager,
    },
};
use tokio::{io, net::TcpListener};

use crate::handler::Server;

/// Serves MCP until standard input closes.
#[derive(Debug, Parser)]
struct Args {
    /// Add `fields`, the injected parameters and a policy that denies `delete_*`
    #[arg(long)]
    wrapped: bool,
    /// Serve Streamable HTTP on a free loopback port, and print the URL
    #[arg(long)]
    http: bool,
    /// Refuse the protocol versions that have `initialize`
    #[arg(long)]
    modern_only: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let server = Server::new(if args.modern_only {
        &[ProtocolVersion::V_2026_07_28]
    } else {
        ProtocolVersion::KNOWN_VERSIONS
    });
    if args.wrapped {
        let level = Level::new().deny(["delete_*"])?;
        let toolkit = Toolkit::new()
            .fields()
            .inject(Injection::all())
            .policy(Policy::new(Base::All).with_level("global", level));
        serve(&args, move || toolkit.wrap(server.clone())).await
    } else {
        serve(&args, move || server.clone()).await
    }
}

async fn serve<H: ServerHandler>(
    args: &Args,
    handler: impl Fn() -> H + Send + Sync + 'static,
) -> anyhow::Result<()> {
    if !args.http {
        let running = handler().serve(rmcp::transport::stdio()).await?;
        running.waiting().await?;
        return Ok(());
    }
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler()), sessions, Default::default());
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/mcp", listener.local_addr()?);
    let router = axum::Router::new().nest_service("/mcp", service);
    tokio::spawn(axum::serve(listener, router).into_future());
    io::copy(&mut io::stdin(), &mut io::sink()).await?;
    Ok(())
}
