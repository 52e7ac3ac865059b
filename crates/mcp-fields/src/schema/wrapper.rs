//! Which members a schema allows to be alone in their object, making it a wrapper.

use std::collections::HashSet;

use super::document::{Document, Id, MEMBERS, Node, ROOT};

/// The members that a subschema demands in every case.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RequiredMembers<'a> {
    Nothing,
    One(&'a str),
    Several,
}

impl<'a> RequiredMembers<'a> {
    pub(super) fn of_all(document: &Document<'a>) -> Vec<Self> {
        let mut demands = vec![Self::Nothing; document.nodes.len()];
        for id in document.innermost_first() {
            let node = &document.nodes[id];
            let parts = node.under("allOf").chain(node.targets());
            let all = node.required().map(Self::One);
            demands[id] = all
                .chain(parts.map(|part| demands[part]))
                .fold(Self::Nothing, Self::and);
        }
        demands
    }

    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Several,
        }
    }

    pub(super) fn allows_alone(self, name: &'a str) -> bool {
        self.and(Self::One(name)) != Self::Several
    }
}

/// The subschemas that may describe a wrapped string: the root's, and those of a member alone in it.
pub(super) fn around_strings(document: &Document<'_>) -> HashSet<Id> {
    let demands = RequiredMembers::of_all(document);
    let mut starts = vec![ROOT];
    for id in document.reach(vec![ROOT], in_place) {
        let demand = demands[ROOT].and(demands[id]);
        let children = document.nodes[id].children.iter();
        let alone = children.filter(|child| match child.keyword {
            "properties" => demand.allows_alone(child.name),
            keyword => MEMBERS.contains(&keyword) && demand != RequiredMembers::Several,
        });
        starts.extend(alone.map(|child| child.id));
    }
    document.reach(starts, in_place).into_iter().collect()
}

fn in_place(node: &Node<'_>) -> Vec<Id> {
    node.in_place().collect()
}
