//! The table in `fixtures/cases.json`.

use mcp_registry::{Digest, Entry, Error, Fingerprint, Registry};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::{child_env, json_fixture};

#[test]
fn every_case_in_the_table_holds() {
    let cases = json_fixture("cases.json");
    assert!(cases.as_array().unwrap().len() > 50);
    for case in cases.as_array().unwrap() {
        match run(
            case["op"].as_str().unwrap(),
            &case["input"],
            &case["expect"],
        ) {
            Ok((found, wanted)) => {
                assert!(case.get("error").is_none(), "{} should fail", case["name"]);
                assert_eq!(found, wanted, "{}", case["name"]);
            }
            Err(error) => assert_eq!(describe(error), case["error"], "{}", case["name"]),
        }
    }
}

/// What was found, and what was wanted.
fn run(op: &str, input: &Value, expect: &Value) -> Result<(Value, Value), Error> {
    let entry = |key: &str| Entry::try_from(input[key].clone());
    let registry = || Registry::try_from(input["entries"].clone());
    let found = match op {
        "entry" => json!(entry("entry")?.reveal()),
        "equal" => json!(entry("a")? == entry("b")?),
        "registry" => {
            let registry = registry()?;
            json!({ "ids": Vec::from_iter(registry.ids()), "empty": registry.is_empty(), "private": registry.is_private() })
        }
        "get" => json!(
            registry()?
                .get(input["id"].as_str().unwrap())
                .map(Entry::reveal)
        ),
        "same_fingerprint" => json!(fingerprint(&input["a"])? == fingerprint(&input["b"])?),
        "spawn_env" => {
            let launcher = input["launcher"].as_object().unwrap().iter();
            json!(child_env(
                &entry("entry")?,
                &launcher
                    .map(|(name, value)| (name, value.as_str().unwrap()))
                    .collect()
            ))
        }
        "debug" => {
            let debug = format!("{:?}", entry("entry")?);
            let has = |key: &str| debug.contains(expect[key].as_str().unwrap());
            return Ok((json!([has("shows"), has("hides")]), json!([true, false])));
        }
        "fingerprint" => return Ok((json!(fingerprint(input)?), sha256(expect.as_str().unwrap()))),
        "transport_descriptor" => {
            let mut transport = expect.clone();
            transport.sort_all_objects();
            let text = format!(
                r#"{{"server_name":null,"server_version":null,"tools":[],"transport":{transport}}}"#
            );
            return Ok((
                json!(Fingerprint::of(&entry("entry")?).finish([])?),
                sha256(&text),
            ));
        }
        _ => panic!("unknown op {op}"),
    };
    Ok((found, expect.clone()))
}

fn fingerprint(input: &Value) -> Result<Digest, Error> {
    let entry = Entry::try_from(input["entry"].clone())?;
    let mut fingerprint = Fingerprint::of(&entry)
        .salt("model_id", input["model_id"].clone())
        .salt("prompt_version", input["prompt_version"].clone());
    if let (Some(name), Some(version)) = (
        input["server"]["name"].as_str(),
        input["server"]["version"].as_str(),
    ) {
        fingerprint = fingerprint.server(name, version);
    }
    let tools = input["tools"].as_array().unwrap().iter();
    let tools = tools.map(|tool| json!({ "name": tool["name"], "description": tool["description"], "inputSchema": tool["input_schema"] }));
    fingerprint.finish(&Vec::from_iter(tools))
}

fn sha256(text: &str) -> Value {
    let hex: Vec<_> = Sha256::digest(text)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    json!(format!("sha256:{}", hex.concat()))
}

fn describe(error: Error) -> Value {
    match error {
        Error::MissingField { field } => json!({ "kind": "missing_field", "field": field }),
        Error::UnknownField { field } => json!({ "kind": "unknown_field", "field": field }),
        Error::WrongType { field, .. } => json!({ "kind": "wrong_type", "field": field }),
        Error::DuplicateId { id } => json!({ "kind": "duplicate_id", "id": id }),
        Error::EmptyCommand => json!({ "kind": "empty_command" }),
        Error::InvalidId { .. } => json!({ "kind": "invalid_id" }),
        Error::InvalidUrl { .. } => json!({ "kind": "invalid_url" }),
        other => panic!("unexpected error: {other}"),
    }
}
