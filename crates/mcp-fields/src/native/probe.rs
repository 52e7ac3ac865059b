//! Any `Serialize` value as a document that the rules can ask about.

use std::ops::ControlFlow;

use serde::Serialize;

use super::{
    look::{Ask, Look, Stop},
    raw::Raw,
};
use crate::rules::{KeyFilter, Kind, Node, Visit};

/// Answers each question by serializing no more of the value than that question takes.
pub(super) struct Probe<'a, T: ?Sized> {
    pub(super) value: &'a T,
    /// Stand for the fields of a tuple or struct variant, which serde gives no value of their own.
    pub(super) is_payload: bool,
}

impl<'a, T: Serialize + ?Sized> Probe<'a, T> {
    #[inline]
    pub(super) fn new(value: &'a T) -> Self {
        Self {
            value,
            is_payload: false,
        }
    }

    pub(super) fn payload(&self) -> Self {
        Self {
            value: self.value,
            is_payload: true,
        }
    }

    /// The text of a `RawValue`.
    pub(super) fn raw_json(&self) -> Option<String> {
        match self.look(Ask::Kind) {
            Stop::Raw(json) => Some(json),
            _ => None,
        }
    }

    /// Replaces `text` with the value as the key of a JSON object.
    #[inline]
    pub(super) fn write_key(&self, text: &mut String) {
        text.clear();
        if !matches!(self.look(Ask::Text(text)), Stop::Text) {
            // A number or a boolean. The real serializer refuses anything else.
            *text = serde_json::to_string(self.value).unwrap_or_default();
        }
    }

    #[inline]
    fn look(&self, ask: Ask<'_>) -> Stop {
        let look = Look {
            ask,
            is_payload: self.is_payload,
        };
        self.value.serialize(look).unwrap_or_else(|stop| stop)
    }
}

impl<T: Serialize + ?Sized> Node for Probe<'_, T> {
    fn kind(&self) -> Kind {
        match self.look(Ask::Kind) {
            Stop::Kind(kind) => kind,
            Stop::Variant(_) => Kind::Object,
            Stop::Raw(json) => Raw::new(&json).kind(),
            // A value that fails is not looked into. If it is kept, writing it fails too.
            _ => Kind::Scalar,
        }
    }

    fn children(&self, visit: Visit<'_>) -> ControlFlow<()> {
        self.likely_children(&KeyFilter::ANY, visit)
    }

    fn likely_children(&self, filter: &KeyFilter, visit: Visit<'_>) -> ControlFlow<()> {
        match self.look(Ask::Children(filter, visit)) {
            Stop::Break => ControlFlow::Break(()),
            Stop::Variant(name) => visit(name, &self.payload()),
            Stop::Raw(json) => Raw::new(&json).children(visit),
            _ => ControlFlow::Continue(()),
        }
    }
}
