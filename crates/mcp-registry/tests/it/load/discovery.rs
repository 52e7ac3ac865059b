use std::collections::HashSet;
use std::path::Path;

use mcp_registry::{Client, Entry, Environment, Loader, Platform};
use serde_json::json;

use super::write;

fn at_home(platform: Platform, home: &Path) -> Loader {
    Loader::new(Environment::empty_on(platform).with("HOME", home))
}

#[test]
fn all_thirteen_clients_have_places_on_each_platform() {
    for (platform, vs_code, goose) in [
        (
            Platform::Linux,
            "/h/.config/Code/User/mcp.json",
            "/h/.config/goose/config.yaml",
        ),
        (
            Platform::MacOs,
            "/h/Library/Application Support/Code/User/mcp.json",
            "/h/.config/goose/config.yaml",
        ),
        (
            Platform::Windows,
            "/h/AppData/Roaming/Code/User/mcp.json",
            "/h/AppData/Roaming/Block/goose/config/config.yaml",
        ),
    ] {
        let places = at_home(platform, Path::new("/h")).places();
        assert_eq!(
            places
                .iter()
                .map(|place| place.client)
                .collect::<HashSet<_>>()
                .len(),
            13
        );
        for path in [vs_code, goose] {
            assert!(
                places.iter().any(|place| place.path == Path::new(path)),
                "{path}"
            );
        }
        assert!(!places.iter().any(|place| place.in_workspace));
    }
    assert_eq!(Loader::new(Environment::empty()).places(), []);
}

#[test]
fn a_packaged_claude_desktop_is_found_on_windows() {
    let home = tempfile::tempdir().unwrap();
    let name =
        "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json";
    write(
        home.path(),
        name,
        r#"{"mcpServers":{"a":{"command":"run"}}}"#,
    );
    let found = at_home(Platform::Windows, home.path()).discover();
    assert_eq!(found.configs[0].client, Some(Client::ClaudeDesktop));
    assert!(found.registry().ids().eq(["a"]));
}

#[test]
fn nearer_files_win_and_a_broken_one_costs_only_itself() {
    let home = tempfile::tempdir().unwrap();
    let workspace = home.path().join("shop");
    let all = |program| json!({ "a": { "command": program }, "b": { "command": program }, "c": { "command": program } });
    let project =
        json!({ "mcpServers": { "a": { "command": "local" } }, "disabledMcpjsonServers": ["d"] });
    let user =
        json!({ "mcpServers": all("user"), "projects": { workspace.to_str().unwrap(): project } });
    write(home.path(), ".claude.json", user.to_string());
    write(home.path(), ".cursor/mcp.json", "{");
    write(
        &workspace,
        ".mcp.json",
        r#"{"a":{"command":"shared"},"b":{"command":"shared"},"d":{"command":"${UNSET}"}}"#,
    );

    let found = at_home(Platform::Linux, home.path())
        .workspace(workspace)
        .discover();
    let registry = found.registry();
    assert_eq!(
        registry.to_string(),
        "a (stdio: local)\nb (stdio: shared)\nd (stdio: ${UNSET}; off)\nc (stdio: user)\n"
    );
    assert!(!registry.get("d").unwrap().is_enabled());
    assert!(found.errors.len() == 1 && found.errors[0].path().ends_with(".cursor/mcp.json"));
}

#[test]
fn a_server_disabled_by_geminis_command_stays_off() {
    let home = tempfile::tempdir().unwrap();
    write(
        home.path(),
        ".gemini/settings.json",
        r#"{"mcpServers":{"Maps":{"command":"run"},"on":{"command":"run"}}}"#,
    );
    write(
        home.path(),
        ".gemini/mcp-server-enablement.json",
        r#"{"maps":{"enabled":false}}"#,
    );
    let registry = at_home(Platform::Linux, home.path()).discover().registry();
    assert!(
        registry
            .iter()
            .map(|entry| entry.is_enabled())
            .eq([false, true])
    );
}

#[test]
fn an_off_switch_holds_in_all_of_its_clients_files_and_no_others() {
    let (home, project) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    for (folder, name, text) in [
        (
            &home,
            ".gemini/settings.json",
            r#"{"mcp":{"allowed":["a","b"]},"mcpServers":{"a":{"command":"${UNSET}"},"b":{"command":"x"}}}"#,
        ),
        (
            &project,
            ".gemini/settings.json",
            r#"{"mcp":{"excluded":["a"]},"mcpServers":{"c":{"command":"x"}}}"#,
        ),
        (
            &home,
            ".codex/config.toml",
            "[mcp_servers]\nd.command = 'x'\ne.command = 'x'",
        ),
        (
            &project,
            ".codex/config.toml",
            "[mcp_servers.d]\nenabled = false",
        ),
        (
            &home,
            ".config/opencode/opencode.json",
            r#"{"mcp":{"f":{"command":["x"]}}}"#,
        ),
        (
            &project,
            "opencode.json",
            r#"{"mcp":{"e":{"enabled":false},"f":{"enabled":false}}}"#,
        ),
    ] {
        write(folder.path(), name, text);
    }
    let environment = Environment::empty_on(Platform::Linux).with("HOME", home.path());
    let found = Loader::new(environment)
        .workspace(project.path())
        .discover();
    assert!(
        found
            .configs
            .iter()
            .all(|config| config.problems.is_empty())
    );
    let (on, off): (Vec<_>, Vec<_>) = found.registry().into_iter().partition(Entry::is_enabled);
    assert!(on.iter().map(Entry::id).eq(["b", "e"]));
    assert!(off.iter().map(Entry::id).eq(["c", "a", "d", "f"]));
}
