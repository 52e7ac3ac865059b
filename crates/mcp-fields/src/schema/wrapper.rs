//! Which members a schema allows to be the only one at the root, making the root a wrapper.

use std::collections::HashSet;

use super::document::{Document, Id, MEMBERS, Node, ROOT};

/// The subschemas of the members that can stand alone at the root.
pub(super) fn sole_members(document: &Document<'_>) -> Vec<Id> {
    let nodes = &document.nodes;
    let certain = document.reach(vec![ROOT], |node| {
        node.under("allOf").chain(node.targets()).collect()
    });
    let always: HashSet<&str> = certain
        .iter()
        .flat_map(|&id| nodes[id].required())
        .collect();
    if always.len() > 1 {
        return Vec::new();
    }
    let mut members = Vec::new();
    for id in document.reach(vec![ROOT], in_place) {
        let required: HashSet<&str> = nodes[id].required().chain(always.iter().copied()).collect();
        if required.len() > 1 {
            continue;
        }
        let sole = nodes[id].children.iter().filter(|it| match it.keyword {
            "properties" => required.iter().all(|&name| name == it.name),
            keyword => MEMBERS.contains(&keyword),
        });
        members.extend(sole.map(|child| child.id));
    }
    members
}

/// The subschemas that may describe a wrapped string: those of the root and of its sole members.
pub(super) fn around_strings(document: &Document<'_>) -> HashSet<Id> {
    let mut starts = sole_members(document);
    starts.push(ROOT);
    document.reach(starts, in_place).into_iter().collect()
}

fn in_place(node: &Node<'_>) -> Vec<Id> {
    node.in_place().collect()
}
