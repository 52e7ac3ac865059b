//! A legacy server asks for roots as it starts, when a modern client cannot be asked anything.
//! The client is asked with its first request instead.

use std::{pin::pin, sync::Mutex, time::Duration};

use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::{Caller, RootRules, Route, parked, questions};
use crate::client::{
    sync::locked,
    upstream::{Question, Request, Session},
    wire::{Json, Object, era::Era},
};

const STATE: &str = "mcp-toolkit/roots";
/// The wait for the server to ask for the roots again.
const REASK_TIMEOUT: Duration = Duration::from_secs(1);
/// The protocol has no word for "applied", so the server gets a moment to do that.
const APPLY_DELAY: Duration = Duration::from_millis(100);

#[derive(Default)]
enum RootsState {
    #[default]
    Nothing,
    /// The server was told that there are no roots only because no client could be asked.
    Withheld,
    /// The roots of a modern client, which can only be asked during one of its requests.
    Given(Object),
}

#[derive(Default)]
pub(crate) struct EarlyRoots {
    known: Mutex<RootsState>,
    answered: Notify,
    /// Whether every request comes from one client, so that its roots may be kept.
    has_one_client: bool,
}

impl super::Bridge {
    pub fn new(has_one_client: bool) -> Self {
        let early_roots = EarlyRoots {
            has_one_client,
            ..EarlyRoots::default()
        };
        Self {
            early_roots,
            ..Self::default()
        }
    }

    /// Answers a legacy server's request, by asking the caller if it can be asked.
    pub async fn answer(&self, question: Question, caller: &Caller, roots: &RootRules) {
        let is_roots = question.method == "roots/list";
        if is_roots && roots.sent.is_none() && caller.era() != Some(Era::Legacy) {
            question.answer(Ok(self.early_roots.without_client()));
        } else {
            let asking = questions::ask(caller, roots, &question.method, question.params.clone());
            if let Some(outcome) = question.withdrawn.run_until_cancelled(asking).await {
                question.answer(outcome);
            }
        }
        if is_roots {
            self.early_roots.answered.notify_waiters();
        }
    }
}

impl EarlyRoots {
    fn without_client(&self) -> Object {
        let mut known = locked(&self.known);
        if let RootsState::Given(roots) = &*known {
            return roots.clone();
        }
        *known = RootsState::Withheld;
        questions::no_roots()
    }

    pub fn are_withheld(&self) -> bool {
        matches!(*locked(&self.known), RootsState::Withheld)
    }

    /// Makes a legacy server ask for its roots again.
    pub fn renew(&self, session: Option<&Session>) {
        *locked(&self.known) = RootsState::Nothing;
        if let Some(session) = session.filter(|session| session.era == Era::Legacy) {
            session.notify("notifications/roots/list_changed", Object::default());
        }
    }
}

impl Route<'_> {
    /// The result to return in place of sending the request, if the roots are needed first.
    pub(super) async fn fetch_roots_first(
        &self,
        session: &Session,
        request: &mut Request,
    ) -> Option<Object> {
        let early = &self.bridge.early_roots;
        if !early.has_one_client {
            return None;
        }
        if request.params.has_text("requestState", STATE) {
            let answers = questions::take_answers(&mut request.params);
            let roots = answers.get(parked::KEY).and_then(Json::members);
            *locked(&early.known) = RootsState::Given(roots.unwrap_or_else(questions::no_roots));
            let answered = pin!(early.answered.notified());
            session.notify("notifications/roots/list_changed", Object::default());
            if timeout(REASK_TIMEOUT, answered).await.is_ok() {
                sleep(APPLY_DELAY).await;
            }
            return None;
        }
        let can_ask = early.are_withheld()
            && matches!(
                request.method.as_str(),
                "tools/call" | "prompts/get" | "resources/read"
            )
            && request.params.get("requestState").is_none()
            && self.caller.takes("roots/list") == Some(true);
        can_ask.then(|| parked::input_required("roots/list", &Object::default(), STATE))
    }
}
