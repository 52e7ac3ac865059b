//! The HTTP+SSE transport of protocol 2024-11-05.
//!
//! The client opens one event stream, whose first event names a URL to post messages to. All
//! replies come on that stream, and the session ends with it.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::timeout;
use url::Url;

use super::{
    Http,
    endpoint::without_credentials,
    events::{Bookmark, Event, Events},
    exchange::Unanswered,
    session::Session,
};
use crate::client::{
    sync::locked,
    upstream::{Failure, connection::Connection},
};

/// A Streamable HTTP server may open a stream too, and then say nothing on it.
const ENDPOINT_TIMEOUT: Duration = Duration::from_secs(10);

/// The requests whose replies are due on the stream or, once that has ended, why it has.
type AwaitedReplies = Mutex<Result<Vec<u64>, Failure>>;

pub(super) struct LegacySse {
    /// Where messages are posted.
    pub url: Url,
    due: Arc<AwaitedReplies>,
}

impl LegacySse {
    /// Makes the request fail if the stream ends before its reply.
    pub fn expect_reply(&self, id: u64, connection: &Connection) -> Result<(), Failure> {
        let mut due = locked(&self.due);
        let ids = due.as_mut().map_err(|failure| failure.clone())?;
        if ids.len() == ids.capacity() {
            ids.retain(|&id| connection.is_pending(id));
            ids.reserve(ids.len());
        }
        ids.push(id);
        Ok(())
    }
}

impl Http {
    pub(super) async fn open_legacy_sse(&self, session: &Session) -> Result<(), Unanswered> {
        let opening = timeout(ENDPOINT_TIMEOUT, self.read_endpoint(session)).await;
        let no_endpoint = "opened an event stream, but named no URL for messages";
        let (url, mut events) = opening
            .unwrap_or(Ok(None))?
            .ok_or_else(|| self.endpoint.failure(None, no_endpoint))?;
        let due = Arc::new(Mutex::new(Ok(Vec::new())));
        let (connection, lost, shared) =
            (self.connection.clone(), session.lost.clone(), due.clone());
        let closed = self
            .endpoint
            .failure(None, "closed the stream without a reply");
        let endpoint = self.endpoint.clone();
        tokio::spawn(async move {
            let reading = async {
                while let Some(event) = events.next(&mut Bookmark::default()).await? {
                    if let Event::Message(text) = event {
                        connection
                            .receive(endpoint.hide_tokens_in_error(text), None)
                            .await;
                    }
                }
                Ok(())
            };
            let failure = tokio::select! {
                outcome = reading => outcome.err().unwrap_or(closed),
                () = lost.cancelled() => closed,
                failure = connection.closed() => failure,
            };
            lost.cancel();
            let mut due = locked(&shared);
            for id in std::mem::replace(&mut *due, Err(failure.clone())).unwrap_or_default() {
                connection.finish(id, Err(failure.clone()));
            }
        });
        let _ = session.legacy_sse.set(LegacySse { url, due });
        Ok(())
    }

    async fn read_endpoint(&self, session: &Session) -> Result<Option<(Url, Events)>, Unanswered> {
        let mut bookmark = Bookmark::default();
        let mut events = self.get(session, &bookmark).await?;
        while let Some(event) = events.next(&mut bookmark).await? {
            let Event::Endpoint(target) = event else {
                continue;
            };
            let base = &self.endpoint.url;
            // The entry's headers and the user's token must reach nobody else.
            return match base.join(&target) {
                Ok(url) if url.origin() == base.origin() => {
                    Ok(Some((without_credentials(url), events)))
                }
                _ => {
                    let reason = "asks for messages to be sent to another origin, which is refused";
                    Err(self.endpoint.failure(None, reason).into())
                }
            };
        }
        Ok(None)
    }
}
