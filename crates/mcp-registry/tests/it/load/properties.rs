use mcp_registry::{Config, Fingerprint, Lock, ToolDigest};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;

use super::{load, load_entry, loader, revealed, write};

/// `@@` is where a secret goes, in good entries and in bad ones. Variable `KEY` and input `key` hold it too.
const PLACES: &[(&str, &str)] = &[
    (
        "c.json",
        r#"{"a":{"command":"run","args":["@@","-e","KEY=${KEY}","${input:key}"],"env":{"A":"@@","B":"${UNSET:-@@}"}}}"#,
    ),
    (
        "c.json",
        r#"{"a":{"command":"run --key @@"},"b":{"command":"/bin/run @@"},"c":{"command":"KEY=@@ run"},"d":{"command":"run '@@"}}"#,
    ),
    (
        "c.json",
        r#"{"a":{"url":"https://@@:@@@h.example/@@?key=@@#@@","headers":{"A":"Bearer @@","B":"${KEY}"}}}"#,
    ),
    (
        "c.json",
        r#"{"a":{"url":"@@"},"b":{"url":"@@://h"},"c":{"url":"https://h:@@/"},"d":{"url":"${UNSET}/@@","disabled":true}}"#,
    ),
    (
        "c.json",
        r#"{"a":{"url":"http://h","headers":{"A":"@@\n@@"}},"b":{"url":"http://h","headers":{"A: @@":""}},"c":{"url":"http://h","headers":"@@"}}"#,
    ),
    (
        "c.json",
        r#"{"a":{"command":"run","env":{"A":["@@"]}},"b":{"command":"run","env":{"A=@@":""}},"c":{"command":"run","args":"@@"}}"#,
    ),
    (
        "c.json",
        r#"{"mcpServers":{"a":"@@","b":{"type":"@@"},"c":{"command":"run","args":["@@\u0000"]},"d":{"command":"run","disabled":"@@"}}}"#,
    ),
    (
        "c.json",
        r#"{"mcpServers":{"a":{"command":"run","trust":true,"env":{"A":"pa$@@"}}},"projects":"@@"}"#,
    ),
    (
        "c.json",
        r#"{"servers":{"a":{"command":"run","envFile":"vars"},"b":{"command":"run","args":["{file:vars}"]}},"inputs":[{"id":"i","default":"@@"}]}"#,
    ),
    ("c.json", r#"{"mcpServers":"@@"}"#),
    ("c.json", r#""@@""#),
    ("c.json", r#"{"a":{"env":{"A": @@}}}"#),
    (
        "c.toml",
        "[mcp_servers.a]\ncommand = 'run'\nenv = { A = '@@' }\n[mcp_servers.b]\nurl = 'http://h'\nbearer_token_env_var = '@@'",
    ),
    ("c.toml", "[mcp_servers.a.env]\nA = @@"),
    (
        "c.yaml",
        "extensions:\n  a: {cmd: run, args: [@@], envs: {A: '@@'}}\n  b: {cmd: run, env_keys: ['@@']}",
    ),
    ("c.yaml", "extensions:\n  a:\n    envs:\n      A: *@@"),
    ("c.yaml", "extensions:\n  a:\n    envs:\n      A: \"@@\\q@@"),
];

/// All that can be printed or written without asking for secrets.
fn everything_shown(config: &Config) -> String {
    let mut shown = format!("{config:?} {config:#?} {}", config.registry);
    shown.extend(config.problems.iter().map(ToString::to_string));
    shown.extend(config.warnings.iter().map(ToString::to_string));
    let mut lock = Lock::new();
    for entry in &config.registry {
        shown += &format!("{} {:?}", json!(entry.summary()), Fingerprint::of(entry));
        lock.pin(
            entry.id(),
            [&ToolDigest::of(&json!({ "name": "t" })).unwrap()],
        );
    }
    let path = config.path.with_file_name("lock");
    lock.write(&path).unwrap();
    shown + &std::fs::read_to_string(path).unwrap()
}

proptest! {
    #[test]
    fn a_secret_never_shows((name, text) in select(PLACES), secret in "zq[A-Z][a-zA-Z0-9]{8,20}", cut in any::<Option<Index>>()) {
        let mut text = text.replace("@@", &secret);
        if let Some(cut) = cut {
            text.truncate(cut.index(text.len()));
        }
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "vars", format!("A={secret}\n{secret}\n"));
        let loader = loader(&[("KEY", &secret)]).input("key", &secret);
        let shown = match loader.load(write(folder.path(), name, text)) {
            Ok(config) => everything_shown(&config),
            Err(error) => format!("{error} {error:?}"),
        };
        let shown = format!("{shown} {loader:?}").to_lowercase();
        prop_assert!(!shown.contains(&secret[..8].to_lowercase()), "{}", shown);
    }

    #[test]
    fn a_rotated_secret_never_changes_a_fingerprint(old in "[a-z0-9]{1,12}", new in "[a-z0-9]{1,12}") {
        let fingerprints = |secret: &str| {
            let text = r#"{"a":{"command":"run","args":["--key=${KEY}","${input:key}","${UNSET:-@@}"],"env":{"A":"@@"}},
                "b":{"url":"https://ada:@@@h.example/${KEY}?key={env:KEY}","headers":{"A":"@@"}},"c":{"command":"run ${KEY}"}}"#;
            let loader = loader(&[("KEY", secret)]).input("key", secret);
            let registry = load(&loader, "c.json", text.replace("@@", secret)).unwrap().strict().unwrap();
            Vec::from_iter(registry.iter().map(|entry| Fingerprint::of(entry).finish([]).unwrap()))
        };
        prop_assert_eq!(fingerprints(&old), fingerprints(&new));
    }

    #[test]
    fn a_variables_value_arrives_as_it_is(value in "[^\\x00]{0,16}") {
        let entry = json!({ "command": "run -k=${KEY}", "env": { "A": "${UNSET:-${KEY}}" } });
        let entry = revealed(load_entry(&loader(&[("KEY", &value)]), "c.json", entry));
        prop_assert_eq!(&entry["command"], &json!(["run", format!("-k={value}")]));
        prop_assert_eq!(&entry["env"]["A"], &json!(value));
    }

    #[test]
    fn any_text_gives_an_entry_or_a_problem(text in r#"(\$|\{|\}|:-|env:|input:|A|é|~/| |"|'|\\|=|\n){0,12}"#) {
        let entry = json!({ "command": text, "env": { "B": text }, "cwd": text, "trust": true });
        let config = load_entry(&loader(&[("A", "1")]), "c.json", entry);
        prop_assert_eq!(config.registry.len() + config.problems.len(), 1);
    }
}
