//! Every way a client can reach a server.

use std::sync::Arc;

use rmcp::{
    ClientHandler, RoleClient, ServerHandler, ServiceExt,
    model::ProtocolVersion,
    service::{ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, StreamableHttpService,
        streamable_http_server::session::local::LocalSessionManager,
    },
};

pub type Client<C = ()> = RunningService<RoleClient, C>;

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub http: bool,
    /// 2026-07-28 rather than `initialize`.
    pub modern: bool,
}

impl Link {
    pub const LEGACY: Self = Self {
        http: false,
        modern: false,
    };
    pub const MODERN: Self = Self {
        http: false,
        modern: true,
    };
    pub const ALL: [Self; 4] = [
        Self::LEGACY,
        Self::MODERN,
        Self {
            http: true,
            modern: false,
        },
        Self {
            http: true,
            modern: true,
        },
    ];

    pub async fn connect<C: ClientHandler, S: ServerHandler>(
        self,
        client: C,
        server: impl Fn() -> S + Send + Sync + 'static,
    ) -> Client<C> {
        println!("{self:?}");
        let lifecycle = if self.modern {
            ClientLifecycleMode::Discover {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            }
        } else {
            ClientLifecycleMode::Initialize
        };
        let client = if self.http {
            let transport = StreamableHttpClientTransport::from_uri(serve_http(server).await);
            client.serve_with_lifecycle(transport, lifecycle).await
        } else {
            // The line codec of stdio, on a pipe inside the process.
            let (near, far) = tokio::io::duplex(1 << 16);
            let server = server();
            tokio::spawn(async move { server.serve(far).await.unwrap().waiting().await });
            client.serve_with_lifecycle(near, lifecycle).await
        };
        let client = client.unwrap();
        let version = client.peer_info().unwrap().protocol_version.clone();
        assert_eq!(version >= ProtocolVersion::V_2026_07_28, self.modern);
        client
    }
}

/// A plain modern client, for what does not depend on the link.
pub async fn connect<S: ServerHandler + Clone>(server: S) -> Client {
    Link::MODERN.connect((), move || server.clone()).await
}

async fn serve_http<S: ServerHandler>(server: impl Fn() -> S + Send + Sync + 'static) -> String {
    let sessions = Arc::new(LocalSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(server()), sessions, Default::default());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    let router = axum::Router::new().nest_service("/mcp", service);
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}
