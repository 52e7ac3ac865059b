//! What a schema says about members, in a form that owns its data and is quick to walk.

use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::{
    copies::may_hold_json,
    hints::MAX_NAME_BYTES,
    schema::{
        document::{Document, ITEMS, Id, MEMBERS, Node, Object, ROOT},
        types::Types,
        wrapper::RequiredMembers,
    },
};

#[derive(Clone, Debug)]
pub(super) struct Outline {
    /// One for each subschema, by its [`Id`], then one for a value of which nothing is known.
    pub(super) entries: Vec<Entry>,
    /// Whether the result may be a string, alone or as the only listed member.
    pub(super) wraps_text: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) members: Vec<Member>,
    /// The values of a map, whose keys can be anything.
    pub(super) map_values: Vec<Id>,
    pub(super) items: Vec<Id>,
    /// Further subschemas that describe the same value.
    pub(super) parts: Vec<Id>,
    pub(super) types: Types,
    /// The types that the value can have with nothing said about what is inside.
    pub(super) undescribed: Types,
    pub(super) requires_several: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Member {
    pub(super) key: Box<str>,
    pub(super) value: Id,
    pub(super) can_be_alone: bool,
}

impl Entry {
    fn unknown() -> Self {
        Self {
            members: Vec::new(),
            map_values: Vec::new(),
            items: Vec::new(),
            parts: Vec::new(),
            types: Types::ALL,
            undescribed: Types::ALL,
            requires_several: false,
        }
    }
}

impl Outline {
    pub(super) fn declared<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let member = |name: &str| Member {
            key: name.into(),
            value: ROOT + 1,
            can_be_alone: false,
        };
        let root = Entry {
            members: names.map(member).collect(),
            undescribed: Types::NONE,
            ..Entry::unknown()
        };
        // The link keys are listed, so an attribute called `links` is no block of further ones.
        let value = Entry {
            types: Types::ALL.without(Types::OBJECT),
            ..Entry::unknown()
        };
        Self {
            entries: vec![root, value],
            wraps_text: false,
        }
    }

    /// The keys of the root's members that may be arrays.
    pub(super) fn lists(&self) -> BTreeSet<&str> {
        let (mut pending, mut seen) = (vec![ROOT], HashSet::from([ROOT]));
        let mut lists = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let entry = &self.entries[id];
            pending.extend(entry.parts.iter().filter(|&&part| seen.insert(part)));
            let is_list = |it: &&Member| self.entries[it.value].types.meets(Types::ARRAY);
            lists.extend(entry.members.iter().filter(is_list).map(|it| &*it.key));
        }
        lists
    }

    /// Visits each member with the path of its parent, which ends with a dot. A subschema that is
    /// used in several places is visited at the nearest.
    pub(super) fn each_member(&self, visit: &mut dyn FnMut(&str, &str)) {
        let mut pending = VecDeque::from([(ROOT, String::new())]);
        let mut seen = HashSet::new();
        while let Some((id, path)) = pending.pop_front() {
            if path.len() > MAX_NAME_BYTES || !seen.insert(id) {
                continue;
            }
            let entry = &self.entries[id];
            for &same in entry.parts.iter().chain(&entry.items) {
                pending.push_front((same, path.clone()));
            }
            for member in &entry.members {
                visit(&path, &member.key);
                pending.push_back((member.value, format!("{path}{}.", member.key)));
            }
            pending.extend(
                entry
                    .map_values
                    .iter()
                    .map(|&value| (value, format!("{path}*."))),
            );
        }
    }

    pub(super) fn from_schema(schema: &Object) -> Self {
        let document = Document::new(schema);
        let nodes = &document.nodes;
        let (types, demands) = (Types::of_all(&document), RequiredMembers::of_all(&document));
        let listed: HashSet<&str> = nodes.iter().flat_map(properties).map(|it| it.0).collect();
        let unknown = nodes.len();

        // A subschema that leads to a cycle or to an unresolved reference stays unknown.
        let mut is_resolved = vec![false; nodes.len()];
        let mut undescribed = vec![Types::ALL; nodes.len()];
        let mut entries = vec![Entry::unknown(); nodes.len() + 1];
        for id in document.innermost_first() {
            let node = &nodes[id];
            let parts = parts(node);
            if node.refers_to_unknown() || !parts.iter().all(|&part| is_resolved[part]) {
                continue;
            }
            is_resolved[id] = true;
            undescribed[id] = left_undescribed(node, &undescribed);
            let only_required = node.required().filter(|name| !listed.contains(name));
            let members = properties(node)
                .filter(|&(_, value)| !nodes[value].is_false)
                .chain(only_required.map(|name| (name, unknown)));
            let member = |(name, value)| Member {
                key: Box::from(name),
                value,
                can_be_alone: demands[id].allows_alone(name),
            };
            let under = |keywords: &[&str]| {
                let ids = keywords.iter().flat_map(|keyword| node.under(keyword));
                ids.filter(|&id| !nodes[id].is_false).collect()
            };
            entries[id] = Entry {
                members: members.map(member).collect(),
                map_values: under(&MEMBERS[1..]),
                items: under(&ITEMS),
                parts,
                types: types[id],
                undescribed: undescribed[id],
                requires_several: demands[id] == RequiredMembers::Several,
            };
        }

        let is_text = |id: Id| entries[id].undescribed.meets(Types::STRING);
        let lists_only_text = |id: Id| match &entries[id].members[..] {
            [only] => {
                is_text(only.value)
                    && demands[ROOT].and(demands[id]).allows_alone(&only.key)
                    && (id == ROOT || entries[ROOT].members.is_empty())
            }
            _ => false,
        };
        let at_root = document.reach(vec![ROOT], parts);
        let wraps_text = is_text(ROOT) || at_root.into_iter().any(lists_only_text);
        Self {
            entries,
            wraps_text,
        }
    }
}

fn properties<'a>(node: &Node<'a>) -> impl Iterator<Item = (&'a str, Id)> {
    let children = node.children.iter();
    children.filter_map(|child| (child.keyword == "properties").then_some((child.name, child.id)))
}

fn parts(node: &Node<'_>) -> Vec<Id> {
    let negated = node.under("not").next();
    let parts = node.in_place().filter(|&part| Some(part) != negated);
    parts.collect()
}

/// `sets` holds the answer for each of the node's parts.
fn left_undescribed(node: &Node<'_>, sets: &[Types]) -> Types {
    let has_any = |keywords: &[&str]| keywords.iter().any(|it| node.under(it).next().is_some());
    let mut described = Types::NONE;
    if has_any(&MEMBERS) {
        described = described | Types::OBJECT;
    }
    if has_any(&ITEMS) {
        described = described | Types::ARRAY;
    }
    // To list properties or items without a `type` is the usual way to mean that type.
    if described != Types::NONE && !node.has("type") {
        return Types::NONE;
    }
    let literals = node.literals("const").or(node.literals("enum"));
    if literals.is_some_and(|all| !all.iter().filter_map(|it| it.as_str()).any(may_hold_json)) {
        described = described | Types::STRING;
    }
    let own = Types::stated(node) & Types::composed(node, sets);
    let targets = node.targets().map(|target| sets[target]);
    targets.fold(own, |a, b| a & b).without(described)
}
