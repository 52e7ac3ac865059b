//! Finds the references in a schema and follows those that are JSON Pointers.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::{JsonObject, Skip};

/// Twice what serde_json parses, so only a schema built in code can reach it.
pub(crate) const MAX_DEPTH: usize = 256;

/// The keywords under which a root keeps its definitions.
pub(crate) const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// A reference to a place in the same document, as a JSON Pointer.
pub(crate) struct Pointer<'a>(Cow<'a, str>);

impl<'a> Pointer<'a> {
    pub(super) fn parse(reference: &'a str) -> Option<Self> {
        let fragment = if reference.is_empty() {
            reference
        } else {
            reference.strip_prefix('#')?
        };
        let pointer = percent_decode_str(fragment).decode_utf8().ok()?;
        (pointer.is_empty() || pointer.starts_with('/')).then_some(Self(pointer))
    }

    pub(super) fn resolve<'s>(&self, root: &'s JsonObject) -> Option<&'s JsonObject> {
        let Some(path) = self.0.strip_prefix('/') else {
            return Some(root);
        };
        let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        root.get(&unescape(first))?.pointer(rest)?.as_object()
    }

    /// The keyword and the name, if this points at a whole definition.
    pub(crate) fn definition(&self) -> Option<(&str, String)> {
        let (keyword, name) = self.0.strip_prefix('/')?.split_once('/')?;
        (DEFINITIONS.contains(&keyword) && !name.contains('/')).then(|| (keyword, unescape(name)))
    }

    /// The last step, still escaped.
    pub(crate) fn last_step(&self) -> &str {
        self.0.rsplit('/').next().unwrap_or_default()
    }
}

fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// Every reference and identifier in a schema, used or not.
#[derive(Default)]
pub(crate) struct References<'a> {
    /// Each pointer, with the subschema that holds it.
    pub(super) pointers: Vec<(&'a JsonObject, Pointer<'a>)>,
    /// Some reference finds its target by URI or anchor.
    pub(super) by_name: bool,
    /// The root has an `$id` or an anchor.
    pub(super) root_is_named: bool,
    /// Something below the root has one.
    pub(super) subschema_is_named: bool,
    /// Draft 4 spells `$id` as `id`.
    draft4: bool,
}

/// What an object is, going by the keyword above it.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Schema,
    /// A map of schemas, where `default` or `$ref` is only a name.
    Names,
    /// An example or a constant, where nothing is a keyword.
    Data,
    /// Below a keyword we do not know, such as OpenAPI's `components`; anything may be a schema.
    Unknown,
}

impl Position {
    fn below(self, key: &str) -> Self {
        match self {
            Self::Schema => match key {
                "properties" | "patternProperties" | "$defs" | "definitions"
                | "dependentSchemas" | "dependencies" => Self::Names,
                "const" | "enum" | "default" | "examples" | "example" => Self::Data,
                "items"
                | "prefixItems"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "allOf"
                | "anyOf"
                | "oneOf"
                | "not"
                | "if"
                | "then"
                | "else" => Self::Schema,
                _ => Self::Unknown,
            },
            Self::Names => Self::Schema,
            Self::Data | Self::Unknown => self,
        }
    }
}

impl<'a> References<'a> {
    pub(crate) fn of(root: &'a JsonObject) -> Result<Self, Skip> {
        let mut references = Self {
            draft4: declares_draft(root, &["draft-04"]),
            ..Self::default()
        };
        references.scan_object(root, Position::Schema, 1)?;
        Ok(references)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pointers.is_empty() && !(self.by_name || self.root_is_named || self.subschema_is_named)
    }

    fn scan(&mut self, value: &'a Value, position: Position, depth: usize) -> Result<(), Skip> {
        match value {
            Value::Object(_) | Value::Array(_) if depth > MAX_DEPTH => Err(Skip::TooDeep),
            Value::Object(object) => self.scan_object(object, position, depth),
            Value::Array(items) => items
                .iter()
                .try_for_each(|item| self.scan(item, position, depth + 1)),
            _ => Ok(()),
        }
    }

    fn scan_object(
        &mut self,
        object: &'a JsonObject,
        position: Position,
        depth: usize,
    ) -> Result<(), Skip> {
        for (key, value) in object {
            match value {
                Value::String(text) if matches!(position, Position::Schema | Position::Unknown) => {
                    self.note(object, key, text, depth);
                }
                Value::Object(_) | Value::Array(_) => {
                    self.scan(value, position.below(key), depth + 1)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn note(&mut self, holder: &'a JsonObject, keyword: &str, text: &'a str, depth: usize) {
        match keyword {
            "$ref" | "$dynamicRef" | "$recursiveRef" => {
                let pointer = Pointer::parse(text);
                self.by_name |= pointer.is_none();
                self.pointers
                    .extend(pointer.map(|pointer| (holder, pointer)));
            }
            "id" if !self.draft4 => {}
            "id" | "$id" | "$anchor" | "$dynamicAnchor" if depth == 1 => self.root_is_named = true,
            "id" | "$id" | "$anchor" | "$dynamicAnchor" => self.subschema_is_named = true,
            _ => {}
        }
    }
}

pub(super) fn declares_draft(root: &JsonObject, drafts: &[&str]) -> bool {
    let dialect = root.get("$schema").and_then(Value::as_str);
    dialect.is_some_and(|uri| drafts.iter().any(|draft| uri.contains(draft)))
}
