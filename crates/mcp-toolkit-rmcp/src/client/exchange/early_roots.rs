//! A legacy server asks for roots as it starts, when a modern client cannot be asked anything.
//! The client is asked with its first request instead.

use std::{
    pin::pin,
    sync::{PoisonError, atomic::Ordering},
    time::Duration,
};

use tokio::time::{sleep, timeout};

use super::{Route, parked};
use crate::client::{
    upstream::{Request, Session},
    wire::{Object, era::Era},
};

const STATE: &str = "mcp-toolkit/roots";
/// The wait for the server to ask for the roots again.
const REASKING: Duration = Duration::from_secs(1);
/// The protocol has no word for "applied", so the server gets a moment to do that.
const APPLYING: Duration = Duration::from_millis(100);

impl Route<'_> {
    /// The result to return in place of sending the request, if the roots are needed first.
    pub(super) async fn fetch_roots_first(
        &self,
        session: &Session,
        request: &mut Request,
    ) -> Option<Object> {
        let hub = self.hub;
        if request.params.has_text("requestState", STATE) {
            let answer = parked::answer_in(request);
            request
                .params
                .retain(|key| !matches!(key, "inputResponses" | "requestState"));
            *hub.remembered_roots
                .lock()
                .unwrap_or_else(PoisonError::into_inner) = answer;
            hub.roots_withheld.store(false, Ordering::SeqCst);
            let given = pin!(hub.roots_given.notified());
            session.notify("notifications/roots/list_changed", Object::default());
            if timeout(REASKING, given).await.is_ok() {
                sleep(APPLYING).await;
            }
            return None;
        }
        let can_ask = hub.roots_withheld.load(Ordering::SeqCst)
            && hub.is_gateway
            && self.era() == Some(Era::Modern)
            && matches!(
                request.method.as_str(),
                "tools/call" | "prompts/get" | "resources/read"
            )
            && request.params.get("requestState").is_none()
            && self.context?.client_capabilities()?.roots.is_some();
        can_ask.then(|| parked::input_required("roots/list", &Object::default(), STATE))
    }
}
