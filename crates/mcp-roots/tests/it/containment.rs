use std::fs;

use mcp_roots::{Reason, Roots};

use crate::site::Site;

#[test]
fn relative_paths_start_at_the_first_root() {
    let mut site = Site::new();
    site.roots = site.set(&["in", "out"]);
    site.assert_resolves("file", "in/file");
    site.assert_resolves(".", "in");
    site.assert_resolves("./sub//deep/../../file", "in/file");
    site.assert_resolves("../out/secret", "out/secret");
}

#[test]
fn components_are_compared_whole() {
    let site = Site::new();
    fs::create_dir(site.path("in2")).unwrap();
    for name in ["in2/x", "i", "out/secret", ""] {
        assert_eq!(site.reason(site.path(name)), Reason::Outside, "{name}");
    }
}

#[test]
fn a_path_need_not_exist() {
    let site = Site::new();
    site.assert_resolves("new/deep/f", "in/new/deep/f");
    site.assert_resolves("sub/../new/..a", "in/new/..a");
    assert_eq!(site.reason("../new/deep/f"), Reason::Outside);
}

#[test]
fn a_trailing_slash_is_kept() {
    let site = Site::new();
    site.assert_resolves("new/", "in/new/");
    site.assert_resolves("sub/.", "in/sub/");
}

#[test]
fn there_is_no_way_back_out_of_a_missing_folder_or_a_file() {
    let site = Site::new();
    assert_eq!(site.reason("missing/../../x"), Reason::Missing);
    assert_eq!(site.reason("missing/../file"), Reason::Missing);
    if cfg!(unix) {
        assert_eq!(site.reason("file/../file"), Reason::NotAFolder);
        assert_eq!(site.reason("file/x"), Reason::NotAFolder);
    }
}

#[test]
fn a_refusal_does_not_tell_what_exists_outside() {
    let site = Site::new();
    for name in ["sub", "secret", "missing"] {
        for rest in ["", "/x", "/../../in/file"] {
            let path = format!("../out/{name}{rest}");
            assert_eq!(site.reason(&path), Reason::Outside, "{path}");
        }
    }
}

#[test]
fn a_refusal_repeats_the_path_as_text_and_names_the_allowed_folders() {
    let site = Site::new();
    let message = site.roots.resolve("../é").unwrap_err().to_string();
    let allowed = site.path("in");
    assert_eq!(
        message,
        format!(
            r#"cannot use "../é": it is outside the allowed folders. Allowed folders: {allowed:?}"#
        )
    );
    let message = site.roots.resolve("../\x1b[2J\n").unwrap_err().to_string();
    assert!(!message.contains(char::is_control));
}

#[test]
fn empty_nul_and_over_long_paths_are_refused() {
    let site = Site::new();
    assert_eq!(site.reason(""), Reason::Empty);
    for path in ["file\0", "new/a\0b"] {
        assert!(matches!(site.reason(path), Reason::Invalid(_)));
    }
    let long_name = "n".repeat(256);
    for path in ["a/".repeat(500_000), format!("new/{long_name}"), long_name] {
        let refusal = site.roots.resolve(path).unwrap_err();
        assert_eq!(refusal.reason(), &Reason::TooLong);
        assert!(refusal.to_string().len() < 1_000);
    }
}

#[test]
fn another_spelling_is_inside_exactly_when_the_file_system_says_so() {
    for (root, spelling) in [("caf\u{e9}", "cafe\u{301}"), ("work", "WORK")] {
        let site = Site::new();
        let roots = site.set(&[root]);
        let is_one_folder = fs::create_dir(site.path(spelling)).is_err();
        let answer = roots.resolve(site.path(spelling).join("a")).ok();
        assert_eq!(answer, is_one_folder.then(|| site.path(root).join("a")));
    }
}

#[test]
fn a_tilde_is_the_home_folder() {
    let site = Site::new();
    site.assert_resolves("~backup", "in/~backup");
    assert!(site.roots.resolve("~/a").is_err());

    // Some accounts have no home folder.
    let home = std::env::home_dir().filter(|home| home.is_dir());
    let by_tilde = Roots::new(["~"])
        .ok()
        .map(|roots| roots.resolve("~/a").ok());
    let by_path = home.map(|home| Roots::new([home]).unwrap().resolve("a").ok());
    assert_eq!(by_tilde, by_path);
}

#[test]
fn the_top_folder_can_be_a_root() {
    let site = Site::new();
    let secret = site.path("out/secret");
    let roots = Roots::new(secret.ancestors().last()).unwrap();
    assert_eq!(roots.resolve(&secret).unwrap(), secret);
    assert_eq!(roots.resolve("../..").ok(), roots.resolve(".").ok());
}

#[test]
fn resource_uris_resolve_like_paths() {
    let site = Site::new();
    let inside = site.uri("in");
    for name in ["my%20caf%C3%A9", "my café"] {
        let answer = site.roots.resolve_uri(&format!("{inside}/{name}"));
        assert_eq!(answer.unwrap(), site.path("in/my café"));
    }
    for uri in [
        site.uri("out/secret"),
        format!("{inside}/%2e%2e/out/secret"),
        format!("{inside}/file?x"),
        "memo://today".to_owned(),
    ] {
        assert!(site.roots.resolve_uri(&uri).is_err(), "{uri}");
    }
}
