//! The transports of remote servers: Streamable HTTP, and the legacy SSE transport.
//!
//! [`dispatch`] takes the connection's messages, [`exchange`] sends one and reads its answer,
//! [`session`] replaces a session that the server has lost, and [`streams`] keeps long-lived
//! streams open.

mod authorizer;
mod backoff;
pub(super) mod client;
mod dispatch;
pub(super) mod endpoint;
mod events;
mod exchange;
pub(super) mod headers;
mod legacy_sse;
pub(super) mod refusal;
mod session;
mod streams;

use std::{
    sync::{Arc, Mutex, atomic::AtomicBool},
    time::Duration,
};

use tokio::{
    sync::{Notify, Semaphore, watch},
    time::timeout,
};

use self::session::{Session, SessionSetup};
pub(crate) use self::{
    authorizer::Authorizer,
    endpoint::Endpoint,
    headers::{check_mirrored, mirrored_arguments},
};
use super::connection::{Connection, Outbox};

/// Each request in flight takes a TCP connection. More than this wait their turn.
const MAX_IN_FLIGHT: usize = 256;
const MAX_QUEUED_BYTES: usize = 128 << 20;
const END_SESSION_TIMEOUT: Duration = Duration::from_secs(1);
const LAST_REFRESH_TIMEOUT: Duration = Duration::from_secs(3);

struct Http {
    endpoint: Endpoint,
    connection: Arc<Connection>,
    /// Whether to try the legacy SSE transport first.
    prefers_sse: AtomicBool,
    session: watch::Sender<Arc<Session>>,
    /// Tells that a message is waiting for a new session.
    session_wanted: Notify,
    replay: Mutex<SessionSetup>,
    slots: Semaphore,
    /// A permit for each byte that may wait for a slot.
    queue_room: Semaphore,
}

/// Runs the connection, and ends the session once the connection is closed.
pub(super) async fn run(
    endpoint: Endpoint,
    prefers_sse: bool,
    connection: Arc<Connection>,
    outgoing: Outbox,
) {
    let http = Arc::new(Http {
        endpoint,
        connection,
        prefers_sse: prefers_sse.into(),
        session: watch::Sender::default(),
        session_wanted: Notify::new(),
        replay: Mutex::default(),
        slots: Semaphore::new(MAX_IN_FLIGHT),
        queue_room: Semaphore::new(MAX_QUEUED_BYTES),
    });
    tokio::select! {
        () = http.dispatch(outgoing) => {}
        () = http.keep_session() => {}
        _ = http.connection.closed() => {}
    }
    let _ = timeout(END_SESSION_TIMEOUT, http.end_session()).await;
    if let Some(authorizer) = &http.endpoint.authorizer {
        let _ = timeout(LAST_REFRESH_TIMEOUT, authorizer.settled()).await;
    }
}
