use mcp_fields::{Members, Selection, Shape};
use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
};
use serde_json::{Map, Value, json};

use super::generate;

const KEYS: [&str; 5] = ["a", "b", "a.b", "links", "required"];
const SHAPES: [Shape; 3] = [Shape::Auto, Shape::Record, Shape::Collection];

/// A type, from which both a schema and instances with no undeclared members are made.
#[derive(Clone, Debug)]
enum Type {
    Integer,
    /// Anything, such as this.
    Open(Value),
    /// Members and whether each is required; at times written as an `allOf` of single members.
    Record(Vec<(&'static str, (Type, bool))>, bool),
    Map(Box<Type>),
    List(Box<Type>),
    Union(Vec<Type>),
    Defined(Box<Type>),
    /// An integer, or the whole type again.
    Recursive,
}

impl Type {
    fn to_schema(&self) -> Map<String, Value> {
        let mut definitions = Map::new();
        let root = self.subschema(&mut definitions);
        let mut root = root.as_object().unwrap().clone();
        root.insert("$defs".into(), definitions.into());
        root
    }

    fn subschema(&self, definitions: &mut Map<String, Value>) -> Value {
        match self {
            Self::Integer => json!({ "type": "integer" }),
            Self::Open(_) => json!({}),
            Self::Record(members, true) => {
                let part = |member: &_| Self::Record(vec![Clone::clone(member)], false);
                let parts = members.iter().map(|it| part(it).subschema(definitions));
                json!({ "allOf": parts.collect::<Value>() })
            }
            Self::Record(members, false) => {
                let required: Value = members.iter().filter(|it| it.1.1).map(|it| it.0).collect();
                let properties = members
                    .iter()
                    .map(|it| (it.0, it.1.0.subschema(definitions)));
                json!({ "type": "object", "required": required, "properties": properties.collect::<Value>() })
            }
            Self::Map(value) => {
                json!({ "type": "object", "additionalProperties": value.subschema(definitions) })
            }
            Self::List(item) => {
                json!({ "type": ["array", "null"], "items": item.subschema(definitions) })
            }
            Self::Union(branches) => {
                json!({ "anyOf": branches.iter().map(|it| it.subschema(definitions)).collect::<Value>() })
            }
            Self::Defined(inner) => {
                let inner = inner.subschema(definitions);
                let name = definitions.len().to_string();
                definitions.insert(name.clone(), inner);
                json!({ "$ref": format!("#/$defs/{name}") })
            }
            Self::Recursive => json!({ "anyOf": [{ "type": "integer" }, { "$ref": "#" }] }),
        }
    }

    /// Nothing in it is null or empty, since any name passes for a match there.
    fn instance(&self, root: Option<&Self>, dice: &mut u64) -> Value {
        *dice = dice.rotate_right(7);
        let roll = *dice as usize;
        match self {
            Self::Integer => json!(1),
            Self::Open(value) => value.clone(),
            Self::Record(members, _) => {
                let is_there = |at: usize| {
                    members[at].1.1 || at == roll % members.len() || roll >> (at + 8) & 1 == 1
                };
                let there = (0..members.len())
                    .filter(|&at| is_there(at))
                    .map(|at| &members[at]);
                there
                    .map(|(key, (value, _))| (*key, value.instance(root, dice)))
                    .collect()
            }
            Self::Map(value) => {
                let keys = [KEYS[roll % KEYS.len()], KEYS[roll / 8 % KEYS.len()]];
                keys.map(|key| (key, value.instance(root, dice)))
                    .into_iter()
                    .collect()
            }
            Self::List(item) => (0..2).map(|_| item.instance(root, dice)).collect(),
            Self::Union(branches) => branches[roll % branches.len()].instance(root, dice),
            Self::Defined(inner) => inner.instance(root, dice),
            Self::Recursive => root.map_or(json!(1), |root| root.instance(None, dice)),
        }
    }
}

fn record(members: impl Strategy<Value = Type>) -> impl Strategy<Value = Type> {
    let members = btree_map(select(&KEYS[..]), (members, any::<bool>()), 1..=3);
    (members, any::<bool>())
        .prop_map(|(members, split)| Type::Record(Vec::from_iter(members), split))
}

fn closed_type() -> impl Strategy<Value = Type> {
    let leaf = prop_oneof![4 => Just(Type::Integer), 1 => Just(Type::Recursive)];
    record(leaf).prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            3 => record(prop_oneof![inner.clone(), Just(Type::Integer)]),
            2 => inner.clone().prop_map(|it| Type::List(it.into())),
            1 => vec(inner.clone(), 2).prop_map(Type::Union),
            1 => inner.prop_map(|it| Type::Defined(it.into())),
        ]
    })
}

fn any_type() -> impl Strategy<Value = Type> {
    let open = Type::Open(json!([{ "a": { "b": 1 }, "links": { "required": 1 } }]));
    let leaf = prop_oneof![4 => closed_type(), 1 => Just(open)];
    leaf.prop_recursive(2, 4, 2, |inner| {
        prop_oneof![
            record(inner.clone()),
            inner.prop_map(|it| Type::Map(it.into()))
        ]
    })
}

proptest! {
    #[test]
    fn a_name_that_matches_in_some_result_is_never_refused(
        described in any_type(),
        rolls in vec(any::<u64>(), 3),
        selections in vec(generate::selection(), 4),
    ) {
        let schema = described.to_schema();
        let members = Members::from_schema(&schema);
        let schema = Value::from(schema);
        let validator = jsonschema::validator_for(&schema).unwrap();
        let results: Vec<_> = rolls.iter().map(|&it| described.instance(Some(&described), &mut { it })).collect();
        prop_assert!(results.iter().all(|result| validator.is_valid(result)));
        for (selection, shape) in selections.iter().flat_map(|it| SHAPES.map(|shape| (it, shape))) {
            let Err(refusal) = members.check(selection, shape) else { continue };
            let refused = Selection::from_names(refusal.unknown()).unwrap();
            for result in &results {
                let report = refused.prune(&mut result.clone(), shape);
                prop_assert!(report.nothing_matched(), "{refused} as {shape}\n{schema}\n{result}");
            }
        }
    }

    #[test]
    fn a_key_that_a_closed_schema_lists_nowhere_is_refused(
        described in closed_type(),
        selection in generate::selection(),
    ) {
        let members = Members::from_schema(&described.to_schema());
        let names: Vec<_> = selection.names().map(|name| format!("{name}.nowhere")).collect();
        for shape in SHAPES {
            let refusal = members.check(&Selection::from_names(&names).unwrap(), shape).unwrap_err();
            prop_assert_eq!(refusal.unknown(), &names);
        }
    }
}
