//! Requests that a legacy server is holding open while a modern caller fetches input.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use rmcp::ErrorData;
use tokio_util::task::AbortOnDropHandle;

use super::{exchange::Exchange, questions};
use crate::client::{
    sync::locked,
    upstream::{Failure, Question, Request},
    wire::Object,
};

/// The name of the one input that is asked for at a time.
pub(super) const KEY: &str = "input";

struct Waiting {
    subject: Subject,
    exchange: Exchange,
    question: Question,
    _expiry: AbortOnDropHandle<()>,
}

/// The method and what it is applied to, which a retry must repeat.
type Subject = (String, Option<String>);

fn subject(request: &Request) -> Subject {
    (
        request.method.clone(),
        request
            .params
            .read("name")
            .or_else(|| request.params.read("uri")),
    )
}

#[derive(Default)]
pub(super) struct Parked(Arc<Mutex<HashMap<String, Waiting>>>);

pub(super) fn input_required(method: &str, params: &Object, state: &str) -> Object {
    let mut result = Object::default().with("requestState", state);
    questions::add_question(&mut result, KEY, method, params);
    result
}

impl Parked {
    /// Returns the result that asks the caller the question.
    pub(super) fn park(
        &self,
        request: &Request,
        mut exchange: Exchange,
        question: Question,
    ) -> Object {
        exchange.pending.park();
        let state = uuid::Uuid::new_v4().to_string();
        let result = input_required(&question.method, &question.params, &state);
        let mut all = locked(&self.0);
        let (parked, key, deadline) = (Arc::downgrade(&self.0), state.clone(), exchange.deadline);
        let expiry = tokio::spawn(async move {
            tokio::time::sleep_until(deadline).await;
            if let Some(parked) = parked.upgrade() {
                locked(&parked).remove(&key);
            }
        });
        all.insert(
            state,
            Waiting {
                subject: subject(request),
                exchange,
                question,
                _expiry: AbortOnDropHandle::new(expiry),
            },
        );
        result
    }

    /// The exchange that a retry continues. A retry is never sent as a new request.
    pub(super) fn resume(
        &self,
        request: &Request,
    ) -> Result<Option<(Exchange, Question)>, Failure> {
        let Some(state) = request.params.read::<String>("requestState") else {
            return Ok(None);
        };
        let waiting = locked(&self.0).remove(&state);
        match waiting.filter(|waiting| waiting.subject == subject(request)) {
            Some(waiting) => {
                waiting.exchange.pending.note_answered();
                Ok(Some((waiting.exchange, waiting.question)))
            }
            None => Err(Failure::Refused(
                ErrorData::invalid_params("this requestState is unknown, used or expired", None)
                    .into(),
            )),
        }
    }
}
