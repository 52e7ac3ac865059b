use serde_json::json;

use crate::support::{HOSTILE, Run, Site, each, entry, file_tools};

#[test]
fn the_page_says_what_becomes_of_each_tool() {
    let site = Site::new();
    site.config(json!({ "files": entry(&["--tools-only", "--tools", &file_tools()]) }));
    site.write(
        "policy.toml",
        "deny = ['save', 'serch']\n[server.files]\nroots = ['.']\nprivate = true",
    );
    let ended = site
        .run("tools --config mcp.json --policy policy.toml --inject context")
        .exits(0);
    assert_eq!(
        ended.stdout,
        r#"SERVER  TOOLS  PRIVATE  STATUS
files   3      yes      ready

TOOL           ALLOWED  GAINS            GUARDED  WHY
files__read    yes      context, fields  path
files__save    no                                 denied by "save" at level "global"
files__search  yes      context                   fields skipped: the tool has this name in `properties`

deny rule "serch" at level "global" matches no tool; nearest: "files__search", "files__read", "files__save"

2 of 3 tools allowed
"#
    );
}

#[test]
fn json_has_servers_tools_and_unmatched_rules() {
    let ended = Site::new()
        .lone(
            "tools --json --read-only --deny fetch",
            &["--tools", &file_tools()],
        )
        .run();
    let listing = ended.exits(0).says("\"fetch\"").json();
    assert_eq!(
        (
            &listing["servers"][0]["id"],
            &listing["servers"][0]["status"]
        ),
        (&json!("mock-server"), &json!("ready"))
    );
    assert_eq!(each(&listing["tools"], "name"), ["read", "save", "search"]);
    assert_eq!(each(&listing["tools"], "server"), ["mock-server"; 3]);
    assert_eq!(each(&listing["tools"], "allowed"), [true, false, false]);
    assert!(
        listing["tools"][1]["reason"]
            .as_str()
            .unwrap()
            .contains("readOnlyHint")
    );
    assert_eq!(listing["unmatched"], json!(["fetch"]));
}

#[test]
fn a_failed_server_or_a_bad_entry_costs_only_itself() {
    let site = Site::new();
    for (other, cause) in [
        (entry(&["--fail", "no disk"]), "failed: ended"),
        (json!({}), "has neither"),
    ] {
        site.config(json!({ "files": entry(&["--tools", &file_tools()]), "other": other }));
        let listing = site
            .run("tools --json --config mcp.json --deny other__drop")
            .exits(1)
            .json();
        assert_eq!(each(&listing["servers"], "state"), ["ready", "failed"]);
        assert!(
            listing["servers"][1]["status"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{listing}"
        );
        assert_eq!(each(&listing["tools"], "allowed"), [true; 3]);
    }
}

#[test]
fn a_server_that_never_answers_is_given_up() {
    let ended = Site::new()
        .lone("tools --startup-timeout 0.2", &["--wait-for", "never"])
        .run();
    ended.exits(1).says("did not finish starting within 200ms");
}

#[test]
fn a_profile_starts_only_its_servers() {
    let site = Site::new();
    site.config(json!({ "a": entry(&[]), "b": entry(&["--journal", site.journal().path()]) }));
    site.write("policy.toml", "[profile.only_a]\nservers = ['a']");
    let listing = site
        .run("tools --json --config mcp.json --policy policy.toml --profile only_a")
        .exits(0)
        .json();
    assert_eq!(each(&listing["servers"], "state"), ["ready", "excluded"]);
    assert!(site.journal().pids().is_empty());
}

#[test]
fn a_server_cannot_drive_the_terminal() {
    let site = Site::new();
    let tools = json!([{ "name": HOSTILE, "inputSchema": { "properties": { format!("{HOSTILE}_path"): {} } } }]);
    for arguments in [
        "tools --root . --deny z",
        "tools --json --deny z",
        "pin --lock tools.lock",
    ] {
        site.lone(arguments, &["--junk", "--tools", &tools.to_string()])
            .run()
            .exits(0)
            .is_inert();
        site.lone(arguments, &["--fail", HOSTILE])
            .run()
            .exits(1)
            .is_inert();
    }
}

#[test]
fn a_rule_can_name_a_lone_command() {
    let site = Site::new();
    site.write(
        "policy.toml",
        "servers = ['files']\nallow = ['files__read', 'save']",
    );
    let tools = |flags| {
        let arguments = format!("tools --json --name files --policy policy.toml {flags}");
        site.lone(&arguments, &["--tools", &file_tools()]).run()
    };
    let listing = tools("").exits(0).json();
    assert_eq!(each(&listing["tools"], "allowed"), [true, true, false]);
    assert_eq!(listing["unmatched"], json!([]));
    let listing = tools("--deny files__save").exits(0).json();
    assert_eq!(each(&listing["tools"], "allowed"), [true, false, false]);
    tools("--deny notes__save").refuses("before `__`");
}
