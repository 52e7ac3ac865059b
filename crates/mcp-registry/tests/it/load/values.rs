//! Variables, command lines and env files.

use mcp_registry::{ProblemKind, WarningKind};
use serde_json::{Value, json};

use super::{load, load_entry, loader, revealed, write};

fn argument(text: &str) -> Result<Value, String> {
    let variables = [
        ("A", "1"),
        ("EMPTY", ""),
        ("LOOP", "${A}"),
        ("HOME", "/home/ada"),
    ];
    let loader = loader(&variables).workspace("/srv/shop/").input("key", "k");
    let config = load_entry(
        &loader,
        "c.json",
        json!({ "command": "run", "args": [text], "env": { "OWN": "x" } }),
    );
    match config.problems.first() {
        Some(problem) => Err(problem.to_string()),
        None => Ok(revealed(config)["command"][1].clone()),
    }
}

#[test]
fn braced_variables_expand_once() {
    for (text, expanded) in [
        ("${A}${env:A}{env:A}", "111"),
        ("${B:-d} ${EMPTY:-d} ${A:-d} ${B:-}.", "d d 1 ."),
        ("${B:-${C:-${A}}}", "1"),
        ("${A:-${UNSET}}", "1"),
        (r#"${B:-{"a":{}}}"#, r#"{"a":{}}"#),
        ("${LOOP}", "${A}"),
        ("${OWN}", "${OWN}"),
        (
            "${input:key} ${workspaceFolderBasename} ${userHome}",
            "k shop /home/ada",
        ),
        ("${B:-~/x}", "/home/ada/x"),
    ] {
        assert_eq!(argument(text).unwrap(), expanded, "{text}");
    }
}

#[test]
fn text_that_is_no_variable_is_kept() {
    for text in [
        "$A",
        "$",
        "${",
        "${A",
        "${}",
        "${1}",
        "${A%.txt}",
        "{A}",
        "{env: 1}",
        "{file: x}",
        r#"{"env":"A"}"#,
        "~",
        "~ada/x",
        "$é{é",
    ] {
        assert_eq!(argument(text).unwrap(), text);
    }
}

#[test]
fn what_cannot_be_resolved_is_named() {
    for (text, cause) in [
        (
            "${TOKEN}",
            "server \"a\": `args[0]`: variable TOKEN is not set",
        ),
        ("${env:OWN}", "variable OWN is not set"),
        ("${input:pin}", "input \"pin\" has no value"),
        (
            "${command:pick}",
            "only the editor can resolve `${command:...}`",
        ),
        ("{file:missing.txt}", "missing.txt: cannot be read"),
    ] {
        let problem = argument(text).unwrap_err();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_header_is_expanded_and_an_input_falls_back_on_its_default() {
    let text = r#"{ "inputs": [{ "id": "team", "default": "shop" }], "servers": { "a": {
        "url": "https://wiki.example/${input:team}", "headers": { "Authorization": "Bearer ${TOKEN}" } } } }"#;
    let entry = revealed(load(&loader(&[("TOKEN", "t")]), "c.json", text).unwrap());
    assert_eq!(entry["url"], "https://wiki.example/shop");
    assert_eq!(entry["headers"], json!({ "Authorization": "Bearer t" }));
}

#[test]
fn a_switched_off_entry_needs_none_of_its_variables() {
    let remote =
        json!({ "disabled": true, "url": "${BASE}/mcp", "headers": { "X-Key": "${input:key}" } });
    assert_eq!(
        revealed(load_entry(&loader(&[]), "c.json", remote))["url"],
        "${BASE}/mcp"
    );
    let stdio = json!({ "enabled": false, "command": "~/run", "args": ["{file:gone}"], "envFile": "${workspaceFolder}/.env" });
    assert_eq!(
        revealed(load_entry(&loader(&[]), "c.json", stdio))["command"],
        json!(["~/run", "{file:gone}"])
    );
}

#[test]
fn a_line_in_command_is_split_with_a_warning() {
    for (line, argv) in [
        (
            r#"run  'a b' --x="c d" """#,
            json!(["run", "a b", "--x=c d", ""]),
        ),
        (r"node C:\srv\index.js", json!(["node", r"C:\srv\index.js"])),
        (
            r#""C:\My Tools\run.exe" -v"#,
            json!([r"C:\My Tools\run.exe", "-v"]),
        ),
        (
            "run ${SPACED} ${B:-c d} 'a|b'",
            json!(["run", "a; b", "c d", "a|b"]),
        ),
    ] {
        let config = load_entry(
            &loader(&[("SPACED", "a; b")]),
            "c.json",
            json!({ "command": line }),
        );
        assert_eq!(*config.warnings[0].kind(), WarningKind::CommandSplit);
        assert_eq!(revealed(config)["command"], argv);
    }
}

#[test]
fn shell_syntax_in_command_is_refused() {
    for line in [
        "a && b",
        "a | b",
        "a; b",
        "a > log",
        "a $(b)",
        "a \"`b`\"",
        "KEY=x run",
        "KEY=/x run",
    ] {
        let config = load_entry(&loader(&[]), "c.json", json!({ "command": line }));
        assert!(
            matches!(config.problems[0].kind(), ProblemKind::ShellSyntax),
            "{line}"
        );
    }
}

#[test]
fn numbers_keep_their_spelling() {
    for (name, text) in [
        (
            "c.json",
            r#"{"mcpServers":{"a":{"command":"run","args":[1.10,123456789012345678901234567890]}}}"#,
        ),
        (
            "c.toml",
            "[mcp_servers.a]\ncommand = 'run'\nargs = [1.10, 123456789012345678901234567890]",
        ),
        (
            "c.yaml",
            "extensions:\n  a:\n    cmd: run\n    args: [1.10, 123456789012345678901234567890]",
        ),
    ] {
        let entry = revealed(load(&loader(&[]), name, text).unwrap());
        assert_eq!(
            entry["command"],
            json!(["run", "1.10", "123456789012345678901234567890"]),
            "{name}"
        );
    }
}

#[test]
fn an_env_file_is_read_as_editors_read_it() {
    let folder = tempfile::tempdir().unwrap();
    let lines = [
        "# remark",
        "export A = two words # remark",
        r"B=C:\new\dir",
        "C='pa$HOME#1'",
        r#"D="x\ny" # remark"#,
        "E=\"first",
        "second\"",
        "F=",
        "source other",
        "G=a#b",
        "H=file",
    ];
    write(folder.path(), "project/.env", lines.join("\r\n"));
    write(folder.path(), "key.txt", " from a file\n");
    let entry = json!({ "command": "run", "envFile": ".env", "env": { "H": "{file:key.txt}" } });
    let path = write(
        folder.path(),
        "c.json",
        json!({ "servers": { "a": entry } }).to_string(),
    );

    let config = loader(&[])
        .workspace(folder.path().join("project"))
        .load(path)
        .unwrap();
    assert_eq!(
        *config.warnings[0].kind(),
        WarningKind::EnvLineSkipped { line: 9 }
    );
    assert_eq!(
        revealed(config)["env"],
        json!({ "A": "two words", "B": r"C:\new\dir", "C": "pa$HOME#1", "D": "x\ny", "E": "first\nsecond", "F": "", "G": "a#b", "H": "from a file" }),
    );
}

#[test]
fn an_unclosed_quote_in_an_env_file_does_not_swallow_the_next_variable() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), ".env", "A=\"SECRET\nB=\"two\"\n");
    let path = write(
        folder.path(),
        "c.json",
        r#"{"servers":{"a":{"command":"run","envFile":".env"}}}"#,
    );
    let error = loader(&[]).load_strict(path).unwrap_err().to_string();
    assert!(
        error.contains(".env: line 1, column 3") && !error.contains("SECRET"),
        "{error}"
    );
}

#[test]
fn a_relative_cwd_is_in_the_workspace() {
    let entry = json!({ "command": "run", "cwd": "tools" });
    let config = load_entry(&loader(&[]).workspace("/srv/shop"), "c.json", entry);
    assert_eq!(
        revealed(config)["cwd"],
        json!(std::path::Path::new("/srv/shop").join("tools"))
    );
}
