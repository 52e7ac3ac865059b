//! Copying a schema with the keywords that pruning can break removed or replaced.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{facts::Facts, rules::Rules, wrapped};
use crate::schema::{
    document::{Document, Id, Node, Object, ROOT, Reference, holds_subschemas},
    reference,
    types::Types,
};

pub(super) fn relaxed(document: &Document<'_>) -> Object {
    let mut rewrite = Rewrite {
        document,
        edits: HashMap::new(),
    };
    rewrite.plan();
    rewrite.copy_subschema(ROOT)
}

enum Edit {
    Remove,
    Replace(&'static str, Value),
    /// Keep the schemas of a draft 7 `dependencies`, and remove its lists of names.
    RemoveLists,
    /// `oneOf` becomes `anyOf`.
    Rename,
    /// `oneOf` gets an `anyOf` as its only branch, where no `anyOf` may be added.
    Nest,
    /// Something refers to this subschema, so it becomes a definition instead of being removed.
    Shelve {
        shelf: &'static str,
        name: String,
    },
}

struct Rewrite<'a> {
    document: &'a Document<'a>,
    edits: HashMap<(Id, &'a str), Edit>,
}

impl Rewrite<'_> {
    fn plan(&mut self) {
        let nodes = &self.document.nodes;
        let rules = Rules::new(self.document);
        let facts = Facts::new(&rules);
        let starts = (0..nodes.len()).filter(|&id| id == ROOT || nodes[id].is_target);
        for id in self.document.reach(starts.collect(), demanded) {
            let node = &nodes[id];
            let stays = |keyword| facts.meet(rules.to_stay(id, keyword));
            for keyword in node.keywords.keys() {
                let goes = match keyword.as_str() {
                    "if" => {
                        let mut branches = ["then", "else"].into_iter().filter(|it| node.has(it));
                        branches.clone().next().is_some() && !branches.any(stays)
                    }
                    keyword => !stays(keyword),
                };
                if goes {
                    self.edits.insert((id, keyword), self.edit(id, keyword));
                }
            }
        }
    }

    fn edit(&self, id: Id, keyword: &str) -> Edit {
        let node = &self.document.nodes[id];
        match keyword {
            // Model APIs refuse some composed roots, so the root keeps the keywords it had.
            "oneOf" if id == ROOT || node.has("anyOf") => Edit::Nest,
            "oneOf" => Edit::Rename,
            "dependencies" => Edit::RemoveLists,
            "minLength" => Edit::Replace("minLength", wrapped::EMPTY_OBJECT_LENGTH.into()),
            "const" | "enum" if !node.has("type") => {
                Edit::Replace("type", Types::stated(node).to_keyword())
            }
            _ if holds_subschemas(keyword) && self.holds_target(&node.keywords[keyword]) => {
                self.shelve(node, keyword)
            }
            _ => Edit::Remove,
        }
    }

    fn holds_target(&self, value: &Value) -> bool {
        let id = self.document.id_of(value);
        id.is_some_and(|id| self.document.nodes[id].is_target)
            || match value {
                Value::Object(members) => members.values().any(|it| self.holds_target(it)),
                Value::Array(items) => items.iter().any(|it| self.holds_target(it)),
                _ => false,
            }
    }

    fn shelve(&self, node: &Node<'_>, keyword: &str) -> Edit {
        let draft = self.document.nodes[ROOT].get("$schema");
        let shelf = match draft.and_then(Value::as_str) {
            Some(draft) if draft.contains("/draft-0") => "definitions",
            _ => "$defs",
        };
        let mut name = keyword.to_owned();
        while node.get(shelf).is_some_and(|it| it.get(&name).is_some()) {
            name.push('_');
        }
        Edit::Shelve { shelf, name }
    }

    fn copy(&self, value: &Value) -> Value {
        match (value, self.document.id_of(value)) {
            (Value::Object(_), Some(id)) => self.copy_subschema(id).into(),
            (Value::Object(members), None) => {
                let members = members.iter();
                members.map(|(key, it)| (key, self.copy(it))).collect()
            }
            (Value::Array(items), _) => items.iter().map(|it| self.copy(it)).collect(),
            _ => value.clone(),
        }
    }

    fn copy_subschema(&self, id: Id) -> Object {
        let node = &self.document.nodes[id];
        let mut copy = Object::new();
        let mut shelved = Vec::new();
        for (keyword, value) in node.keywords {
            let keyword = keyword.as_str();
            let (keyword, value) = match self.edits.get(&(id, keyword)) {
                None => {
                    let reference = node.references.iter().find(|it| it.keyword == keyword);
                    let moved = reference.and_then(|it| self.repointed(it));
                    (keyword, moved.map_or_else(|| self.copy(value), Value::from))
                }
                Some(Edit::Remove) => continue,
                Some(Edit::Replace(keyword, value)) => (*keyword, value.clone()),
                Some(Edit::RemoveLists) => {
                    let entries = value.as_object().into_iter().flatten();
                    let schemas = entries.filter(|(_, it)| !it.is_array());
                    let schemas: Object = schemas
                        .map(|(key, it)| (key.clone(), self.copy(it)))
                        .collect();
                    if schemas.is_empty() {
                        continue;
                    }
                    (keyword, schemas.into())
                }
                Some(Edit::Rename) => ("anyOf", self.copy(value)),
                Some(Edit::Nest) => {
                    let mut branch = json!({});
                    branch["anyOf"] = self.copy(value);
                    (keyword, vec![branch].into())
                }
                Some(Edit::Shelve { shelf, name }) => {
                    shelved.push((*shelf, name, self.copy(value)));
                    continue;
                }
            };
            copy.insert(keyword.to_owned(), value);
        }
        for (shelf, name, subschema) in shelved {
            if let Value::Object(shelf) = copy.entry(shelf).or_insert_with(|| json!({})) {
                shelf.insert(name.clone(), subschema);
            }
        }
        copy
    }

    /// A reference by JSON Pointer, following the keywords on its way to their new places.
    fn repointed(&self, reference: &Reference<'_>) -> Option<String> {
        let (uri, pointer) = reference::split(reference.text);
        let mut holder = reference.resource;
        let mut text = format!("{uri}#");
        for (segment, value) in reference::follow(self.document.nodes[holder?].keywords, pointer)? {
            text.push('/');
            match holder.and_then(|id| self.edits.get(&(id, segment))) {
                Some(Edit::Rename) => text += "anyOf",
                Some(Edit::Nest) => text += "oneOf/0/anyOf",
                Some(Edit::Shelve { shelf, name }) => text += &format!("{shelf}/{name}"),
                _ => text += segment,
            }
            holder = self.document.id_of(value);
        }
        Some(text)
    }
}

/// The subschemas to relax along with a node. Loosening a condition or a negation would tighten it.
fn demanded(node: &Node<'_>) -> Vec<Id> {
    let children = node.children.iter();
    let demanded = children.filter(|child| !matches!(child.keyword, "if" | "not"));
    demanded.map(|child| child.id).collect()
}
