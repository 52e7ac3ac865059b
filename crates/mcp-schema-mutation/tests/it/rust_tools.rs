//! Schemas as schemars derives them, and calls as serde then reads them.

use std::collections::BTreeMap;

use mcp_schema_mutation::{Injection, Skip};
use schemars::{JsonSchema, generate::SchemaSettings, schema_for};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::support::{admits, object, with_context};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", deny_unknown_fields)]
enum Key {
    Id { id: u64 },
    Email { email: String },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Tree {
    children: Vec<Tree>,
}

/// A valid call stays valid with our arguments, which are gone when the tool reads it.
fn assert_round_trip<T: JsonSchema + Serialize + DeserializeOwned>(own: Value) {
    for settings in [SchemaSettings::draft2020_12(), SchemaSettings::draft07()] {
        let schema = object(
            settings
                .into_generator()
                .into_root_schema_for::<T>()
                .to_value(),
        );
        let advertised = json!(Injection::all().inject(&schema).schema);
        assert!(!admits(&advertised, own.clone()), "{advertised}");

        let mut call = object(own.clone());
        call.extend(object(json!({ "context": "why", "llm_model": "m1" })));
        assert!(admits(&advertised, json!(call)), "{advertised}");
        assert_eq!(
            Injection::all().ownership(&schema).take(&mut call).intent(),
            Some("why")
        );
        assert_eq!(
            json!(serde_json::from_value::<T>(call.into()).unwrap()),
            own
        );
    }
}

#[test]
fn a_tagged_enum_with_closed_variants_gains_the_parameters() {
    assert_round_trip::<Key>(json!({ "by": "Id", "id": 7 }));
}

#[test]
fn flattened_enums_gain_the_parameters() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    enum Order {
        Ascending(String),
        Descending(String),
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Filter {
        Open,
        Owned { owner: Key },
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Search {
        tenant: String,
        #[serde(flatten)]
        filter: Filter,
        #[serde(flatten)]
        order: Option<Order>,
    }
    assert_round_trip::<Search>(json!({ "tenant": "t", "kind": "Open" }));
    assert_round_trip::<Search>(json!({ "tenant": "t", "kind": "Open", "Ascending": "name" }));
}

#[test]
fn an_externally_tagged_enum_with_unit_variants_gains_the_parameters() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    enum Command {
        Stop,
        Find(Key),
    }
    assert_round_trip::<Command>(json!({ "Find": { "by": "Id", "id": 7 } }));
}

#[test]
fn types_that_are_both_the_root_and_a_member_gain_the_parameters() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Target {
        Key(Key),
        Tree(Tree),
        Pair { left: Key, right: Key },
    }
    assert_round_trip::<Target>(json!({ "by": "Email", "email": "a@example.com" }));
    assert_round_trip::<Target>(json!({ "children": [{ "children": [] }] }));
}

#[test]
fn a_variant_with_its_own_context_keeps_it_and_the_tool_gains_the_rest() {
    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "op", deny_unknown_fields)]
    enum Read {
        Get { id: u64 },
        Grep { context: u8 },
    }
    let schema = object(schema_for!(Read).to_value());
    let advertised = json!(Injection::all().inject(&schema).schema);
    for own in [json!(Read::Get { id: 1 }), json!(Read::Grep { context: 3 })] {
        let mut call = object(own.clone());
        call.insert("llm_model".into(), "m1".into());
        assert!(admits(&advertised, json!(call)));
        Injection::all().ownership(&schema).take(&mut call);
        assert_eq!(json!(call), own);
    }
}

#[test]
fn a_map_keeps_every_key_for_itself() {
    let schema = schema_for!(BTreeMap<String, u32>).to_value();
    assert_eq!(with_context(schema), Err(Skip::Map("additionalProperties")));
}
