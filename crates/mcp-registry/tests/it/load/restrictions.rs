//! Every way to switch a server or a tool off is honoured, or costs the entry.

use mcp_registry::{Config, Entry, Environment, Loader, Platform, WarningKind};
use serde_json::{Value, json};

use super::{file_error, load, load_entry, loader, revealed, write};

const SERVERS: &str = r#"{"gh":{"command":"run"},"other":{"command":"run"}}"#;

/// Writes the files under a home folder, and loads the first. `SERVERS` stands for two servers.
fn load_among(files: &[(&str, &str)]) -> Config {
    let home = tempfile::tempdir().unwrap();
    let shop = json!(home.path().join("shop")).to_string();
    let paths: Vec<_> = files
        .iter()
        .map(|(name, text)| {
            write(
                home.path(),
                name,
                text.replace("SERVERS", SERVERS).replace("SHOP", &shop),
            )
        })
        .collect();
    let environment = Environment::empty_on(Platform::Linux).with("HOME", home.path());
    Loader::new(environment).load(&paths[0]).unwrap()
}

/// `"off"`, or the allow and deny lists.
fn state(config: &Config, id: &str) -> Value {
    let entry = config
        .registry
        .get(id)
        .unwrap_or_else(|| panic!("{:?}", config.problems));
    match entry.is_enabled() {
        true => json!([entry.tools().allow, entry.tools().deny]),
        false => json!("off"),
    }
}

/// Checks what becomes of `gh`, and that `other` is untouched.
#[track_caller]
fn check(files: &[(&str, &str)], expected: Value) {
    let config = load_among(files);
    assert_eq!(state(&config, "gh"), expected);
    assert_eq!(state(&config, "other"), json!([null, []]));
}

#[test]
fn opencode_permissions_hide_tools() {
    let in_project = |rules: &str, expected| {
        check(
            &[(
                "shop/opencode.json",
                &format!(r#"{{"mcp":SERVERS,{rules}}}"#),
            )],
            expected,
        );
    };
    let denied = || json!([null, ["delete*"]]);
    in_project(
        r#""permission":{"gh_delete*":"deny","edit":"deny"}"#,
        denied(),
    );
    in_project(r#""permission":{"GH_delete*":{"*":"deny"}}"#, denied());
    in_project(
        r#""permissions":[{"action":"gh_delete*","resource":"*","effect":"deny"}]"#,
        denied(),
    );
    in_project(
        r#""agent":{"build":{"permission":{"gh_delete*":"deny"}},"plan":{"tools":{"*":false}}}"#,
        denied(),
    );
    in_project(
        r#""permission":{"gh_*":"deny","gh_get":"ask"}"#,
        json!([["get"], []]),
    );
    in_project(
        r#""tools":{"gh_x":false},"permission":{"gh_x":"allow"}"#,
        json!([null, []]),
    );
    in_project(
        r#""tools":{"gh*":true,"gh_x":false},"permission":{"gh*":"allow"}"#,
        json!([null, ["x"]]),
    );

    let user = (
        ".config/opencode/opencode.json",
        r#"{"permission":{"gh_a":"deny","gh_b":"deny"}}"#,
    );
    let project = (
        "shop/opencode.json",
        r#"{"mcp":SERVERS,"permission":{"gh_b":"allow"}}"#,
    );
    check(&[project, user], json!([null, ["a"]]));
    let nothing = load_among(&[("opencode.json", r#"{"mcp":SERVERS,"permission":"deny"}"#)]);
    assert_eq!(state(&nothing, "gh"), json!([[], []]));
}

#[test]
fn zed_permissions_and_profiles_hide_tools() {
    let gh = |agent: &str| {
        let user = (
            ".config/zed/settings.json",
            &*format!(r#"{{"agent":{agent}}}"#),
        );
        state(
            &load_among(&[
                ("shop/.zed/settings.json", r#"{"context_servers":SERVERS}"#),
                user,
            ]),
            "gh",
        )
    };
    assert_eq!(
        gh(
            r#"{"tool_permissions":{"tools":{"mcp:gh:delete_repo":{"default":"deny"},"mcp:other:x":{"default":"deny"}}}}"#
        ),
        json!([null, ["delete_repo"]])
    );
    assert_eq!(
        gh(
            r#"{"tool_permissions":{"default":"deny","tools":{"mcp:gh:get":{"default":"confirm"}}}}"#
        ),
        json!([["get"], []])
    );
    assert_eq!(
        gh(
            r#"{"default_profile":"p","profiles":{"p":{"context_servers":{"gh":{"tools":{"get":true}}}}}}"#
        ),
        json!([["get"], []])
    );
    assert_eq!(gh(r#"{"default_profile":"ask"}"#), json!([[], []]));
    assert_eq!(
        gh(r#"{"profiles":{"write":{"tools":{}}}}"#),
        json!([null, []])
    );
}

#[test]
fn geminis_settings_and_policies_hold_for_a_projects_servers() {
    let project = ("shop/.gemini/settings.json", r#"{"mcpServers":SERVERS}"#);
    let denied = || json!([null, ["delete_repo"]]);
    for name in ["mcp_gh_delete_repo", "gh__delete_repo"] {
        let rules = format!(
            r#"{{"mcpServers":SERVERS,"tools":{{"exclude":["{name}","run_shell_command(rm)"]}}}}"#
        );
        check(&[("copy.json", &rules)], denied());
        check(&[project, (".gemini/settings.json", &rules)], denied());
    }
    check(
        &[
            project,
            (
                ".gemini/mcp-server-enablement.json",
                r#"{"gh":{"enabled":false}}"#,
            ),
        ],
        json!("off"),
    );
    check(
        &[
            project,
            (".gemini/settings.json", r#"{"mcp":{"excluded":["GH"]}}"#),
        ],
        json!("off"),
    );

    let policy = "[[rule]]\nmcpName = 'gh'\ntoolName = ['get']\ndecision = 'allow'\npriority = 20\n\
        [[rule]]\nmcpName = 'gh'\ndecision = 'deny'\npriority = 10\n\
        [[rule]]\ntoolName = '*'\ndecision = 'deny'\nmodes = ['plan']\n\
        [[rule]]\ntoolName = 'run_shell_command'\nargsPattern = 'rm'\ndecision = 'deny'";
    check(
        &[project, (".gemini/policies/mine.toml", policy)],
        json!([["get"], []]),
    );

    let conditional = "[[rule]]\nmcpName = 'gh'\nargsPattern = 'prod'\ndecision = 'deny'";
    let config = load_among(&[project, ("shop/.gemini/policies/team.toml", conditional)]);
    assert!(config.registry.ids().eq(["other"]));
    assert!(config.problems[0].to_string().contains("argsPattern"));
}

#[test]
fn a_rule_for_every_server_is_marked_as_shared() {
    let text = r#"{"mcpServers":SERVERS,"tools":{"exclude":["write_file","mcp_gh_wipe"]}}"#;
    let entry = load_among(&[(".gemini/settings.json", text)])
        .registry
        .get("gh")
        .unwrap()
        .clone();
    assert_eq!(entry.tools().deny, ["wipe", "write_file"]);
    assert!(entry.shared_deny_rules().iter().eq(["write_file"]));
    assert_eq!(Entry::try_from(json!(entry.reveal())), Ok(entry.clone()));
}

#[test]
fn gemini_cli_home_moves_its_files() {
    let home = tempfile::tempdir().unwrap();
    write(
        home.path(),
        ".gemini/settings.json",
        format!(r#"{{"mcpServers":{SERVERS}}}"#),
    );
    let found = Loader::new(Environment::empty().with("GEMINI_CLI_HOME", home.path())).discover();
    assert!(found.registry().ids().eq(["gh", "other"]));
}

#[test]
fn gooses_permission_file_hides_tools() {
    let config = "extensions:\n  gh: {cmd: run, name: Git Hub}\n  other: {cmd: run}";
    let permissions = "user:\n  always_allow: [other__x]\n  never_allow:\n  - gh__a\n  - github__b";
    check(
        &[
            (".config/goose/config.yaml", config),
            (".config/goose/permission.yaml", permissions),
        ],
        json!([null, ["a", "b"]]),
    );
}

#[test]
fn claude_codes_settings_hold_for_its_servers() {
    let with =
        |name, text, expected| check(&[("shop/.mcp.json", "SERVERS"), (name, text)], expected);
    let (user, local) = (".claude/settings.json", "shop/.claude/settings.local.json");
    with(
        user,
        r#"{"permissions":{"deny":["mcp__gh__wipe*","Bash(rm *)","Read"]}}"#,
        json!([null, ["wipe*"]]),
    );
    with(
        local,
        r#"{"permissions":{"deny":["mcp__gh"]}}"#,
        json!([[], []]),
    );
    with(local, r#"{"disabledMcpjsonServers":["gh"]}"#, json!("off"));
    with(
        user,
        r#"{"deniedMcpServers":[{"serverName":"gh"}]}"#,
        json!("off"),
    );
    with(
        user,
        r#"{"allowedMcpServers":[{"serverName":"other"}]}"#,
        json!("off"),
    );
    with(
        ".claude.json",
        r#"{"projects":{SHOP:{"disabledMcpServers":["gh"]}}}"#,
        json!("off"),
    );

    let servers = r#"{"a":{"command":"x","args":["1"]},"b":{"command":"x"},"c":{"url":"https://c.example/mcp"},"d":{"url":"https://d.test/mcp"}}"#;
    let described = r#"[{"serverCommand":["x","1"]},{"serverUrl":"https://*.example"}]"#;
    for (key, on) in [
        ("deniedMcpServers", ["b", "d"]),
        ("allowedMcpServers", ["a", "c"]),
    ] {
        let config = load_among(&[
            ("shop/.mcp.json", servers),
            (user, &format!(r#"{{"{key}":{described}}}"#)),
        ]);
        assert!(
            config
                .registry
                .iter()
                .filter(|entry| entry.is_enabled())
                .map(Entry::id)
                .eq(on)
        );
    }
}

#[test]
fn the_other_clients_files_hold_too() {
    let servers = r#"{"mcpServers":SERVERS}"#;
    check(
        &[
            ("shop/.cursor/mcp.json", servers),
            (
                ".cursor/cli-config.json",
                r#"{"permissions":{"deny":["Mcp(gh:wipe*)","Shell(rm)"]}}"#,
            ),
        ],
        json!([null, ["wipe*"]]),
    );
    check(
        &[
            (".copilot/mcp-config.json", servers),
            (".copilot/settings.json", r#"{"disabledMcpServers":["gh"]}"#),
        ],
        json!("off"),
    );
    check(
        &[
            (
                "shop/.codex/config.toml",
                "[mcp_servers]\ngh.command = 'run'\nother.command = 'run'",
            ),
            (
                ".codex/config.toml",
                "[mcp_servers.gh]\ndisabled_tools = ['wipe']",
            ),
        ],
        json!([null, ["wipe"]]),
    );
    let settings = (
        ".config/Code/User/settings.json",
        r#"{"chat.mcp.access":"none"}"#,
    );
    assert_eq!(
        state(
            &load_among(&[
                ("shop/.vscode/mcp.json", r#"{"servers":SERVERS}"#),
                settings
            ]),
            "gh"
        ),
        "off"
    );
}

#[test]
fn a_codex_project_that_redefines_a_server_keeps_the_users_lists_of_tools() {
    let plain = "[mcp_servers]\ngh.command = 'run'\nother.command = 'run'";
    let (user, project) = (".codex/config.toml", "shop/.codex/config.toml");
    for (list, expected) in [
        ("disabled_tools = ['wipe']", json!([null, ["wipe"]])),
        ("enabled_tools = ['get']", json!([["get"], []])),
    ] {
        let restricted = format!("[mcp_servers.gh]\ncommand = 'own'\n{list}");
        check(&[(project, plain), (user, &restricted)], expected);
    }
}

#[test]
fn a_broken_file_of_rules_stops_the_load_and_a_broken_config_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let config = write(folder.path(), "config.yaml", "extensions: {gh: {cmd: run}}");
    write(folder.path(), "permission.yaml", "user: {never_allow: [");
    assert!(
        loader(&[])
            .load(config)
            .unwrap_err()
            .path()
            .ends_with("permission.yaml")
    );

    let config = load_among(&[
        ("shop/.cursor/mcp.json", r#"{"mcpServers":SERVERS}"#),
        (".cursor/mcp.json", "{"),
    ]);
    assert_eq!(config.registry.len(), 2);
    assert!(matches!(
        config.warnings[0].kind(),
        WarningKind::OtherConfigUnreadable { .. }
    ));
}

fn with_keys(mut keys: Value) -> Config {
    keys["command"] = json!("run");
    load_entry(&loader(&[]), "c.json", keys)
}

#[test]
fn an_entrys_restrictions_hold_in_any_spelling() {
    for (keys, expected) in [
        (json!({ "Disabled": true }), json!("off")),
        (json!({ "isActive": false }), json!("off")),
        (
            json!({ "disabled": true, "sandboxEnabled": true }),
            json!("off"),
        ),
        (
            json!({ "DisabledTools": ["a"], "excluded-tools": ["b*"] }),
            json!([null, ["a", "b*"]]),
        ),
        (
            json!({ "allowedTools": ["a", "b"], "enabledTools": ["b"] }),
            json!([["b"], []]),
        ),
        (
            json!({ "allowedTools": ["*"], "sandboxEnabled": false }),
            json!([null, []]),
        ),
        (
            json!({ "tools": { "a": false, "b": { "enabled": false }, "c": { "approval_mode": "auto" } } }),
            json!([null, ["a", "b"]]),
        ),
        (
            json!({ "_disabled": true, "alwaysAllowTools": ["a"], "toolTimeout": 1 }),
            json!([null, []]),
        ),
    ] {
        let config = with_keys(keys.clone());
        assert_eq!(state(&config, "a"), expected, "{keys}");
        assert!(config.warnings.is_empty(), "{keys}");
    }
    let syntax = |keys| revealed(with_keys(keys))["tools"]["syntax"].clone();
    assert_eq!(syntax(json!({ "allowedTools": ["get_*"] })), "glob");
    assert_eq!(
        syntax(json!({ "includeTools": ["get_*"], "excludeTools": ["x*"] })),
        "literal"
    );
}

#[test]
fn a_restriction_that_cannot_be_honoured_costs_the_entry() {
    for (keys, cause) in [
        (
            json!({ "sandboxEnabled": true }),
            "`sandboxEnabled`: asks for a sandbox",
        ),
        (
            json!({ "experimental_environment": "remote" }),
            "another machine",
        ),
        (json!({ "disbaled": true }), "a slip for `disabled`"),
        (json!({ "exludeTools": ["a"] }), "a slip for `excludeTools`"),
        (
            json!({ "toolFilter": { "deny": ["a"] } }),
            "`toolFilter`: looks like a tool filter",
        ),
        (
            json!({ "tools": { "exclude": ["a"] } }),
            "`tools`: looks like a tool filter",
        ),
        (
            json!({ "tools": "read" }),
            "`tools`: looks like a tool filter",
        ),
        (
            json!({ "Disabled": "yes" }),
            "`Disabled`: must be true or false",
        ),
    ] {
        let error = with_keys(keys).strict().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_near_miss_of_an_ordinary_key_is_warned_of() {
    for (key, meant) in [
        ("arg", "args"),
        ("Env", "env"),
        ("arguments", "args"),
        ("env_file", "envFile"),
    ] {
        let config = with_keys(json!({ key: ["x"] }));
        assert_eq!(
            *config.warnings[0].kind(),
            WarningKind::MisspeltKey { meant }
        );
        assert_eq!(config.registry.len(), 1);
    }
}

#[test]
fn a_second_section_of_one_name_is_an_error() {
    for (text, key) in [
        (r#"{"mcpServers":{},"mcpServers":{}}"#, "mcpServers"),
        (r#"{"mcp":{"servers":{},"servers":{}}}"#, "servers"),
    ] {
        assert!(file_error("c.json", text).contains(&format!("`{key}` appears twice")));
    }
}

#[test]
fn clines_nested_transport_loads() {
    let entry =
        json!({ "transport": { "type": "stdio", "command": "x", "args": ["1"] }, "timeout": 5 });
    let config = load_entry(&loader(&[]), "c.json", entry);
    assert!(config.warnings.is_empty());
    let entry = revealed(config);
    assert_eq!(
        (&entry["command"], entry["call_timeout_sec"].as_f64()),
        (&json!(["x", "1"]), Some(5.0))
    );
    let remote = json!({ "transport": { "type": "sse", "url": "https://h.example/mcp" } });
    assert_eq!(
        revealed(load_entry(&loader(&[]), "c.json", remote))["kind"],
        "sse"
    );
}

#[test]
fn gemini_expands_bare_variables_everywhere_but_leaves_a_shells() {
    let in_gemini = |entry| load_entry(&loader(&[("A", "x")]), ".gemini/settings.json", entry);
    let stdio = revealed(in_gemini(
        json!({ "command": "$A", "args": ["--key=$A", "echo $f"] }),
    ));
    assert_eq!(stdio["command"], json!(["x", "--key=x", "echo $f"]));
    assert_eq!(
        revealed(in_gemini(json!({ "httpUrl": "https://h.example/$A" })))["url"],
        "https://h.example/x"
    );
    let unset = in_gemini(json!({ "command": "run", "args": ["$UNSET"] }));
    assert!(unset.problems[0].to_string().contains("UNSET is not set"));
}

#[test]
fn vs_code_starts_a_server_in_the_workspace() {
    let loader = loader(&[]).workspace("/srv/shop");
    let cwd = |name, text| revealed(load(&loader, name, text).unwrap())["cwd"].clone();
    assert_eq!(
        cwd("c.json", r#"{"servers":{"a":{"command":"run"}}}"#),
        "/srv/shop"
    );
    assert_eq!(
        cwd("c.json", r#"{"mcpServers":{"a":{"command":"run"}}}"#),
        Value::Null
    );
}
