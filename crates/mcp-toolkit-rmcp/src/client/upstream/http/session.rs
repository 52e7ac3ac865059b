//! A legacy server's session: opening it, noticing its loss, and replacing it.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock, atomic::Ordering::Relaxed},
    time::Duration,
};

use bytes::Bytes;
use futures_util::future::join_all;
use reqwest::{
    Method,
    header::{self, HeaderMap, HeaderValue},
};
use rmcp::model::ProtocolVersion;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::{
    Http,
    backoff::Backoff,
    client,
    events::{Bookmark, Event, Events, is_event_stream},
    exchange::{Post, Unanswered},
    headers,
    legacy_sse::LegacySse,
    refusal::Refusal,
};
use crate::client::{
    sync::locked,
    upstream::{Failure, Owner},
    wire::{MAX_MESSAGE, Object},
};

const SESSION_ID: &str = "mcp-session-id";
const PING_TIMEOUT: Duration = Duration::from_secs(5);
/// Some servers and proxies hold back a stream's headers until its first event.
const STREAM_OPENING_TIMEOUT: Duration = Duration::from_secs(2);
const RENEWAL_TIMEOUT: Duration = Duration::from_secs(30);

/// What one `initialize` began. A modern server's requests share one that stays empty.
#[derive(Default)]
pub(super) struct Session {
    id: OnceLock<HeaderValue>,
    version: OnceLock<ProtocolVersion>,
    pub legacy_sse: OnceLock<LegacySse>,
    /// When `notifications/initialized` was posted. Servers refuse what overtakes it.
    ready_since: OnceLock<Instant>,
    /// Set off when the server has opened or declined the session's own stream.
    pub stream_answered: CancellationToken,
    pub lost: CancellationToken,
}

impl Session {
    pub fn headers(&self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers.insert(
            header::ACCEPT,
            HeaderValue::from_static("application/json, text/event-stream"),
        );
        if let Some(id) = self.id.get() {
            headers.insert(SESSION_ID, id.clone());
        }
        if let Some(version) = self.version.get() {
            headers::add(&mut headers, "mcp-protocol-version", version.as_str());
        }
        headers
    }

    pub fn adopt_id(&self, headers: &HeaderMap) {
        if let Some(id) = headers.get(SESSION_ID) {
            let _ = self.id.set(id.clone());
        }
    }

    pub fn adopt_version(&self, version: Option<&ProtocolVersion>) {
        if let Some(version) = version {
            let _ = self.version.set(version.clone());
        }
    }

    pub fn mark_ready(&self) {
        let _ = self.ready_since.set(Instant::now());
    }

    fn is_ready(&self) -> bool {
        self.ready_since.get().is_some()
    }

    /// A server may ask a call's question on the session's stream, and drops it if that is not open.
    pub async fn wait_for_stream(&self) {
        if let Some(&since) = self.ready_since.get() {
            let answered = self.stream_answered.cancelled();
            let _ = timeout_at(since + STREAM_OPENING_TIMEOUT, answered).await;
        }
    }

    fn is_usable(&self) -> bool {
        self.is_ready() && !self.lost.is_cancelled()
    }
}

/// The parameters of the requests that bring a new session to where the last one was.
#[derive(Clone, Default)]
pub(super) struct SessionSetup {
    initialize: Object,
    log_level: Option<Object>,
    subscriptions: BTreeMap<String, Object>,
}

impl Http {
    pub(super) fn remember(&self, method: &str, params: &Object) {
        let replay = || locked(&self.replay);
        let uri = || params.read::<String>("uri").unwrap_or_default();
        match method {
            "initialize" => replay().initialize = params.clone(),
            "logging/setLevel" => replay().log_level = Some(params.clone()),
            "resources/subscribe" => _ = replay().subscriptions.insert(uri(), params.clone()),
            "resources/unsubscribe" => _ = replay().subscriptions.remove(&uri()),
            _ => {}
        }
    }

    /// Begins a session, on the transport that the entry names or else on the other.
    pub(super) async fn initialize(&self, id: u64, post: &Post) -> Result<(), Failure> {
        let session = Arc::new(Session::default());
        self.session.send_replace(session.clone()).lost.cancel();
        let attempt = async |uses_sse| {
            if uses_sse {
                self.open_legacy_sse(&session).await?;
            }
            self.exchange(&session, id, post).await
        };
        let prefers_sse = self.prefers_sse.load(Relaxed);
        let Err(mut unanswered) = attempt(prefers_sse).await else {
            return Ok(());
        };
        let suggests_other = match &unanswered {
            Unanswered::Refused(refusal) => refusal.suggests_other_transport(),
            Unanswered::LegacySse => true,
            _ => false,
        };
        if suggests_other && session.legacy_sse.get().is_none() {
            match attempt(!prefers_sse).await {
                Ok(()) => {
                    self.prefers_sse.store(!prefers_sse, Relaxed);
                    return Ok(());
                }
                // Asking for credentials says more than the wrong transport's "not found".
                Err(Unanswered::Refused(refusal)) if refusal.status == 401 => {
                    unanswered = Unanswered::Refused(refusal);
                }
                // So does whatever went wrong on a transport that the server has.
                Err(Unanswered::Failed(failure @ Failure::Http { status: None, .. })) => {
                    if !matches!(&unanswered, Unanswered::Refused(first) if first.status == 400) {
                        return Err(failure);
                    }
                }
                Err(_) => {}
            }
        }
        Err(self.failure_of(unanswered).await)
    }

    /// The session to send a message in, once there is one.
    pub(super) async fn session_for(&self, post: &Post) -> Arc<Session> {
        let session = self.session.borrow().clone();
        if post.is_modern || session.is_usable() {
            return session;
        }
        self.session_wanted.notify_one();
        self.usable_session().await
    }

    async fn usable_session(&self) -> Arc<Session> {
        let mut sessions = self.session.subscribe();
        let session = sessions.wait_for(|session| session.is_usable()).await;
        session.expect("`self` has the sender").clone()
    }

    /// Whether a refusal means that the session is lost. If so, a new one is on its way.
    ///
    /// Servers say this in many ways, and in words that a tool's own error may use too. So a ping
    /// decides: the session is lost if that is refused in the same way.
    pub(super) async fn check_lost(&self, session: &Session, refusal: &Refusal) -> bool {
        if !session.is_ready() || !refusal.suggests_lost_session() {
            return false;
        }
        let has_id = session.id.get().is_some() || session.legacy_sse.get().is_some();
        let is_lost = (has_id && refusal.is_session_not_found())
            || (timeout(PING_TIMEOUT, self.ping_refusal(session)).await)
                .is_ok_and(|other| other.is_some_and(|other| other.resembles(refusal)));
        if is_lost {
            session.lost.cancel();
        }
        is_lost
    }

    async fn ping_refusal(&self, session: &Session) -> Option<Refusal> {
        // Several calls may be checking at once, and servers route replies by id.
        let id = Uuid::new_v4();
        let ping = Post {
            method: "ping".to_owned(),
            is_modern: false,
            headers: HeaderMap::new(),
            body: format!(r#"{{"jsonrpc":"2.0","id":"{id}","method":"ping"}}"#).into(),
        };
        match self.post(session, &ping).await {
            Ok(response) if is_event_stream(&response) => {
                match Events::new(response).next(&mut Bookmark::default()).await {
                    Ok(Some(Event::Message(text))) => Refusal::in_reply(&text),
                    _ => None,
                }
            }
            Ok(response) => {
                Refusal::in_reply(&client::read_body(response, MAX_MESSAGE).await.ok()??)
            }
            Err(Unanswered::Refused(refusal)) => Some(*refusal),
            Err(_) => None,
        }
    }

    /// Listens on each session, and replaces it when it is lost. Ends if that cannot be done.
    pub(super) async fn keep_session(&self) {
        let mut backoff = Backoff::new();
        let mut session = self.usable_session().await;
        let mut is_replacement = false;
        loop {
            let upkeep = async {
                tokio::join!(self.listen(&session), async {
                    if is_replacement {
                        self.restore().await;
                    }
                });
                std::future::pending::<()>().await;
            };
            session.lost.run_until_cancelled(upkeep).await;
            session = match self.replace_session(&mut backoff).await {
                Ok(session) => session,
                Err(failure) => return self.connection.close(failure),
            };
            is_replacement = true;
        }
    }

    /// Keeps trying for as long as no call is kept waiting by it.
    async fn replace_session(&self, backoff: &mut Backoff) -> Result<Arc<Session>, Failure> {
        loop {
            if self.connection.awaited().is_empty() {
                tokio::select! {
                    () = backoff.wait(None) => {}
                    () = self.session_wanted.notified() => {}
                }
            }
            let after = RENEWAL_TIMEOUT;
            let outcome = timeout(after, self.shake_hands()).await;
            match outcome.unwrap_or(Err(Failure::Timeout { after })) {
                Err(Failure::Http { .. }) if self.connection.awaited().is_empty() => {}
                outcome => return outcome,
            }
        }
    }

    async fn shake_hands(&self) -> Result<Arc<Session>, Failure> {
        let result = self.ask("initialize", self.replay().initialize).await?;
        if result.read("protocolVersion").as_ref() != self.connection.version.get() {
            let reason = "lost the session, and now speaks another protocol version";
            return Err(self.endpoint.failure(None, reason));
        }
        self.connection
            .notify("notifications/initialized", Object::default());
        Ok(self.usable_session().await)
    }

    async fn restore(&self) {
        self.assume_tools_changed();
        let replay = self.replay();
        let level = replay.log_level.map(|params| ("logging/setLevel", params));
        let subscriptions = replay.subscriptions.into_values();
        let requests = subscriptions.map(|params| ("resources/subscribe", params));
        let requests = requests
            .chain(level)
            .map(|(method, params)| self.ask(method, params));
        let _ = timeout(RENEWAL_TIMEOUT, join_all(requests)).await;
    }

    fn replay(&self) -> SessionSetup {
        let replay = locked(&self.replay);
        replay.clone()
    }

    async fn ask(&self, method: &str, params: Object) -> Result<Object, Failure> {
        let mut pending = self
            .connection
            .request(method, params, Vec::new(), Owner::Toolbox);
        pending.reply().await
    }

    /// Tells the server that it can forget the session.
    pub(super) async fn end_session(&self) {
        let session = self.session.borrow().clone();
        let was_lost = session.lost.is_cancelled();
        session.lost.cancel();
        if session.id.get().is_some() && !was_lost {
            let (url, headers) = (&self.endpoint.url, session.headers());
            let request = self
                .endpoint
                .send(Method::DELETE, url, headers, Bytes::new());
            let _ = request.await;
        }
    }
}
