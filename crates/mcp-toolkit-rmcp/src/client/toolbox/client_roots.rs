//! Asks a caller for its roots, for a path guard that they narrow.

use std::time::Duration;

use tokio::time::timeout;

use crate::{
    client::{
        bridge::{self, Caller},
        wire::{Json, Object},
    },
    server::client_roots::{ClientRoots, KEY, NOT_A_LIST},
};

pub(super) async fn obtain(
    params: &mut Object,
    caller: &Caller,
    deadline: Duration,
) -> ClientRoots<Object> {
    if caller.takes("roots/list") != Some(true) {
        return ClientRoots::Unsupported;
    }
    let answer = if caller.is_modern() {
        match take_answer(params) {
            Some(answer) => Ok(answer),
            None => return ClientRoots::MustAsk(question(params)),
        }
    } else {
        match timeout(deadline, caller.ask("roots/list", Object::default())).await {
            Ok(answer) => answer.map_err(|error| error.message.into_owned()),
            Err(_) => Err(format!("it did not answer within {deadline:?}")),
        }
    };
    let uris = answer.and_then(|answer| uris_in(&answer).ok_or_else(|| NOT_A_LIST.to_owned()));
    ClientRoots::Answered(uris.inspect(|uris| mcp_roots::note_protocol_use(uris.len())))
}

/// Nothing is kept between rounds, so each round that the server starts must ask for the roots again.
pub(super) fn add_question(result: &mut Object) {
    bridge::add_question(result, KEY, "roots/list", &Object::default());
}

fn question(params: &Object) -> Object {
    let mut question = params.clone();
    question.retain(|key| key == "requestState");
    add_question(&mut question);
    question
}

fn take_answer(params: &mut Object) -> Option<Object> {
    let mut answers = params.object("inputResponses");
    let answer = answers.get(KEY)?.members().unwrap_or_default();
    answers.remove(KEY);
    if answers.is_empty() {
        params.remove("inputResponses");
    } else {
        params.set("inputResponses", answers.to_json());
    }
    Some(answer)
}

fn uris_in(answer: &Object) -> Option<Vec<String>> {
    let uri = |root: Json| root.member("uri")?.to_text();
    answer.get("roots")?.elements()?.map(uri).collect()
}
