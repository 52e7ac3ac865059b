//! Starts a server, follows its tools, and starts it again when it is wanted after a failure.

use std::{
    convert::Infallible,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use mcp_registry::{Environment, Transport};
use rmcp::model::{ErrorCode, InitializeRequestParams};
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Event, Events, Failure, Question, Server, Session, Status,
    backoff::{LONGEST_PAUSE, pause},
    connection::Connection,
    handshake::Handshake,
    http, process,
    relisting::follow_tools,
    server::Phase,
};
use crate::client::wire::{Json, Object, era::Era};

/// The wait for a server to confirm a subscription.
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(1);

/// How a server is started, and when it is stopped for good.
pub(crate) struct Launch {
    /// How the toolbox introduces itself.
    pub client: InitializeRequestParams,
    /// A variable to add to a child's environment.
    pub variable: (&'static str, String),
    /// While this is true, the server's output is not read.
    pub paused: watch::Receiver<bool>,
    pub stop: CancellationToken,
    pub authorizer: Option<Arc<dyn http::Authorizer>>,
}

/// Hears what one server does outside any request.
pub(crate) trait Listener: Send + Sync {
    fn status_changed(&self);

    /// [`Server::tools`] has changed.
    fn tools_changed(&self);

    /// The next notification waits until this one has been taken.
    fn notified(&self, method: String, params: Object) -> BoxFuture<'_, ()>;

    fn asked(&self, question: Question);
}

pub(crate) async fn supervise(server: Arc<Server>, launch: Launch, listener: Arc<dyn Listener>) {
    let mut supervisor = Supervisor {
        server: &server,
        launch: &launch,
        listener: &listener,
        link: None,
    };
    tokio::select! {
        biased;
        () = launch.stop.cancelled() => {}
        never = supervisor.keep_running() => match never {},
    }
    supervisor.enter(Phase::Off(Status::Stopped));
    supervisor.disconnect().await;
}

struct Link {
    connection: Arc<Connection>,
    transport: AbortOnDropHandle<()>,
    _unrouted: AbortOnDropHandle<()>,
}

struct Supervisor<'a> {
    server: &'a Arc<Server>,
    launch: &'a Launch,
    listener: &'a Arc<dyn Listener>,
    link: Option<Link>,
}

impl Supervisor<'_> {
    async fn keep_running(&mut self) -> Infallible {
        let server = self.server;
        let mut failures = 0;
        loop {
            server.state.send_modify(|state| {
                state.starts += 1;
                state.phase = Phase::Starting;
                state.listing_since = None;
            });
            self.listener.status_changed();
            let began = Instant::now();
            let after = server.timeouts.startup;
            let failure = match timeout(after, self.start()).await {
                Ok(Ok(session)) => {
                    let failure = tokio::select! {
                        failure = session.connection.closed() => failure,
                        never = follow_tools(server, &session, || self.listener.tools_changed()) => match never {},
                    };
                    if server.has_served.swap(false, Ordering::Relaxed)
                        || began.elapsed() > LONGEST_PAUSE
                    {
                        failures = 0;
                    }
                    failure
                }
                Ok(Err(Failure::Refused(mut error))) => {
                    // The toolbox asked, so this is no answer to pass on to a caller.
                    error.message = server.redactor.redact(&error.message).into();
                    Failure::launch(format!("it {}", Failure::Refused(error)))
                }
                Ok(Err(failure)) => failure,
                Err(_) => Failure::StartTimeout { after },
            };
            failures += 1;
            tracing::warn!("server {:?} {}", server.id(), failure.with_stderr());
            // Restart requests queued before this failure get the same error.
            server.wanted.notified().now_or_never();
            self.enter(Phase::Failed {
                failure,
                retry_at: Instant::now() + pause(failures),
            });
            self.disconnect().await;
            match &self.launch.authorizer {
                Some(authorizer) if server.missing_sign_in().is_some() => tokio::select! {
                    () = server.wanted.notified() => {}
                    () = authorizer.signed_in() => {}
                },
                _ => server.wanted.notified().await,
            }
        }
    }

    fn enter(&self, phase: Phase) {
        self.server.state.send_modify(|state| state.phase = phase);
        self.listener.status_changed();
    }

    async fn start(&mut self) -> Result<Arc<Session>, Failure> {
        let first = Era::of(&self.launch.client.protocol_version);
        let session = match self.connect(first).await {
            // Some legacy servers exit on a request that they do not know.
            Err(Failure::Exited { .. }) if first == Era::Modern => {
                self.disconnect().await;
                self.connect(Era::Legacy).await
            }
            // rmcp's servers exit after refusing the version, so the probe needs a new process.
            Err(Failure::Refused(error))
                if first == Era::Legacy
                    && error.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION =>
            {
                self.disconnect().await;
                self.connect(Era::Modern).await
            }
            outcome => outcome,
        };
        let session = Arc::new(session?);
        self.subscribe(&session).await;
        let changes = *session.connection.tool_changes.borrow();
        let tools = session.list_tools().await?;
        let differs = self.server.publish(tools, |state| {
            state.changes_seen = changes;
            state.info = Some(Arc::new(session.info.clone()));
            state.phase = Phase::Ready(session.clone());
        });
        if differs {
            self.listener.tools_changed();
        }
        self.listener.status_changed();
        Ok(session)
    }

    async fn connect(&mut self, first: Era) -> Result<Session, Failure> {
        let (connection, outgoing, unrouted) = Connection::new(self.launch.paused.clone());
        let entry = &self.server.entry;
        let transport = match entry.transport() {
            Transport::Stdio(stdio) => {
                let mut command = entry
                    .command_with_secrets(&Environment::current())
                    .map_err(Failure::launch)?;
                let (name, value) = &self.launch.variable;
                command.env(name, value);
                let running = process::spawn(
                    command,
                    entry.id(),
                    &self.server.redactor,
                    connection.clone(),
                    outgoing,
                );
                tokio::spawn(running.map_err(|error| match stdio.cwd() {
                    Some(folder) if !folder.is_dir() => {
                        Failure::launch("its working directory does not exist")
                    }
                    _ => Failure::launch(format!("{:?}: {error}", stdio.program())),
                })?)
            }
            Transport::Http(remote) | Transport::Sse(remote) => {
                let (redactor, authorizer) = (&self.server.redactor, &self.launch.authorizer);
                let endpoint = http::Endpoint::new(remote, redactor.clone(), authorizer.clone())?;
                let is_sse = matches!(entry.transport(), Transport::Sse(_));
                tokio::spawn(http::run(endpoint, is_sse, connection.clone(), outgoing))
            }
            other => {
                return Err(Failure::launch(format!(
                    "its transport, {}, is not supported",
                    other.kind()
                )));
            }
        };
        self.link = Some(Link {
            connection: connection.clone(),
            transport: AbortOnDropHandle::new(transport),
            _unrouted: AbortOnDropHandle::new(tokio::spawn(pass_on(
                unrouted,
                self.listener.clone(),
            ))),
        });
        let may_be_ignored = matches!(entry.transport(), Transport::Stdio(_));
        Handshake {
            connection: &connection,
            client: &self.launch.client,
            may_be_ignored,
        }
        .run(first)
        .await
    }

    async fn disconnect(&mut self) {
        if let Some(link) = &mut self.link {
            link.connection.close(Failure::Stopped);
            let _ = (&mut link.transport).await;
        }
        self.link = None;
    }

    /// Asks for what a legacy server sends unasked, and for what clients asked of an earlier session.
    async fn subscribe(&self, session: &Arc<Session>) {
        let settings = self.server.client_settings().clone();
        let deadline = Instant::now() + SUBSCRIBE_TIMEOUT;
        if session.era == Era::Modern {
            let (confirm, confirmed) = tokio::sync::oneshot::channel();
            tokio::spawn(listen_for_list_changes(session.clone(), confirm));
            let _ = timeout_at(deadline, confirmed).await;
        } else if let Some(level) = &settings.log_level {
            let _ = timeout_at(
                deadline,
                session.request("logging/setLevel", Object::default().with("level", level)),
            )
            .await;
        }
        let uris = settings.watched;
        let watches = futures_util::future::join_all(uris.iter().map(|uri| session.watch(uri)));
        let _ = timeout(SUBSCRIBE_TIMEOUT, watches).await;
    }
}

async fn pass_on(mut unrouted: Events, listener: Arc<dyn Listener>) {
    while let Some(event) = unrouted.recv().await {
        match event {
            Event::Notification { method, params } => listener.notified(method, params).await,
            Event::Question(question) => listener.asked(question),
            Event::Reply(_) => {}
        }
    }
}

/// Keeps a modern server's stream of list changes open for as long as the session lasts.
async fn listen_for_list_changes(session: Arc<Session>, confirm: tokio::sync::oneshot::Sender<()>) {
    let offers = &session.info.capabilities;
    let [tools, prompts, resources] = [
        offers.tools.as_ref().and_then(|tools| tools.list_changed),
        offers
            .prompts
            .as_ref()
            .and_then(|prompts| prompts.list_changed),
        offers
            .resources
            .as_ref()
            .and_then(|resources| resources.list_changed),
    ]
    .map(Option::unwrap_or_default);
    let filter = json!({ "toolsListChanged": tools, "promptsListChanged": prompts, "resourcesListChanged": resources });
    let mut confirm = Some(confirm);
    let mut attempts = 2;
    while (tools || prompts || resources) && !session.connection.is_closed() {
        let stream = session.listen(Json::of(&filter)).await;
        let is_first = confirm.take().is_some();
        match stream {
            Ok(mut stream) => {
                if !is_first {
                    // Whatever was announced during the gap is lost.
                    session
                        .connection
                        .tool_changes
                        .send_modify(|count| *count += 1);
                }
                let _ = stream.reply().await;
            }
            Err(Failure::Refused(_)) => return,
            Err(_) => {}
        }
        attempts += 1;
        let _ = timeout(pause(attempts), session.connection.closed()).await;
    }
}
