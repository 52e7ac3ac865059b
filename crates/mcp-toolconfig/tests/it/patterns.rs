use mcp_toolconfig::{Ceiling, Error, Pattern, Patterns};

fn matches(pattern: &str, name: &str) -> bool {
    Patterns::new([pattern]).unwrap().matches(name)
}

#[test]
fn patterns_match_whole_names_not_paths() {
    for (pattern, name, expected) in [
        ("get", "get_user", false),
        ("user", "get_user", false),
        ("Get_*", "get_user", false),
        ("*", "", true),
        ("*", "a/b.c\nd", true),
        ("a**b", "ab", true),
        ("ab*ba", "aba", false),
        ("caf?", "café", true),
        ("caf??", "café", false),
        ("a.c", "abc", false),
    ] {
        assert_eq!(matches(pattern, name), expected, "{pattern} on {name}");
    }
    assert!(!Patterns::default().matches(""));
}

#[test]
fn a_pattern_that_would_silently_match_nothing_is_refused_by_name() {
    for (text, advice) in [
        ("", "empty"),
        (" write", "white space"),
        ("write\u{a0}", "white space"),
        ("wri\nte", "invisible"),
        ("\u{feff}write", "invisible"),
        ("'delete_*'", "quotes"),
        ("!delete", "deny rule"),
        ("get_[", "wildcards"),
        ("{get,list}_*", "wildcards"),
        ("a\\*", "wildcards"),
        ("^delete.*$", "wildcards"),
        ("read,write", "a list"),
        ("read|write", "a list"),
        (&"a__".repeat(18), "16 times"),
    ] {
        let message = text.parse::<Pattern>().unwrap_err().to_string();
        assert!(
            message.contains(&format!("{text:?}")) && message.contains(advice),
            "{message}"
        );
    }
}

#[test]
fn a_pattern_over_the_limit_is_refused_without_being_repeated_whole() {
    assert!("x".repeat(512).parse::<Pattern>().is_ok());
    let error = "é".repeat(100_000).parse::<Pattern>().unwrap_err();
    assert!(matches!(error, Error::BadPattern { .. }));
    assert!(error.to_string().contains("512 bytes") && error.to_string().len() < 2_000);
}

/// Backtracking, or retrying a pattern at each repeat of its key, would never finish.
#[test]
fn many_stars_and_repetitive_names_finish() {
    let name = "a".repeat(200_000);
    let stars = "*a".repeat(200);
    let hopeless = [
        format!("{stars}*b*"),
        format!("{stars}*?b*"),
        "*aa*b*".into(),
        "*aaa*?b*".into(),
    ];
    assert!(!Patterns::new(hopeless).unwrap().matches(&name));
    assert!(matches(&stars, &name));
}

#[test]
fn a_match_is_found_after_many_repeats_of_another_patterns_text() {
    let patterns = Patterns::new(["*a*?q*", "*z*"]).unwrap();
    assert_eq!(patterns.find("aaaaaaaaz").map(Pattern::as_str), Some("*z*"));
}

#[test]
fn globs_with_ever_longer_common_starts_are_told_apart() {
    let globs: Vec<_> = (1..1_500).map(|length| "a".repeat(length) + "?").collect();
    let ceiling = Ceiling::globs(None, &globs);
    assert_eq!(
        ceiling.decide(&"a".repeat(1_000)).rule().map(str::len),
        Some(1_000)
    );
    assert!(ceiling.allows(&"a".repeat(1_501)));
}

#[test]
fn a_set_loads_and_saves_as_a_list() {
    let patterns: Patterns = serde_json::from_str(r#"["b*","a"]"#).unwrap();
    assert_eq!(patterns, Patterns::new(["b*", "a"]).unwrap());
    assert_eq!(serde_json::to_string(&patterns).unwrap(), r#"["b*","a"]"#);
}

#[test]
fn a_large_set_with_no_fixed_start_or_end_still_matches() {
    let patterns = Patterns::new((0..2_000).map(|n| format!("*_archived_item_{n}_*"))).unwrap();
    assert_eq!(
        patterns
            .find("get_archived_item_1234_now")
            .map(Pattern::as_str),
        Some("*_archived_item_1234_*")
    );
    assert!(!patterns.matches("get_archived_item_2000_now"));
}
