use std::time::Duration;

use mcp_registry::{
    Entry, Error, NameSyntax, Registry, RemoteServer, StdioServer, ToolFilter, Transport,
};
use serde_json::json;

#[test]
fn every_setting_survives_revealing_and_reading_back() {
    let server = StdioServer::new(["notes-mcp", "--book", "work"]).unwrap();
    let server = server
        .with_env("A", "1")
        .unwrap()
        .without_env("B")
        .unwrap()
        .with_cwd("/srv")
        .unwrap();
    let notes = Entry::new("notes", server)
        .unwrap()
        .with_private(true)
        .with_startup_timeout(Duration::from_millis(1500))
        .with_call_timeout(Duration::from_secs(90))
        .with_tools(ToolFilter {
            allow: Some(vec![]),
            deny: vec!["w*".into()],
            syntax: NameSyntax::Glob,
        })
        .with_inherited_env(["SSH_AUTH_SOCK"])
        .unwrap()
        .with_all_env_inherited();
    let feed = RemoteServer::new("https://feed.example/sse")
        .unwrap()
        .with_header("X-Key", "k")
        .unwrap();
    let feed = Entry::new("feed", Transport::Sse(feed)).unwrap().disabled();
    let registry = Registry::from_entries([notes, feed]).unwrap();

    let text = serde_json::to_string(&registry.reveal()).unwrap();
    assert_eq!(serde_json::from_str::<Registry>(&text).unwrap(), registry);
}

#[test]
fn a_value_of_the_wrong_type_is_not_quoted() {
    for entry in [
        json!("SECRET"),
        json!({ "kind": "stdio", "id": "a", "command": "run --key=SECRET" }),
        json!({ "kind": "stdio", "id": "a", "command": ["run"], "env": "KEY=SECRET" }),
        json!({ "kind": "stdio", "id": "a", "command": ["run"], "env": { "KEY=SECRET": "" } }),
        json!({ "kind": "http", "id": "a", "url": "SECRET://host" }),
        json!({ "kind": "http", "id": "a", "url": "https://host", "headers": { "Authorization: SECRET": "" } }),
    ] {
        let error = serde_json::from_value::<Entry>(entry)
            .unwrap_err()
            .to_string();
        assert!(!error.to_uppercase().contains("SECRET"), "{error}");
    }
}

#[test]
fn text_that_would_escape_its_place_is_refused() {
    let remote = || RemoteServer::new("https://wiki.example").unwrap();
    assert!(
        remote()
            .with_header("Authorization", "Bearer\u{a0}a")
            .is_err()
    );
    assert!(matches!(
        remote().with_header("X-Key", "a\r\nHost: b"),
        Err(Error::InvalidHeaderValue { .. })
    ));
    assert!(matches!(
        remote().with_header("X Key", "a"),
        Err(Error::InvalidHeaderName { .. })
    ));
    assert!(matches!(
        RemoteServer::new("https://wiki.example/a\nb"),
        Err(Error::InvalidUrl { .. })
    ));
    assert!(matches!(
        RemoteServer::new("file:///etc/hosts"),
        Err(Error::InvalidUrl { .. })
    ));
    assert!(matches!(
        StdioServer::new(["run", "a\0b"]),
        Err(Error::Nul { .. })
    ));
    assert!(matches!(
        Entry::stdio("\u{1b}[2J", ["run"]),
        Err(Error::InvalidId { .. })
    ));
    assert_eq!(
        StdioServer::new(["\u{1b}[2J"]).unwrap().to_string(),
        "\\u{1b}[2J"
    );
}

#[test]
fn a_header_replaces_one_in_another_letter_case() {
    let server = RemoteServer::new("https://wiki.example").unwrap();
    let server = server
        .with_header("x-key", "old")
        .unwrap()
        .with_header("X-Key", "new")
        .unwrap();
    assert!(
        server
            .headers()
            .map(|(name, value)| (name, value.reveal()))
            .eq([("X-Key", "new")])
    );
}

#[test]
fn arguments_typed_into_the_program_are_hidden_but_a_real_path_is_shown() {
    let shown = |program: &str| StdioServer::new([program]).unwrap().program();
    assert_eq!(shown("/usr/bin/notes --key SECRET"), "/usr/bin/notes***");
    assert_eq!(shown("https://ada:SECRET@wiki.example"), "https***");

    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("Seed Box");
    std::fs::write(&program, "").unwrap();
    assert_eq!(shown(program.to_str().unwrap()), program.to_str().unwrap());
}

#[test]
fn an_entry_displays_the_names_of_its_variables_and_headers() {
    let notes = StdioServer::new(["notes", "SECRET"])
        .unwrap()
        .with_env("KEY", "SECRET")
        .unwrap();
    let notes = Entry::new("notes", notes)
        .unwrap()
        .with_inherited_env(["AGENT"])
        .unwrap();
    assert_eq!(
        notes.to_string(),
        "notes (stdio: notes ***; variables: AGENT, KEY)"
    );

    let wiki = RemoteServer::new("https://wiki.example/SECRET").unwrap();
    let wiki = Entry::new("wiki", wiki.with_header("X-Key", "SECRET").unwrap()).unwrap();
    assert_eq!(
        wiki.disabled().to_string(),
        "wiki (http: https://wiki.example; headers: X-Key; off)"
    );
}
