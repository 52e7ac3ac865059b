//! Which JSON types a subschema admits.

use std::ops::{BitAnd, BitOr};

use serde_json::Value;

use super::document::{Document, Node};

const NAMES: [&str; 6] = ["object", "array", "string", "number", "boolean", "null"];

/// A set of JSON types, one bit for each of [`NAMES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Types(u8);

impl Types {
    pub(super) const NONE: Self = Self(0);
    pub(super) const OBJECT: Self = Self(0b01);
    pub(super) const ARRAY: Self = Self(0b10);
    pub(super) const CONTAINERS: Self = Self(0b11);
    pub(super) const STRING: Self = Self(0b100);
    pub(super) const ALL: Self = Self(0b11_1111);

    /// For every subschema, a set that holds at least the types it admits, before and after `relax`.
    pub(super) fn of_all(document: &Document<'_>) -> Vec<Self> {
        let mut types = vec![Self::ALL; document.nodes.len()];
        for id in document.innermost_first() {
            let node = &document.nodes[id];
            types[id] = if node.refers_to_unknown() {
                Self::ALL
            } else if let Some(target) = node.targets().next() {
                // Up to draft 7, the keywords beside a `$ref` are ignored.
                types[target]
            } else {
                Self::stated(node) & Self::composed(node, &types)
            };
        }
        types
    }

    /// What the node's own `type`, `const` and `enum` admit.
    pub(super) fn stated(node: &Node<'_>) -> Self {
        let mut stated = match node.get("type") {
            _ if node.is_false => Self::NONE,
            Some(Value::String(name)) => Self::named(name),
            Some(Value::Array(names)) => {
                Self::union(names.iter().filter_map(Value::as_str).map(Self::named))
            }
            _ => {
                let literals = node.literals("const").or(node.literals("enum"));
                literals.map_or(Self::ALL, Self::of_values)
            }
        };
        // OpenAPI's way to write it, which Ajv honours.
        if node.get("nullable") == Some(&Value::Bool(true)) {
            stated = stated | Self::named("null");
        }
        stated
    }

    /// Combines the sets of the node's `allOf`, `anyOf` and `oneOf` branches.
    pub(super) fn composed(node: &Node<'_>, sets: &[Self]) -> Self {
        let unions = ["anyOf", "oneOf"]
            .into_iter()
            .filter(|keyword| node.has(keyword))
            .map(|keyword| Self::union(node.under(keyword).map(|id| sets[id])));
        let parts = node.under("allOf").map(|id| sets[id]);
        unions.chain(parts).fold(Self::ALL, BitAnd::bitand)
    }

    pub(super) fn of_values(values: &[Value]) -> Self {
        Self::union(values.iter().map(|value| {
            Self::named(match value {
                Value::Object(_) => "object",
                Value::Array(_) => "array",
                Value::String(_) => "string",
                Value::Number(_) => "number",
                Value::Bool(_) => "boolean",
                Value::Null => "null",
            })
        }))
    }

    /// The value of a `type` keyword that admits this set.
    pub(super) fn to_keyword(self) -> Value {
        let names = NAMES.into_iter();
        let names: Vec<_> = names.filter(|it| self.meets(Self::named(it))).collect();
        match names[..] {
            [name] => name.into(),
            _ => names.into(),
        }
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn named(name: &str) -> Self {
        let name = if name == "integer" { "number" } else { name };
        let position = NAMES.iter().position(|&known| known == name);
        position.map_or(Self::ALL, |position| Self(1 << position))
    }

    fn union(sets: impl Iterator<Item = Self>) -> Self {
        sets.fold(Self::NONE, BitOr::bitor)
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
