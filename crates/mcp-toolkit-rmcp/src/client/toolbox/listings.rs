//! A server's prompts, resources and templates, as it last listed them.

use std::sync::{Arc, Mutex};

use rmcp::model::ServerCapabilities;

use crate::client::{sync::locked, wire::Json};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Prompts,
    Resources,
    Templates,
}

impl Kind {
    const ALL: [Self; 3] = [Self::Prompts, Self::Resources, Self::Templates];

    pub(super) fn listed_by(method: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.method() == method)
    }

    pub(super) fn method(self) -> &'static str {
        ["prompts/list", "resources/list", "resources/templates/list"][self as usize]
    }

    /// The member of the result that has the items.
    pub(super) fn key(self) -> &'static str {
        ["prompts", "resources", "resourceTemplates"][self as usize]
    }

    /// The member of an item that requests name it by.
    pub(super) fn id_key(self) -> &'static str {
        ["name", "uri", "uriTemplate"][self as usize]
    }

    pub fn notification(self) -> &'static str {
        match self {
            Self::Prompts => "notifications/prompts/list_changed",
            Self::Resources | Self::Templates => "notifications/resources/list_changed",
        }
    }

    pub(super) fn is_in(self, capabilities: &ServerCapabilities) -> bool {
        match self {
            Self::Prompts => capabilities.prompts.is_some(),
            Self::Resources | Self::Templates => capabilities.resources.is_some(),
        }
    }
}

/// Items, each with its exposed name if it is a prompt, and else with its URI or template.
pub(super) type Items = Arc<[(String, Json)]>;

#[derive(Default)]
pub(super) struct Listing {
    pub items: Items,
    pub is_current: bool,
}

#[derive(Default)]
pub(super) struct Listings([Mutex<Listing>; 3]);

impl Listings {
    pub fn of(&self, kind: Kind) -> &Mutex<Listing> {
        &self.0[kind as usize]
    }

    pub fn note_notification(&self, method: &str) {
        for kind in Kind::ALL
            .into_iter()
            .filter(|kind| kind.notification() == method)
        {
            locked(self.of(kind)).is_current = false;
        }
    }
}
