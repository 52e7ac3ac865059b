use mcp_registry::file;
use mcp_registry::{ProblemKind, WarningKind};
use serde_json::json;

use super::{file_error, load, load_entry, loader, write};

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
            r#"{"a":{"command":"npx -y","args":["notes"]}}"#,
            WarningKind::CommandNotSplit,
        ),
        (
            r#"{"a":{"command":"./build && ./run"}}"#,
            WarningKind::CommandNotSplit,
        ),
        (
            r#"{"a":{"command":"x","env":{"KEY":"$KEY"}}}"#,
            WarningKind::BareVariableKept,
        ),
        (
            r#"{"a":{"url":"http://h","headers":{"X":"Bearer $KEY"}}}"#,
            WarningKind::BareVariableKept,
        ),
        (
            r#"{"a":{"url":"http://h","bearer_token":"t"}}"#,
            WarningKind::SignInIgnored,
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
        (
            "c.json",
            "{'a': 1}",
            "line 1, column 2: key must be a string; use double quotes",
        ),
        (
            "c.json",
            r#"{"a": 1 "b": 2}"#,
            "line 1, column 9: expected `,` or `}`; add the missing comma",
        ),
        (
            "c.json",
            r#"{"a": run}"#,
            "line 1, column 7: expected value; put text in double quotes",
        ),
        (
            "c.json",
            "{\0}\0",
            "line 1, column 2: key must be a string; save the file as UTF-8",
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
    for path in [r#"a = "C:\Users""#, r#"a = "C:\Program Files""#] {
        assert!(
            file_error("c.toml", path).ends_with("write each backslash twice"),
            "{path}"
        );
    }
    assert!(file_error("c.json", b"{\n\"caf\xe9\": 1}").contains("line 2: not UTF-8"));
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

#[test]
fn a_misspelt_key_is_never_passed_over_in_silence() {
    for (name, text) in [
        (".mcp.json", r#"{"a":{"command":"x"},"b":{"comand":"y"}}"#),
        (
            "c.json",
            r#"{"context_servers":{"a":{"command":"x"},"b":{"comand":"y"}}}"#,
        ),
        (
            "c.json",
            r#"{"mcp":{"a":{"command":["x"]},"b":{"comand":["y"]}}}"#,
        ),
        (
            "c.json",
            r#"{"mcpServers":{"a":{"command":"x"},"b":1,"url":"http://h"}}"#,
        ),
    ] {
        let config = load(&loader(&[]), name, text).unwrap();
        assert!(config.registry.ids().eq(["a"]), "{text}");
        assert_eq!(config.problems[0].id(), Some("b"), "{text}");
    }
    let config = load(&loader(&[]), ".cursor/mcp.json", r#"{"mcpservers":{}}"#).unwrap();
    assert_eq!(*config.warnings[0].kind(), WarningKind::NoServerSection);
}

#[test]
fn a_secret_that_reads_as_a_name_is_not_shown() {
    let folder = tempfile::tempdir().unwrap();
    let key = write(
        folder.path(),
        ".env",
        "KEY=-----BEGIN KEY-----\nab/cd\nSECRET==\n-----END KEY-----",
    );
    for config in [
        load_entry(
            &loader(&[]),
            "c.json",
            json!({ "command": "run", "envFile": key }),
        ),
        load_entry(
            &loader(&[]),
            ".gemini/settings.json",
            json!({ "command": "run", "env": { "A": "pa$$SECRET" } }),
        ),
        load(
            &loader(&[]),
            "c.yaml",
            "extensions: {a: {cmd: run, envs: {KEY:SECRET}}}",
        )
        .unwrap(),
    ] {
        assert_eq!(config.registry.len() + config.problems.len(), 1);
        assert!(!format!("{config:?}").contains("SECRET"), "{config:?}");
    }
}
