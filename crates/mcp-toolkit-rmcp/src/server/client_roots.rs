//! Asks a client for its roots, in either protocol era.

#![expect(
    deprecated,
    reason = "roots are deprecated in the protocol, but clients still have them"
)]

use std::time::Duration;

use mcp_toolkit_pipeline::{Arguments, Outcome, Prepared};
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
    ProtocolVersion,
};
use serde_json::Value;

use super::Context;

/// Our key among the input requests, which a tool's own may stand beside.
pub(crate) const KEY: &str = "mcp-toolkit/roots";
pub(crate) const NOT_A_LIST: &str = "its answer is not a list of roots";

/// The URIs a client gave. As a request extension, it spares a nested wrapper from asking again.
#[derive(Clone)]
struct KnownRoots(Vec<String>);

/// What came of asking a client for its roots.
pub(crate) enum ClientRoots<Question> {
    /// The client has no such capability.
    Unsupported,
    /// Their URIs, or why they are unknown.
    Answered(Result<Vec<String>, String>),
    /// The client is to answer this, and call again.
    MustAsk(Question),
}

impl<Question> ClientRoots<Question> {
    /// The call as it goes on and whether it uses the roots, or the question that ends it.
    pub fn apply<A: Arguments>(
        self,
        mut call: Prepared<A>,
    ) -> Result<(Prepared<A>, bool), Question> {
        match self {
            Self::Unsupported => Ok((call, false)),
            Self::Answered(Ok(uris)) => {
                call.client_roots(uris);
                Ok((call, true))
            }
            Self::Answered(Err(cause)) => {
                let why = format!(
                    "Paths must lie inside the client's roots, which are unknown: {cause}."
                );
                Ok((call.refuse(why).into(), false))
            }
            Self::MustAsk(question) => {
                call.ended(Outcome::InputRequired);
                Err(question)
            }
        }
    }
}

pub(super) async fn obtain(
    request: &mut CallToolRequestParams,
    context: &mut Context,
    deadline: Duration,
) -> ClientRoots<InputRequiredResult> {
    if let Some(known) = context.extensions.get::<KnownRoots>() {
        return ClientRoots::Answered(Ok(known.0.clone()));
    }
    if context
        .client_capabilities()
        .is_none_or(|capabilities| capabilities.roots.is_none())
    {
        return ClientRoots::Unsupported;
    }
    let answer = if context
        .protocol_version()
        .is_some_and(|version| version >= ProtocolVersion::V_2026_07_28)
    {
        let Some(answer) = take_answer(request) else {
            let mut question = InputRequiredResult::new(None, request.request_state.take());
            add_question(&mut question);
            return ClientRoots::MustAsk(question);
        };
        serde_json::from_value(answer).map_err(|error| format!("{NOT_A_LIST} ({error})"))
    } else {
        ask(context, deadline).await
    };
    ClientRoots::Answered(answer.map(|ListRootsResult { roots, .. }| {
        mcp_roots::note_protocol_use(roots.len());
        let uris: Vec<_> = roots.into_iter().map(|root| root.uri).collect();
        context.extensions.insert(KnownRoots(uris.clone()));
        uris
    }))
}

/// Nothing is kept between rounds, so each round that the tool starts must ask for the roots again.
pub(super) fn add_question(result: &mut InputRequiredResult) {
    let question = InputRequest::ListRoots(ListRootsRequest::default());
    result
        .input_requests
        .get_or_insert_default()
        .insert(KEY.to_owned(), question);
}

fn take_answer(request: &mut CallToolRequestParams) -> Option<Value> {
    let answer = request.input_responses.as_mut()?.remove(KEY)?;
    request.input_responses.take_if(|others| others.is_empty());
    Some(answer)
}

async fn ask(context: &Context, deadline: Duration) -> Result<ListRootsResult, String> {
    let request = rmcp::model::ServerRequest::ListRootsRequest(ListRootsRequest::default());
    // With a time-out of its own, rmcp withdraws the request instead of waiting on for ever.
    let options = rmcp::service::PeerRequestOptions::with_timeout(deadline);
    let answer = async {
        context
            .peer
            .send_request_with_option(request, options)
            .await?
            .await_response()
            .await
    };
    match answer.await {
        Ok(rmcp::model::ClientResult::ListRootsResult(roots)) => Ok(roots),
        Ok(_) => Err(NOT_A_LIST.to_owned()),
        Err(rmcp::ServiceError::Timeout { .. }) => {
            Err(format!("it did not answer within {deadline:?}"))
        }
        Err(error) => Err(error.to_string()),
    }
}
