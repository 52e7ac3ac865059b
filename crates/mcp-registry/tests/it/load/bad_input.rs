use std::fs::File;

use mcp_registry::file::{self, FileErrorKind, MAX_BYTES};
use mcp_registry::{ProblemKind, WarningKind};
use serde_json::json;

use super::{load, load_entry, loader, write};

fn file_error(name: &str, contents: impl AsRef<[u8]>) -> String {
    load(&loader(&[]), name, contents).unwrap_err().to_string()
}

#[test]
fn a_bad_entry_is_named_with_its_key_and_the_others_load() {
    for (entry, cause) in [
        (json!({ "args": [] }), "has neither `command` nor `url`"),
        (json!("run"), "must be an object"),
        (
            json!({ "type": "http", "command": "run" }),
            "`url`: is missing",
        ),
        (json!({ "type": "ws", "url": "ws://h" }), "`type`: must be"),
        (
            json!({ "url": "unix:///run/a.sock" }),
            "`url`: invalid URL (only http and https",
        ),
        (
            json!({ "command": "run", "args": "-v" }),
            "`args`: must be a list",
        ),
        (
            json!({ "command": "run", "args": ["a", null] }),
            "`args[1]`: must be text",
        ),
        (json!({ "command": "run 'a" }), "`command`: has a quote"),
        (json!({ "command": [] }), "`command`: the command is empty"),
        (
            json!({ "command": "run", "disabled": "true" }),
            "`disabled`: must be true or false",
        ),
        (
            json!({ "command": "run", "disabledTools": "wipe" }),
            "`disabledTools`: must be a list",
        ),
        (
            json!({ "command": "run", "tool_timeout_sec": -1 }),
            "`tool_timeout_sec`: must be a number",
        ),
        (
            json!({ "command": "run", "envFile": "gone.env" }),
            "gone.env: cannot be read",
        ),
    ] {
        let text = format!(
            r#"{{"mcpServers":{{"z":{{"command":"run"}},"bad":{entry},"a":{{"url":"http://h"}}}}}}"#
        );
        let config = load(&loader(&[]), "c.json", text).unwrap();
        assert!(config.registry.ids().eq(["z", "a"]), "{entry}");
        let error = config.strict().unwrap_err().to_string();
        assert!(
            error.contains("c.json: server \"bad\": ") && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_repeated_id_loads_neither_entry() {
    let config = load(
        &loader(&[]),
        "c.yaml",
        "extensions:\n  a: {cmd: x}\n  a: {cmd: y}\n  b: {cmd: z}",
    )
    .unwrap();
    assert!(config.registry.ids().eq(["b"]));
    assert!(matches!(
        config.problems[0].kind(),
        ProblemKind::DuplicateId
    ));
    assert!(
        file_error("c.toml", "[mcp_servers.atlas]\n[mcp_servers.atlas]")
            .contains("line 2, column 14: duplicate key atlas")
    );
}

#[test]
fn what_is_passed_over_is_warned_of() {
    for (text, warning) in [
        (
            r#"{"mcpservers":{"a":{"command":"x"}}}"#,
            WarningKind::NoServerSection,
        ),
        (
            r#"{"a":{"command":"x","args":[],"args":["-v"]}}"#,
            WarningKind::RepeatedKey,
        ),
        (
            r#"{"a":{"command":"/bin/x -v"}}"#,
            WarningKind::CommandNotSplit,
        ),
        (
            r#"{"a":{"url":"http://h","headersHelper":"get-token"}}"#,
            WarningKind::SignInIgnored,
        ),
    ] {
        assert_eq!(
            *load(&loader(&[]), "c.json", text).unwrap().warnings[0].kind(),
            warning
        );
    }
}

#[test]
fn a_syntax_error_gives_line_and_column() {
    for (name, text, place) in [
        (
            "c.json",
            "{\n/* one\ntwo */ \"é\": oops }",
            "line 3, column 13: expected value",
        ),
        (
            "c.json",
            "{ // remark\r\n\"a\": /x }\r\n",
            "line 2, column 6: a `/`",
        ),
        (
            "c.json",
            "{\"a\" 1,\n\"b\": /x }",
            "line 1, column 6: expected `:`",
        ),
        (
            "c.json",
            r#"{"a":"C:\Users"}"#,
            "line 1, column 10: invalid escape; write each backslash twice",
        ),
        ("c.json", "{}\n{}", "line 2, column 1: trailing characters"),
        ("c.json", "{\"a\":\n", "line 2, column 1: EOF"),
        (
            "c.json",
            "```json\n{}\n```",
            "line 1, column 1: expected value; remove the Markdown fence",
        ),
        (
            "c.json",
            "{“a”: 1}",
            "line 1, column 2: key must be a string; replace the curly quotes",
        ),
        (
            "c.json",
            "{\"a\":\u{a0}1}",
            "line 1, column 6: expected value; remove the invisible",
        ),
        ("c.toml", "a = 1\nb = oops", "line 2, column 5"),
        ("c.yaml", "a: 1\nb: c: d", "line 2, column 5"),
        ("c.json", "[]", "the top level must be an object"),
        (
            "c.json",
            r#"{"mcpServers":[{"command":"x"}]}"#,
            "`mcpServers` must be an object",
        ),
    ] {
        let error = file_error(name, text);
        assert!(error.contains(&format!("{name}: {place}")), "{error}");
    }
    assert!(file_error("c.json", b"{\n\"caf\xe9\": 1}").contains("line 2: not UTF-8"));
}

#[test]
fn a_folder_or_a_huge_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(
        loader(&[]).load(folder.path()).unwrap_err().kind(),
        FileErrorKind::Folder
    ));
    let huge = folder.path().join("c.json");
    File::create(&huge)
        .unwrap()
        .set_len(MAX_BYTES as u64 + 1)
        .unwrap();
    assert!(matches!(
        loader(&[]).load(huge).unwrap_err().kind(),
        FileErrorKind::TooLarge
    ));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    assert!(matches!(
        loader(&[]).load(&pipe).unwrap_err().kind(),
        FileErrorKind::NotRegular
    ));
    let config = load_entry(
        &loader(&[]),
        "c.json",
        json!({ "command": "run", "envFile": pipe }),
    );
    assert!(config.problems[0].to_string().contains("is a pipe"));
}

#[test]
fn expansion_past_the_limit_is_refused() {
    let levels = (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
    assert!(
        file_error(
            "c.yaml",
            format!("a0: &a0 []\n{}", String::from_iter(levels))
        )
        .contains("64 MiB")
    );

    let big = "x".repeat(1 << 20);
    let text =
        json!({ "a": { "command": "run", "args": ["${BIG}".repeat(100_000)], "disabled": true } });
    let error = load(&loader(&[("BIG", &big)]), "c.json", text.to_string()).unwrap_err();
    assert!(matches!(error.kind(), FileErrorKind::ExpandsTooFar));
}

#[test]
fn deep_nesting_is_an_error_and_never_a_crash() {
    let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
    assert!(file_error("c.toml", format!("a = {deep}")).contains("line 1"));
    assert!(file_error("c.yaml", format!("a: {deep}")).contains("line 1"));
    assert!(file_error("c.yaml", "- ".repeat(50_000)).contains("128 deep"));
    assert!(file_error("c.yaml", "a: &a [*a]").contains("its own anchor"));

    let config = load(
        &loader(&[]),
        "c.json",
        format!(r#"{{"a":{{"command":"run","args":{deep}}}}}"#),
    )
    .unwrap();
    assert_eq!(config.problems[0].key(), Some("args[0]"));
    let defaults = format!("{}{}", "${A:-".repeat(10_000), "}".repeat(10_000));
    let config = load_entry(&loader(&[]), "c.json", json!({ "command": defaults }));
    assert!(matches!(
        config.problems[0].kind(),
        ProblemKind::NestedTooDeep
    ));
}

#[test]
fn any_toml_file_can_be_read_with_the_same_care() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text| {
        file::read_toml::<std::collections::BTreeMap<String, u8>>(write(
            folder.path(),
            "p.toml",
            text,
        ))
    };
    assert_eq!(read("\u{feff}a = 1\r\n").unwrap()["a"], 1);
    assert!(
        read("a = 1\nb = true")
            .unwrap_err()
            .to_string()
            .contains("p.toml: line 2, column 5")
    );
}
