use std::collections::BTreeMap;

use mcp_toolconfig::{
    Base, Error, Level, Pattern, Policy, Profile, Profiles, Server, Setting, Tool,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use crate::{allows_on, level, policy};

fn error_of<T: DeserializeOwned + std::fmt::Debug>(json: &str) -> String {
    serde_json::from_str::<T>(json).unwrap_err().to_string()
}

#[test]
fn an_unknown_key_is_named_wherever_it_is() {
    for message in [
        error_of::<Policy>(r#"{"alow":["read"]}"#),
        error_of::<Policy>(r#"{"base":"all","levels":[{"name":"a","alow":["read"]}]}"#),
        error_of::<Level>(r#"{"alow":["read"]}"#),
        error_of::<Profiles>(r#"{"a":{"alow":["read"]}}"#),
    ] {
        assert!(message.contains("unknown field `alow`"), "{message}");
    }
    assert!(error_of::<Level>(r#"{"parent":"a"}"#).contains("`parent`"));
}

#[test]
fn what_could_be_misread_is_refused() {
    for (message, cause) in [
        (error_of::<Policy>("{}"), "missing field `base`"),
        (
            error_of::<Policy>(r#"{"base":"all","levels":[{}]}"#),
            "missing field `name`",
        ),
        (error_of::<Level>("[]"), "expected a table"),
        (error_of::<Profiles>(r#"{"locked":[]}"#), "expected a table"),
        (
            error_of::<Level>(r#"{"deny":["a"],"deny":[]}"#),
            "duplicate field `deny`",
        ),
        (
            error_of::<Profiles>(r#"{"a":{"deny":"*"},"a":{}}"#),
            r#""a" is defined twice"#,
        ),
        (
            error_of::<Level>(r#"{"deny":["get_["]}"#),
            r#"bad pattern "get_[""#,
        ),
        (
            error_of::<Level>(r#"{"deny":"a,b"}"#),
            r#"bad pattern "a,b""#,
        ),
        (error_of::<Level>(r#"{"allow":false}"#), "expected a list"),
        (error_of::<Level>(r#"{"allow":7}"#), "invalid type"),
        (error_of::<Level>(r#"{"allow":[null]}"#), "invalid type"),
        (
            error_of::<Level>(r#"{"read_only":"yes"}"#),
            "expected a boolean",
        ),
    ] {
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn empty_and_unset_stay_distinct_through_saving_and_loading() {
    let policy = policy(json!({ "allow": [] })).with_level("run", Level::new());
    assert_eq!(
        json!(policy),
        json!({ "base": "all", "levels": [{ "name": "global", "allow": [] }, { "name": "run" }] })
    );
    let loaded: Policy = toml::from_str(&toml::to_string(&policy).unwrap()).unwrap();
    assert_eq!(loaded, policy);
    assert!(!loaded.allows(Tool::new("read")));
}

#[test]
fn a_tool_named_like_a_keyword_survives_saving() {
    let named = level(json!({ "allow": ["inherit"], "deny": ["none"] }));
    assert_eq!(
        json!(named),
        json!({ "allow": ["inherit"], "deny": ["none"] })
    );
}

/// An application's file: a level's keys at the top, beside tables of its own.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    deny: Setting<Pattern>,
    server: BTreeMap<String, toml::Table>,
    profile: Profiles,
}

const FILE: &str = r#"
deny = ["delete_*"]

[server.files]
private = true

[profile.support]
servers = ["tracker", "files"]
allow = ["tracker__*", "read_*"]

[profile.triage]
parent = "support"
read_only = true
"#;

#[test]
fn a_profile_chains_below_its_parents() {
    let file: File = toml::from_str(FILE).unwrap();
    let global = Policy::new(Base::All).with_level(
        "global",
        Level {
            deny: file.deny,
            ..Level::new()
        },
    );
    let support = global
        .clone()
        .with_profile(&file.profile, "support")
        .unwrap();
    let triage = global.with_profile(&file.profile, "triage").unwrap();

    assert!(file.server.contains_key("files"));
    assert!(
        triage
            .levels()
            .map(|(name, _)| name)
            .eq(["global", "support", "triage"])
    );
    assert!(allows_on(&support, "tracker", "close"));
    assert!(!allows_on(&support, "tracker", "delete_issue"));
    assert!(!allows_on(&triage, "tracker", "close"));
    assert!(!triage.allows_server(Server::new("web")));
    assert_eq!(
        toml::from_str(&toml::to_string(&file.profile).unwrap()),
        Ok(file.profile)
    );
}

#[test]
fn an_unknown_key_in_a_profile_is_reported_with_its_line() {
    let message = toml::from_str::<File>(&FILE.replace("read_only", "readonly"))
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("line 13") && message.contains("`readonly`"),
        "{message}"
    );
}

#[test]
fn broken_parents_fail_at_load_with_their_names() {
    for (profiles, cause) in [
        (
            r#"{"a":{"parent":"a"}}"#,
            r#"cycle of parents runs through "a";"#,
        ),
        (
            r#"{"a":{"parent":"b"},"b":{"parent":"c"},"c":{"parent":"b"}}"#,
            r#"through "b", "c";"#,
        ),
        (
            r#"{"a":{"parent":"x"}}"#,
            r#"profile "a" has the unknown parent "x". Profiles: "a""#,
        ),
    ] {
        let message = error_of::<Profiles>(profiles);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_unknown_profile_is_an_error_that_lists_the_known_ones() {
    let file: File = toml::from_str(FILE).unwrap();
    let error = Policy::new(Base::All)
        .with_profile(&file.profile, "suport")
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"unknown profile "suport". Profiles: "support", "triage""#
    );
}

#[test]
fn a_very_long_line_of_parents_resolves() {
    const LENGTH: usize = 20_000;
    let line = |last_parent: Option<&str>| {
        Profiles::new((0..LENGTH).map(|n| {
            let parent = if n + 1 < LENGTH {
                Some((n + 1).to_string())
            } else {
                last_parent.map(str::to_owned)
            };
            (
                n.to_string(),
                Profile {
                    parent,
                    level: Level::new(),
                },
            )
        }))
    };
    let policy = Policy::new(Base::All)
        .with_profile(&line(None).unwrap(), "0")
        .unwrap();
    assert_eq!(policy.levels().count(), LENGTH);

    let error = line(Some("0")).unwrap_err();
    assert!(matches!(&error, Error::ParentCycle { profiles } if profiles.len() == LENGTH));
    assert!(error.to_string().contains("and 19980 more"));
}
