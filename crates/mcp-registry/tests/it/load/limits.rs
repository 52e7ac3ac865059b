use std::fs::File;

use mcp_registry::ProblemKind;
use mcp_registry::file::{self, FileErrorKind, MAX_BYTES};
use serde_json::json;

use super::{file_error, load, load_entry, loader, write};

const MAX_VALUES: usize = 2_000_000;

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
fn millions_of_tiny_values_are_refused_wherever_they_would_be_kept() {
    let folder = tempfile::tempdir().unwrap();
    let env_file = write(folder.path(), ".env", "a=\n".repeat(MAX_VALUES));
    for entry in [
        format!(r#""command":"run","args":[{}1]"#, "1,".repeat(MAX_VALUES)),
        format!(r#""command":"{}""#, "a ".repeat(MAX_VALUES)),
        format!(r#""command":"run","envFile":{}"#, json!(env_file)),
    ] {
        let error = file_error("c.json", format!(r#"{{"a":{{{entry}}}}}"#));
        assert!(error.contains("limit of 2000000 values"), "{error}");
    }

    let members = String::from_iter((0..20_000).map(|n| format!("k{n}: 1, ")));
    let merges = format!("a: {}{{{members}}}{}", "{<<: ".repeat(110), "}".repeat(110));
    assert!(file_error("c.yaml", merges).contains("limit of 2000000 values"));
}

#[test]
fn json_values_outside_the_servers_are_not_counted() {
    let history = "1,".repeat(MAX_VALUES);
    let text =
        format!(r#"{{"cache":{{"items":[{history}1]}},"servers":{{"a":{{"command":"run"}}}}}}"#);
    assert_eq!(
        load(&loader(&[]), "c.json", text).unwrap().registry.len(),
        1
    );
}

#[test]
fn what_a_parser_would_hold_in_memory_is_refused_before_it_does() {
    let flow = format!("a: [[{}]]", "1,".repeat(600_000));
    assert!(file_error("c.yaml", flow).contains("limit of 500000 punctuation marks"));
    assert!(file_error("c.toml", "\n".repeat(6_000_001)).contains("limit of 6000000 TOML tokens"));

    let tables = String::from_iter((0..50_001).map(|n| format!("k{n}.a.a.a.a.a.a.a.a = 1\n")));
    assert!(file_error("c.toml", &tables).contains("limit of 400000 TOML tables"));
    let folder = tempfile::tempdir().unwrap();
    let error = file::read_toml::<serde_json::Value>(write(folder.path(), "p.toml", tables));
    assert!(matches!(
        error.unwrap_err().kind(),
        FileErrorKind::TooMany { .. }
    ));
}

#[test]
fn an_included_file_that_is_no_text_counts_each_time_it_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = vec![b'a'; MAX_BYTES / 8];
    bytes.push(0xff);
    write(folder.path(), "blob", bytes);
    let servers: serde_json::Value = (0..10)
        .map(|n| (format!("s{n}"), json!({ "command": "{file:blob}" })))
        .collect();
    let error = loader(&[])
        .load(write(folder.path(), "c.json", servers.to_string()))
        .unwrap_err();
    assert!(matches!(error.kind(), FileErrorKind::ExpandsTooFar));
}

#[test]
fn dotted_keys_in_inline_tables_cannot_nest_past_the_limit() {
    let level = format!("{{ {}a = ", "a.".repeat(70));
    let text = format!("a = {}1{}", level.repeat(70), " }".repeat(70));
    let folder = tempfile::tempdir().unwrap();
    let error = file::read_toml::<serde_json::Value>(write(folder.path(), "p.toml", text));
    assert!(error.unwrap_err().to_string().contains("128 deep"));

    let wide = format!("a = [{}]", "{ b.c = 1.5 }, ".repeat(200));
    assert!(load(&loader(&[]), "c.toml", wide).is_ok());
}

#[test]
fn a_long_run_of_yaml_comments_is_no_burden() {
    let text = "#\r\n".repeat(510_000) + "extensions: {a: {cmd: run}}";
    assert_eq!(
        load(&loader(&[]), "c.yaml", text).unwrap().registry.len(),
        1
    );
}

#[test]
fn too_many_servers_are_refused_before_any_is_built() {
    let text = format!(
        r#"{{"mcpServers":{{{}"a":1}}}}"#,
        r#""a":1,"#.repeat(500_000)
    );
    assert!(file_error("c.json", text).contains("limit of 500000 servers"));
}
