//! Answers the requests of a gateway's client, by its era and their method.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer,
    model::{ErrorCode, ProtocolVersion, SubscriptionFilter},
    service::RequestContext,
};

use super::{output::Outbox, rmcp_request::RmcpRequests};
use crate::client::{
    bridge::Caller,
    session::{self, Listening, Session},
    toolbox::{Toolbox, method_not_found},
    upstream::Owner,
    wire::{
        Json, Object,
        era::{self, Era},
    },
};

const OWNER: Owner = Owner::Caller(1);

type Reply = Result<Object, ErrorData>;

pub(super) struct Dispatcher {
    toolbox: Toolbox,
    outbox: Arc<Outbox>,
    /// What a legacy client has settled in `initialize`.
    initialized: Option<(Arc<Session>, ProtocolVersion)>,
    /// Whether the client has made a request that follows the opening of a conversation.
    has_begun: bool,
    rmcp_requests: RmcpRequests,
}

impl Dispatcher {
    pub fn new(toolbox: Toolbox, outbox: Arc<Outbox>) -> Self {
        Self {
            toolbox,
            outbox,
            initialized: None,
            has_begun: false,
            rmcp_requests: RmcpRequests::default(),
        }
    }

    pub fn takes_batches(&self) -> bool {
        self.initialized
            .as_ref()
            .is_some_and(|(_, version)| *version <= ProtocolVersion::V_2025_03_26)
    }

    pub async fn initialize(&mut self, params: Object) -> Reply {
        let info = session::initialize(&self.toolbox, &params).await?;
        let caller = self.caller(Era::Legacy, params.get("capabilities").map(Json::detached));
        let session = Arc::new(Session::new(&self.toolbox, caller));
        if let Some((earlier, _)) = self
            .initialized
            .replace((session.clone(), info.protocol_version.clone()))
        {
            self.toolbox.subscribers().remove(&*earlier);
        }
        session.join(&self.toolbox);
        self.rmcp_requests = RmcpRequests::initialized(&params);
        Ok(Object::of(&info))
    }

    pub fn notified(&self, method: &str, params: Object) {
        match &self.initialized {
            Some((session, _)) => session.notified(&self.toolbox, method, params),
            None if method == "notifications/roots/list_changed" => self.toolbox.renew_roots(false),
            None => {}
        }
    }

    /// Settles who is asking at once, and leaves the rest to the future.
    pub fn answer(
        &mut self,
        id: Json,
        method: String,
        params: Object,
    ) -> Result<impl Future<Output = Reply> + use<>, ErrorData> {
        let session = self
            .initialized
            .as_ref()
            .map(|(session, _)| session.clone());
        let is_early_ping = method == "ping" && session.is_none() && !self.has_begun;
        let may_rely_on_initialize = session.is_some() && method != "server/discover";
        let caller = match &session {
            _ if is_early_ping => self.caller(Era::Legacy, None),
            session => match session::request_era(&params, may_rely_on_initialize)? {
                Some((era, capabilities)) => self.caller(era, Some(capabilities)),
                None => session
                    .as_ref()
                    .expect("it relies on `initialize`")
                    .caller(),
            },
        };
        if !self.has_begun && !matches!(&*method, "ping" | "server/discover") {
            // Some legacy clients never send `notifications/initialized`.
            self.toolbox.subscribers().stop_expecting_handshake();
            self.has_begun = true;
        }
        let (toolbox, outbox) = (self.toolbox.clone(), self.outbox.clone());
        let context = toolbox
            .depends_on_caller()
            .then(|| Box::new(self.rmcp_requests.context(&id, &params)));
        // Boxed, since spawning it moves it several times.
        Ok(Box::pin(async move {
            let reply = if method == "tools/call" {
                toolbox
                    .run_call(params, &caller, context.as_deref())
                    .await
                    .map(|called| called.result)
                    .map_err(Into::into)
            } else {
                let request = Request {
                    toolbox: &toolbox,
                    caller: &caller,
                    session: session.as_deref(),
                    context: context.as_deref(),
                };
                Box::pin(request.answer(id, &method, params, &outbox)).await
            };
            if caller.is_modern() {
                in_modern_form(&method, reply)
            } else {
                reply
            }
        }))
    }

    fn caller(&self, era: Era, capabilities: Option<Json>) -> Caller {
        Caller {
            owner: OWNER,
            client: Some((era, self.outbox.clone())),
            capabilities,
            log_level: None,
        }
    }
}

fn in_modern_form(method: &str, mut reply: Reply) -> Reply {
    match &mut reply {
        Ok(result) => Era::Modern.adopt(method, result),
        Err(error) if error.code == ErrorCode::RESOURCE_NOT_FOUND => {
            error.code = ErrorCode::INVALID_PARAMS
        }
        Err(_) => {}
    }
    reply
}

struct Request<'a> {
    toolbox: &'a Toolbox,
    caller: &'a Caller,
    session: Option<&'a Session>,
    context: Option<&'a RequestContext<RoleServer>>,
}

impl Request<'_> {
    async fn answer(&self, id: Json, method: &str, params: Object, outbox: &Outbox) -> Reply {
        let Self {
            toolbox, caller, ..
        } = *self;
        let is_modern = caller.is_modern();
        let session = || {
            self.session
                .filter(|_| !is_modern)
                .ok_or_else(|| method_not_found(method))
        };
        let uri = || {
            params
                .read::<String>("uri")
                .ok_or_else(|| ErrorData::invalid_params("`uri` must be a string", None))
        };
        match method {
            "ping" if !is_modern => {}
            "logging/setLevel" => session()?.set_log_level(toolbox, &params).await?,
            "resources/subscribe" => session()?.subscribe(toolbox, &uri()?).await?,
            "resources/unsubscribe" => session()?.unsubscribe(&uri()?),
            "ping" => return Err(method_not_found(method)),
            "server/discover" => return Ok(Object::of(&session::discover(toolbox).await)),
            "subscriptions/listen" if is_modern => return self.listen(id, &params, outbox).await,
            "tools/list" => {
                let (tools, meta) =
                    session::list_tools(toolbox, &params, caller, self.context).await?;
                return Ok(session::tools_result(&tools, &meta, caller));
            }
            _ => return toolbox.request(method, params, caller).await,
        }
        Ok(Object::default())
    }

    /// Lasts until the client cancels it, or the input ends.
    async fn listen(&self, id: Json, params: &Object, outbox: &Outbox) -> Reply {
        let wanted = params.read::<SubscriptionFilter>("notifications");
        let wanted = wanted.ok_or_else(|| {
            ErrorData::invalid_params("`notifications` must say what to listen for", None)
        })?;
        self.toolbox.wait_for_info().await;
        let info = self.toolbox.info();
        let mut accepted = wanted.supported_by(&info.capabilities);
        let listening = Listening::new(self.toolbox, self.caller.clone(), id.clone(), &accepted);
        listening.subscribe(&mut accepted).await;

        let meta = Object::from_iter([(era::SUBSCRIPTION_ID.to_owned(), id)]);
        let mut acknowledgement = Object::default().with("notifications", &accepted);
        acknowledgement.set_meta(&meta);
        self.caller
            .notify("notifications/subscriptions/acknowledged", acknowledgement)
            .await;
        listening.start();
        outbox.input_ended.cancelled().await;
        let mut result = Object::default();
        result.set_meta(&meta.with(era::SERVER_INFO, &info.server_info));
        Ok(result)
    }
}
