//! What pruning can do to the verdict of each keyword.
//!
//! Pruning removes members of objects at any depth, and rewrites the JSON in a wrapped string. It
//! changes no type, no other scalar and no array's length.

use std::collections::HashSet;

use serde_json::Value;

use self::Fact::{EvaluatesAlike, KeepsFailing, KeepsPassing};
use super::wrapped;
use crate::schema::{
    document::{Document, Id, Node, holds_subschemas},
    types::Types,
    wrapper,
};

#[derive(Clone, Copy)]
pub(super) enum Fact {
    /// A value that passes the subschema, as it stands, still passes when pruned.
    KeepsPassing(Id),
    /// A value that fails the subschema still fails when pruned. `not` and its kin need this.
    KeepsFailing(Id),
    /// Once relaxed, the subschema still counts the same members and items as evaluated.
    EvaluatesAlike(Id),
}

/// The facts that something rests on; `None` if it is false whatever they are.
pub(super) type Premises = Option<Vec<Fact>>;

pub(super) struct Rules<'a> {
    pub(super) document: &'a Document<'a>,
    types: Vec<Types>,
    wrapped: HashSet<Id>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self {
            document,
            types: Types::of_all(document),
            wrapped: wrapper::around_strings(document),
        }
    }

    /// What it takes for a keyword to stay in the relaxed schema, its subschemas being relaxed.
    pub(super) fn to_stay(&self, id: Id, keyword: &str) -> Premises {
        let node = &self.document.nodes[id];
        let value = &node.keywords[keyword];
        let is_wrapped = self.wrapped.contains(&id);
        match keyword {
            "required" => given(node.required().next().is_none()),
            "minProperties" => given(value == 0),
            "dependentRequired" | "dependencies" => {
                let mut entries = value.as_object().into_iter().flat_map(|it| it.values());
                given(!entries.any(Value::is_array))
            }
            "const" | "enum" => {
                let mut literals = node.literals(keyword).into_iter().flatten();
                given(!literals.any(|it| holds_object(it) || is_wrapped && wrapped::is_json(it)))
            }
            "uniqueItems" => given(value == false || self.has_scalar_items(node)),
            "maxContains" => each(node.under("contains"), &[KeepsFailing, KeepsPassing]),
            "not" => each(node.under("not"), &[KeepsFailing]),
            // Pruning must not send a value down the branch that it did not take before.
            "then" => each(node.under("if"), &[KeepsFailing]),
            "else" => each(node.under("if"), &[KeepsPassing]),
            "oneOf" => self.to_stay_exclusive(node),
            "unevaluatedProperties" | "unevaluatedItems" => Some(vec![EvaluatesAlike(id)]),
            "minLength" if is_wrapped => given(
                value
                    .as_f64()
                    .is_none_or(|it| it <= wrapped::EMPTY_OBJECT_LENGTH.into()),
            ),
            "pattern" if is_wrapped => given(value.as_str().is_none_or(wrapped::excludes_json)),
            // What another document demands cannot be relaxed from here.
            _ => {
                let mut references = node.references.iter();
                given(!references.any(|it| it.keyword == keyword && it.resource.is_none()))
            }
        }
    }

    /// What it takes for the subschemas that a keyword demands to need no relaxing.
    pub(super) fn parts_pass(&self, id: Id, keyword: &str) -> Premises {
        let node = &self.document.nodes[id];
        match keyword {
            "not" | "if" | "$defs" | "definitions" => given(true),
            _ => each(parts(node, keyword)?, &[KeepsPassing]),
        }
    }

    /// What it takes for a value that a keyword refuses to be refused when pruned.
    pub(super) fn to_keep_failing(&self, id: Id, keyword: &str) -> Premises {
        let node = &self.document.nodes[id];
        let parts = parts(node, keyword)?;
        match keyword {
            "$defs" | "definitions" => given(true),
            "not" => each(parts, &[KeepsPassing]),
            "if" | "oneOf" => each(parts, &[KeepsFailing, KeepsPassing]),
            "maxContains" => each(node.under("contains"), &[KeepsPassing]),
            "const" | "enum" | "uniqueItems" => self.to_stay(id, keyword),
            // Removing the offending member is no way out if that member is required.
            "properties" => {
                let required: HashSet<_> = node.required().collect();
                let mut names = node.keywords[keyword].as_object()?.keys();
                given(names.all(|name| required.contains(&**name)))?;
                each(parts, &[KeepsFailing])
            }
            "maxLength" | "pattern" => given(!self.wrapped.contains(&id)),
            "maxProperties" | "propertyNames" | "patternProperties" | "additionalProperties" => {
                None
            }
            "unevaluatedProperties" | "unevaluatedItems" => None,
            "dependentRequired" | "dependentSchemas" | "dependencies" => None,
            _ => each(parts, &[KeepsFailing]),
        }
    }

    /// What it takes for the same subschemas to apply to a value before and after pruning.
    pub(super) fn to_keep_evaluating(&self, id: Id) -> Premises {
        let node = &self.document.nodes[id];
        let conditional = ["dependentSchemas", "dependencies"];
        given(!node.refers_to_unknown())?;
        given(conditional.iter().all(|it| node.under(it).next().is_none()))?;
        let mut needs = each(node.under("if"), &[KeepsFailing, KeepsPassing])?;
        let negated = node.under("not").next();
        let evaluating = node.in_place().filter(|&part| Some(part) != negated);
        needs.extend(evaluating.map(EvaluatesAlike));
        Some(needs)
    }

    /// A `oneOf` holds if branches that share a type are indifferent to pruning.
    fn to_stay_exclusive(&self, node: &Node<'_>) -> Premises {
        let (mut seen, mut shared) = (Types::NONE, Types::NONE);
        for branch in node.under("oneOf") {
            shared = shared | (seen & self.types[branch]);
            seen = seen | self.types[branch];
        }
        let rivals = node.under("oneOf");
        let rivals = rivals.filter(|&branch| self.types[branch].meets(shared));
        each(rivals, &[KeepsFailing, KeepsPassing])
    }

    fn has_scalar_items(&self, node: &Node<'_>) -> bool {
        let rest = match node.get("items") {
            Some(Value::Array(_)) => "additionalItems",
            _ => "items",
        };
        let keywords = ["prefixItems", "items", rest];
        let mut items = keywords.iter().flat_map(|keyword| node.under(keyword));
        node.has(rest) && items.all(|item| !self.types[item].meets(Types::CONTAINERS))
    }
}

/// The subschemas that a keyword holds or refers to; `None` if they cannot be told.
fn parts(node: &Node<'_>, keyword: &str) -> Option<Vec<Id>> {
    if node.references.iter().any(|it| it.keyword == keyword) {
        (!node.refers_to_unknown()).then(|| node.targets().collect())
    } else if holds_subschemas(keyword) {
        Some(node.under(keyword).collect())
    } else {
        Some(Vec::new())
    }
}

fn given(condition: bool) -> Premises {
    condition.then(Vec::new)
}

fn each(ids: impl IntoIterator<Item = Id>, facts: &[fn(Id) -> Fact]) -> Premises {
    let ids = ids.into_iter();
    Some(
        ids.flat_map(|id| facts.iter().map(move |fact| fact(id)))
            .collect(),
    )
}

fn holds_object(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_object),
        other => other.is_object(),
    }
}
