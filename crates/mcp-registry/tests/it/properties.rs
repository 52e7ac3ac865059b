use mcp_registry::{Entry, Fingerprint, Lock, RemoteServer, StdioServer, ToolDigest};
use proptest::prelude::*;
use serde_json::{Value, json};

fn value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        ".{0,4}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((".{0,2}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

fn tools() -> impl Strategy<Value = Vec<Value>> {
    let by_name = prop::collection::btree_map("[a-d]", value(), 0..4);
    by_name.prop_map(|tools| {
        tools
            .into_iter()
            .map(|(name, schema)| json!({ "name": name, "inputSchema": schema }))
            .collect()
    })
}

fn reversed_keys(value: &Value) -> Value {
    match value {
        Value::Object(members) => members
            .iter()
            .rev()
            .map(|(key, value)| (key, reversed_keys(value)))
            .collect(),
        Value::Array(items) => items.iter().map(reversed_keys).collect(),
        _ => value.clone(),
    }
}

fn digests(tools: &[Value]) -> Vec<ToolDigest> {
    tools
        .iter()
        .map(|tool| ToolDigest::of(tool).unwrap())
        .collect()
}

proptest! {
    #[test]
    fn credentials_never_change_a_fingerprint(a in "[a-z0-9]{1,12}", b in "[a-z0-9]{1,12}", tools in tools()) {
        let fingerprints = |secret: &str| {
            let stdio = StdioServer::new(["run"]).unwrap().with_env("KEY", secret).unwrap();
            let remote = RemoteServer::new(format!("https://{secret}:{secret}@wiki.example/a@b")).unwrap();
            let entries = [Entry::new("a", stdio), Entry::new("b", remote.with_header("X-Key", secret).unwrap())];
            entries.map(|entry| Fingerprint::of(&entry.unwrap()).finish(&tools).unwrap())
        };
        prop_assert_eq!(fingerprints(&a), fingerprints(&b));
    }

    #[test]
    fn the_order_of_tools_and_keys_never_changes_a_fingerprint(tools in tools()) {
        let entry = Entry::stdio("a", ["run"]).unwrap();
        let reordered: Vec<_> = tools.iter().rev().map(reversed_keys).collect();
        prop_assert_eq!(Fingerprint::of(&entry).finish(&tools), Fingerprint::of(&entry).finish(&reordered));
    }

    #[test]
    fn a_comparison_agrees_with_comparing_the_tools_themselves(pinned in tools(), kept in 0..4_usize, others in tools()) {
        let mut offered: Vec<_> = pinned.iter().take(kept).chain(&others).cloned().collect();
        offered.sort_by_key(|tool| tool["name"].to_string());
        offered.dedup_by_key(|tool| tool["name"].clone());
        let mut lock = Lock::new();
        lock.pin("s", &digests(&pinned));
        let lock: Lock = serde_json::from_value(json!(lock)).unwrap();

        let changes = lock.compare("s", &digests(&offered));
        for name in ["a", "b", "c", "d"] {
            let [old, new] = [&pinned, &offered].map(|tools| tools.iter().find(|tool| tool["name"] == name));
            prop_assert_eq!(changes.added.contains(name), old.is_none() && new.is_some());
            prop_assert_eq!(changes.removed.contains(name), old.is_some() && new.is_none());
            prop_assert_eq!(changes.changed.contains(name), old.zip(new).is_some_and(|(old, new)| old != new));
        }
    }
}
