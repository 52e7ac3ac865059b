use mcp_schema_mutation::{ConversationId, Injection, JsonObject, Taken};
use serde_json::{Value, json};

use crate::support::object;

const ID: &str = "0198c2f4-7a10-7b3e-9c55-1d2e3f405162";

fn send(injection: &Injection, id: Value) -> Taken {
    injection
        .ownership(&JsonObject::new())
        .take(&mut object(json!({ "conversation_id": id })))
}

#[test]
fn a_uuid_v7_is_kept_in_lower_case() {
    for sent in [ID, " 0198C2F4-7A10-7B3E-9C55-1D2E3F405162\n"] {
        let taken = send(&Injection::all(), json!(sent));
        assert_eq!(json!(taken.id_to_return()), ID);
        assert!(!taken.is_new_conversation());
    }
}

#[test]
fn anything_else_gets_a_fresh_id_that_is_kept_next_time() {
    let mut seen = std::collections::HashSet::from([ID.parse().unwrap()]);
    for sent in [
        json!("0198c2f4-7a10-4b3e-9c55-1d2e3f405162"),
        json!("0198c2f4-7a10-7b3e-cc55-1d2e3f405162"),
        json!(ID.replace('-', "")),
        json!(format!("{{{ID}}}")),
        json!(format!("urn:uuid:{ID}")),
        json!("chat-1"),
        json!(""),
        json!(null),
        json!(7),
    ] {
        let taken = send(&Injection::all(), sent.clone());
        let id = taken.conversation_id().unwrap();
        assert!(taken.is_new_conversation() && seen.insert(id), "{sent}");
        assert_eq!(
            send(&Injection::all(), json!(id)).conversation_id(),
            Some(id)
        );
        assert!(serde_json::from_value::<ConversationId>(sent).is_err());
    }
}

#[test]
fn the_text_block_is_plain_data() {
    let id: ConversationId = ID.parse().unwrap();
    assert_eq!(
        id.to_text(),
        r#"{"conversation_id":"0198c2f4-7a10-7b3e-9c55-1d2e3f405162"}"#
    );
}

#[test]
fn mirroring_adds_a_member_and_overwrites_nothing() {
    let id: ConversationId = ID.parse().unwrap();
    let mut result = json!({ "a": 1 });
    assert!(id.mirror(&mut result));
    assert_eq!(
        result,
        json!({ "a": 1, "_mcp_instructions": { "conversation_id": ID } })
    );

    for original in [
        json!({ "_mcp_instructions": "mine" }),
        json!([1]),
        json!(null),
    ] {
        let mut result = original.clone();
        assert!(!id.mirror(&mut result));
        assert_eq!(result, original);
    }
}

#[test]
fn with_returning_off_the_id_is_still_known() {
    let injection = Injection::all().return_conversation_id(false);
    let taken = send(&injection, json!(ID));
    assert_eq!(
        (json!(taken.conversation_id()), taken.id_to_return()),
        (json!(ID), None)
    );
    assert!(
        !injection
            .ownership(&JsonObject::new())
            .returns_conversation_id()
    );
}

#[test]
fn a_tool_with_its_own_conversation_id_gets_none_of_ours() {
    let ownership = Injection::all().ownership(&object(json!({ "required": ["conversation_id"] })));
    let taken = ownership.take(&mut object(json!({ "conversation_id": ID })));
    assert_eq!(
        (taken.conversation_id(), taken.id_to_return()),
        (None, None)
    );
    assert!(!ownership.returns_conversation_id());
}
