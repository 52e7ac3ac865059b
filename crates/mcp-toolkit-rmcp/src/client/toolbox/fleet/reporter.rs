//! Passes on what one server does outside any request.

use std::{
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::time::{Instant, sleep_until, timeout};

use super::Fleet;
use crate::client::{
    bridge::Caller,
    sync::locked,
    toolbox::{Kind, Member, ServerReport, catalog::Catalog},
    upstream::{Listener, Question, Status},
    wire::Object,
};

/// How long a server that speaks while it starts is held up for the client's handshake. The
/// handshake may itself be waiting for that server.
const HANDSHAKE_WAIT_WHILE_STARTING: Duration = Duration::from_secs(2);
const HANDSHAKE_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Reporter {
    fleet: Arc<Fleet>,
    member: Arc<Member>,
    announced: Arc<Mutex<Arc<Catalog>>>,
    starting_deadline: OnceLock<Instant>,
}

impl Reporter {
    pub fn new(fleet: Arc<Fleet>, member: Arc<Member>) -> Self {
        Self {
            fleet,
            member,
            announced: Arc::default(),
            starting_deadline: OnceLock::new(),
        }
    }

    async fn wait_for_client(&self) {
        let subscribers = &self.fleet.subscribers;
        let gives_up = async {
            if self.member.status() == Status::Starting {
                sleep_until(
                    *self
                        .starting_deadline
                        .get_or_init(|| Instant::now() + HANDSHAKE_WAIT_WHILE_STARTING),
                )
                .await;
            }
            if self.member.status() != Status::Starting {
                let _ = timeout(HANDSHAKE_WAIT, subscribers.handshake_done()).await;
                subscribers.stop_expecting_handshake();
            }
        };
        tokio::select! {
            biased;
            () = subscribers.handshake_done() => {}
            () = gives_up => {}
        }
    }

    /// Whether the rules in force let anything of this server through.
    fn is_served(&self) -> bool {
        let snapshot = self.fleet.snapshot();
        let policies = snapshot.rules.toolkit.pipeline().policies();
        !self.member.requests.is_closed() && self.member.is_allowed_by(policies)
    }

    async fn pass_on(&self, method: String, params: Object) {
        self.member.listings.note_notification(&method);
        if !self.is_served() || self.member.roots().check(&params).await.is_err() {
            return;
        }
        self.wait_for_client().await;
        self.fleet
            .subscribers
            .pass_on(&self.member, &method, &params)
            .await;
    }

    async fn answer(self, question: Question) {
        let roots = self.member.roots();
        if question.method != "roots/list" || roots.sent.is_none() {
            self.wait_for_client().await;
        }
        let client = self.fleet.subscribers.sole_client(&self.member);
        let caller = client.map_or(Caller::HOST, |client| client.caller());
        self.member.bridge.answer(question, &caller, &roots).await;
    }
}

impl Listener for Reporter {
    fn status_changed(&self) {
        let (member, report) = (&self.member, ServerReport::new(&self.member));
        if let (Status::Ready, Some(info)) = (&report.status, member.info()) {
            if report.withheld_instructions.is_some() {
                tracing::warn!(
                    "the instructions of server {:?} are withheld: they are not those in the lock",
                    report.id
                );
            }
            for kind in [Kind::Prompts, Kind::Resources] {
                member.listings.note_notification(kind.notification());
                if kind.is_in(&info.capabilities) {
                    self.fleet.announce_if_listed(kind.notification());
                }
            }
        }
        if let Some(callback) = &self.fleet.on_status {
            callback(&report);
        }
    }

    fn tools_changed(&self) {
        let new = self.member.catalog();
        let old = std::mem::replace(&mut *locked(&self.announced), new.clone());
        if !old.shown().eq(new.shown()) {
            self.fleet.announce_tools(old.tools.is_empty());
        }
    }

    fn notified(&self, method: String, params: Object) -> BoxFuture<'_, ()> {
        self.pass_on(method, params).boxed()
    }

    fn asked(&self, question: Question) {
        tokio::spawn(self.clone().answer(question));
    }
}
