use mcp_toolconfig::{Level, Server, Tool};
use mcp_toolkit_rmcp::policy_file::{Error, PolicyFile, Run};

const POLICY: &str = r#"
deny = ["delete_*"]

[server.files]
roots = ["~/projects"]
path_args = ["path", "paths"]
private = true
inherit_env = ["SSH_AUTH_SOCK"]

[profile.support]
servers = ["tracker", "files"]
allow = ["tracker__*", "read_*"]

[profile.triage]
parent = "support"
read_only = true
"#;

fn read(contents: impl AsRef<[u8]>) -> Result<PolicyFile, Error> {
    crate::save_and_read(tempfile::tempdir().unwrap().path(), contents)
}

#[test]
fn the_top_the_profiles_and_the_run_are_levels_in_that_order() {
    let run = Run::new()
        .profile("triage")
        .level(Level::new().deny(["read_mail"]).unwrap());
    let policy = read(POLICY).unwrap().policy(&run).unwrap();
    assert!(
        policy
            .levels()
            .map(|(name, _)| name)
            .eq(["global", "support", "triage", "run"])
    );
    for (server, name, is_reader, allowed, level) in [
        ("tracker", "get", true, true, "support"),
        ("tracker", "delete_all", true, false, "global"),
        ("web", "read_page", true, false, "support"),
        ("tracker", "close", false, false, "triage"),
        ("files", "read_mail", true, false, "run"),
    ] {
        let decision = policy.decide(
            Tool::new(name)
                .on_server(Server::new(server))
                .with_read_only_hint(is_reader),
        );
        assert_eq!(
            (decision.is_allowed(), decision.level()),
            (allowed, Some(level)),
            "{name}"
        );
    }
}

#[test]
fn an_empty_file_allows_everything_and_each_key_at_the_top_narrows_it() {
    let tool = Tool::new("save").on_server(Server::new("files"));
    let allows = |text: &str| {
        read(text)
            .unwrap()
            .policy(&Run::new())
            .unwrap()
            .allows(tool)
    };
    assert!(allows(""));
    for text in [
        "allow = []",
        "deny = 'save'",
        "servers = 'none'",
        "read_only = true",
    ] {
        assert!(!allows(text), "{text}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    let utf16: Vec<_> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [marked.into_bytes(), utf16] {
        assert_eq!(read(contents).unwrap(), POLICY.parse().unwrap());
    }
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    for (text, line, cause) in [
        ("\nalow = []", 2, "`alow`"),
        ("[server.a]\nroot = ['.']", 2, "`root`"),
        ("[server.a]\ndeny = ['x']", 2, "`deny`"),
        ("[profile.a]\nreadonly = true", 2, "`readonly`"),
        ("[profile.a]\nroots = ['.']", 2, "`roots`"),
        ("[profile.a]\nparent = 'b'", 1, "unknown parent"),
        ("deny = ['a']\ndeny = ['b']", 2, "duplicate key"),
        ("deny = ['a, b']", 1, "looks like a list"),
        ("read_only = 'yes'", 1, "boolean"),
    ] {
        let error = read(text).unwrap_err().to_string();
        assert!(
            error.contains(&format!("policy.toml: line {line}")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn an_unknown_profile_is_refused_with_the_known_ones() {
    let error = read(POLICY)
        .unwrap()
        .policy(&Run::new().profile("trage"))
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"unknown profile "trage". Profiles: "support", "triage""#
    );
}
