//! The client on the near side of a toolbox.

use std::sync::Arc;

use rmcp::{
    ErrorData, Peer, RoleServer, ServiceError,
    model::{
        ClientCapabilities, CustomNotification, CustomRequest, ServerNotification, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};

use super::{
    upstream::Owner,
    wire::{Object, era::Era},
};
use crate::server::relay::Relay;

pub(crate) type Context = RequestContext<RoleServer>;

/// The host itself, calling through [`Toolbox::call`](super::Toolbox::call).
const HOST: Owner = Owner::Caller(0);
/// The one client of a gateway.
const GATEWAY_CLIENT: Owner = Owner::Caller(1);

pub(crate) fn era_of(context: &Context) -> Era {
    context
        .protocol_version()
        .as_ref()
        .map_or(Era::Legacy, Era::of)
}

pub(crate) fn owner_of(context: Option<&Context>) -> Owner {
    match context {
        None => HOST,
        Some(context) if context.extensions.get::<Relay>().is_some() => GATEWAY_CLIENT,
        Some(context) => identity(&context.peer)
            .filter(|_| era_of(context) == Era::Legacy)
            .map_or(Owner::Anonymous, Owner::Caller),
    }
}

/// Tells legacy clients apart. rmcp gives them no id, but each has its own copy of what it said in `initialize`.
pub(crate) fn identity(peer: &Peer<RoleServer>) -> Option<usize> {
    peer.peer_info().map(|info| Arc::as_ptr(&info).addr())
}

/// Whether a client with these capabilities takes this request; `None` for a method with no capability.
pub(crate) fn takes(capabilities: &ClientCapabilities, method: &str) -> Option<bool> {
    match method {
        "elicitation/create" => Some(capabilities.elicitation.is_some()),
        "sampling/createMessage" => Some(capabilities.sampling.is_some()),
        "roots/list" => Some(capabilities.roots.is_some()),
        _ => None,
    }
}

fn value_of(params: &Object) -> Option<serde_json::Value> {
    params.decode().ok().filter(|_| !params.is_empty())
}

/// Returns once the notification is written, so that the next one cannot overtake it.
pub(crate) async fn notify(peer: &Peer<RoleServer>, method: &str, params: &Object) {
    let notification = CustomNotification::new(method, value_of(params));
    let _ = peer
        .send_notification(ServerNotification::CustomNotification(notification))
        .await;
}

/// Puts a request to a legacy client. Dropping the future withdraws it.
pub(crate) async fn ask(
    peer: &Peer<RoleServer>,
    method: &str,
    params: &Object,
) -> Result<Object, ErrorData> {
    let unreachable = |error| match error {
        ServiceError::McpError(error) => error,
        error => ErrorData::internal_error(format!("the client gave no answer: {error}"), None),
    };
    let request = ServerRequest::CustomRequest(CustomRequest::new(method, value_of(params)));
    let handle = peer
        .send_cancellable_request(request, PeerRequestOptions::no_options())
        .await
        .map_err(unreachable)?;
    let mut asked = Asked(Some(handle));
    let answer = (&mut asked.0.as_mut().expect("it was just set").rx).await;
    asked.0 = None;
    answer
        .unwrap_or(Err(ServiceError::TransportClosed))
        .map(|result| Object::of(&result))
        .map_err(unreachable)
}

struct Asked(Option<rmcp::service::RequestHandle<RoleServer>>);

impl Drop for Asked {
    fn drop(&mut self) {
        if let Some(handle) = self.0.take() {
            in_background(handle.cancel(None));
        }
    }
}

/// Spawns work from a destructor, which may run after the runtime has gone.
pub(crate) fn in_background(work: impl Future<Output: Send> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(work);
    }
}
