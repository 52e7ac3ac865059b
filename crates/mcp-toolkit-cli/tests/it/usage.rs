use crate::support::{Run, Site};

#[test]
fn bad_usage_exits_with_2() {
    let site = Site::new();
    for arguments in [
        "",
        "prune",
        "prune --fields a --shape list",
        "serve",
        "serve --",
        "serve some-server",
        "serve --config mcp.json -- some-server",
        "serve --profile triage -- some-server",
        "serve --inherit-env TOKEN -- some-server",
        "serve --inject contxt -- some-server",
        "serve --timeout 0 -- some-server",
        "serve --timeout NaN -- some-server",
        "pin -- some-server",
    ] {
        assert_eq!(site.run(arguments).exits(2).stdout, "", "{arguments}");
    }
}

#[test]
fn every_command_has_help_with_examples() {
    let site = Site::new();
    for command in ["", "serve", "tools", "pin", "prune", "check"] {
        let help = site.run(&format!("{command} --help")).exits(0).stdout;
        assert!(
            help.contains(&format!("Examples:\n  mcp-toolkit {command}")),
            "{help}"
        );
    }
}

#[test]
fn completions_know_the_flags() {
    let site = Site::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(
            site.run(&format!("completions {shell}"))
                .exits(0)
                .stdout
                .contains("inherit-env"),
            "{shell}"
        );
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_no_color_wins() {
    let site = Site::new();
    site.config(serde_json::json!({ "bad": {} }));
    let mut check = site.command("check mcp.json");
    check.run().is_inert();
    let forced = check.env("CLICOLOR_FORCE", "1").run();
    assert!(forced.stdout.contains('\u{1b}') && forced.stderr.contains('\u{1b}'));
    check.env("NO_COLOR", "1").run().is_inert();
}
