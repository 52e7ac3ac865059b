//! A JSON Schema as a flat graph of subschemas, so that no walk over it has to recurse.

use std::{collections::HashMap, ptr, sync::LazyLock};

use serde_json::{Map, Value};

use super::reference;

pub(super) type Object = Map<String, Value>;

/// The position of a subschema in its [`Document`].
pub(super) type Id = usize;

pub(super) const ROOT: Id = 0;

pub(super) const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

/// Keywords whose subschemas describe the same value as their parent does.
const IN_PLACE: [&str; 9] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
];

pub(super) const MEMBERS: [&str; 4] = [
    "properties",
    "patternProperties",
    "additionalProperties",
    "unevaluatedProperties",
];

pub(super) const ITEMS: [&str; 4] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
];

/// Keywords that hold subschemas by name. What they hold is never itself a keyword.
const NAMED: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
    "$defs",
    "definitions",
];

static NO_KEYWORDS: LazyLock<Object> = LazyLock::new(Object::new);

pub(super) struct Document<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    by_address: HashMap<usize, Id>,
    by_uri: HashMap<String, Id>,
}

pub(super) struct Node<'a> {
    /// Empty for the schemas `true` and `false`.
    pub(super) keywords: &'a Object,
    pub(super) is_false: bool,
    pub(super) children: Vec<Child<'a>>,
    pub(super) references: Vec<Reference<'a>>,
    /// Whether a reference may lead here.
    pub(super) is_target: bool,
    /// The nearest enclosing subschema with an `$id`, or the root.
    resource: Id,
    /// The base URI, on a resource only.
    uri: String,
}

pub(super) struct Child<'a> {
    pub(super) keyword: &'a str,
    /// Empty unless the keyword holds its subschemas by name.
    pub(super) name: &'a str,
    pub(super) id: Id,
}

pub(super) struct Reference<'a> {
    pub(super) keyword: &'static str,
    pub(super) text: &'a str,
    /// Where the fragment is read from; `None` if that is in another document.
    pub(super) resource: Option<Id>,
    pub(super) target: Option<Id>,
}

impl<'a> Node<'a> {
    pub(super) fn get(&self, keyword: &str) -> Option<&'a Value> {
        self.keywords.get(keyword)
    }

    pub(super) fn has(&self, keyword: &str) -> bool {
        self.keywords.contains_key(keyword)
    }

    pub(super) fn under<'s>(&'s self, keyword: &'s str) -> impl Iterator<Item = Id> + 's {
        let children = self.children.iter();
        children.filter_map(move |child| (child.keyword == keyword).then_some(child.id))
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.get("required").and_then(Value::as_array);
        names.into_iter().flatten().filter_map(Value::as_str)
    }

    /// The values that `const` or `enum` allows, if the node has either.
    pub(super) fn literals(&self, keyword: &str) -> Option<&'a [Value]> {
        match (keyword, self.get(keyword)?) {
            ("const", value) => Some(std::slice::from_ref(value)),
            (_, values) => values.as_array().map(Vec::as_slice),
        }
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = Id> + '_ {
        self.references.iter().filter_map(|it| it.target)
    }

    /// Whether one of the node's references leads to a place that cannot be told beforehand.
    pub(super) fn refers_to_unknown(&self) -> bool {
        let mut references = self.references.iter();
        references.any(|it| it.target.is_none() || it.keyword != "$ref")
    }

    /// The subschemas that are applied to the same value as this one.
    pub(super) fn in_place(&self) -> impl Iterator<Item = Id> + '_ {
        let children = self.children.iter();
        children
            .filter_map(|child| IN_PLACE.contains(&child.keyword).then_some(child.id))
            .chain(self.targets())
    }
}

impl<'a> Document<'a> {
    pub(super) fn new(root: &'a Object) -> Self {
        let mut document = Self {
            nodes: Vec::new(),
            by_address: HashMap::from([(address(root), ROOT)]),
            by_uri: HashMap::from([(String::new(), ROOT)]),
        };
        document.push(root, false, ROOT);
        // A pointer may lead outside the known keywords, and so bring more subschemas to light.
        let (mut explored, mut resolved) = (0, 0);
        while resolved < document.nodes.len() {
            while explored < document.nodes.len() {
                document.explore(explored);
                explored += 1;
            }
            document.resolve_references(resolved);
            resolved += 1;
        }
        document
    }

    /// The subschema that this part of the original is, if it is one.
    pub(super) fn id_of(&self, value: &Value) -> Option<Id> {
        self.by_address.get(&address_of_schema(value)?).copied()
    }

    /// The given subschemas and all that `next` leads to from them, each once.
    pub(super) fn reach(&self, mut pending: Vec<Id>, next: fn(&Node<'_>) -> Vec<Id>) -> Vec<Id> {
        let mut seen = vec![false; self.nodes.len()];
        let mut reached = Vec::new();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id], true) {
                reached.push(id);
                pending.extend(next(&self.nodes[id]));
            }
        }
        reached
    }

    /// Subschemas, each after those it applies in place. Any that leads to a cycle is left out.
    pub(super) fn innermost_first(&self) -> Vec<Id> {
        let mut waiting_for = vec![0_usize; self.nodes.len()];
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (id, node) in self.nodes.iter().enumerate() {
            for part in node.in_place() {
                waiting_for[id] += 1;
                users[part].push(id);
            }
        }
        let mut order: Vec<Id> = (0..users.len())
            .filter(|&id| waiting_for[id] == 0)
            .collect();
        let mut done = 0;
        while let Some(&id) = order.get(done) {
            for &user in &users[id] {
                waiting_for[user] -= 1;
                if waiting_for[user] == 0 {
                    order.push(user);
                }
            }
            done += 1;
        }
        order
    }

    fn add(&mut self, value: &'a Value, resource: Id) -> Option<Id> {
        let next = self.nodes.len();
        let id = *self
            .by_address
            .entry(address_of_schema(value)?)
            .or_insert(next);
        if id == next {
            let keywords = value.as_object().unwrap_or(&NO_KEYWORDS);
            self.push(keywords, value == &Value::Bool(false), resource);
        }
        Some(id)
    }

    fn push(&mut self, keywords: &'a Object, is_false: bool, mut resource: Id) {
        let id = self.nodes.len();
        let text = |keyword| keywords.get(keyword).and_then(Value::as_str);
        // Up to draft 7, an anchor is written as the fragment of `$id`.
        let (own_uri, old_anchor) = reference::split(text("$id").unwrap_or_default());
        let mut uri = String::new();
        if !own_uri.is_empty() {
            let base = self.nodes.get(resource).map_or("", |it| &it.uri);
            uri = reference::join(base, own_uri);
            self.by_uri.insert(uri.clone(), id);
            resource = id;
        }
        self.nodes.push(Node {
            keywords,
            is_false,
            children: Vec::new(),
            references: Vec::new(),
            is_target: keywords.contains_key("$dynamicAnchor"),
            resource,
            uri,
        });
        let anchors = [text("$anchor"), text("$dynamicAnchor"), Some(old_anchor)];
        for anchor in anchors.into_iter().flatten().filter(|it| !it.is_empty()) {
            let base = &self.nodes[resource].uri;
            self.by_uri.insert(format!("{base}#{anchor}"), id);
        }
    }

    fn explore(&mut self, parent: Id) {
        let (keywords, resource) = (self.nodes[parent].keywords, self.nodes[parent].resource);
        for (keyword, value) in keywords {
            let keyword = keyword.as_str();
            let held: Vec<(&str, &Value)> = match value {
                Value::Object(named) if NAMED.contains(&keyword) => {
                    named.iter().map(|(name, it)| (&**name, it)).collect()
                }
                _ if !holds_subschemas(keyword) => continue,
                Value::Array(list) => list.iter().map(|it| ("", it)).collect(),
                single => vec![("", single)],
            };
            for (name, value) in held {
                if let Some(id) = self.add(value, resource) {
                    let child = Child { keyword, name, id };
                    self.nodes[parent].children.push(child);
                }
            }
        }
    }

    fn resolve_references(&mut self, id: Id) {
        for keyword in REFERENCES {
            let Some(text) = self.nodes[id].get(keyword).and_then(Value::as_str) else {
                continue;
            };
            let (uri, fragment) = reference::split(text);
            let own = self.nodes[id].resource;
            let resource = if uri.is_empty() {
                Some(own)
            } else {
                let uri = reference::join(&self.nodes[own].uri, uri);
                self.by_uri.get(&uri).copied()
            };
            let target = resource.and_then(|resource| self.locate(resource, fragment));
            if let Some(target) = target {
                self.nodes[target].is_target = true;
            }
            self.nodes[id].references.push(Reference {
                keyword,
                text,
                resource,
                target,
            });
        }
    }

    fn locate(&mut self, resource: Id, fragment: &str) -> Option<Id> {
        let node = &self.nodes[resource];
        if fragment.is_empty() {
            Some(resource)
        } else if fragment.starts_with('/') {
            let (_, value) = *reference::follow(node.keywords, fragment)?.last()?;
            self.add(value, resource)
        } else {
            let anchor = format!("{}#{fragment}", node.uri);
            self.by_uri.get(&anchor).copied()
        }
    }
}

pub(super) fn holds_subschemas(keyword: &str) -> bool {
    let others = ["contains", "propertyNames", "contentSchema"];
    let groups: [&[&str]; 4] = [&IN_PLACE, &MEMBERS, &ITEMS, &others];
    groups.iter().any(|group| group.contains(&keyword))
}

fn address<T>(value: &T) -> usize {
    ptr::from_ref(value).addr()
}

fn address_of_schema(value: &Value) -> Option<usize> {
    match value {
        Value::Object(keywords) => Some(address(keywords)),
        Value::Bool(_) => Some(address(value)),
        _ => None,
    }
}
