//! Text, read as a root's URI and as a path.
#![no_main]

use fuzz::assert_one_line;
use mcp_roots::{PathStyle, Root, UriOptions, is_file_uri};
use serde_json::json;
use url::Url;

const STYLES: [PathStyle; 2] = [PathStyle::Unix, PathStyle::Windows];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let strict = Root::new(text);
    let loaded = serde_json::from_value::<Root>(json!({ "uri": text }));
    assert_eq!(loaded.ok().as_ref(), strict.as_ref().ok());
    if Url::parse(text).is_ok_and(|url| url.scheme() == "file") {
        assert!(is_file_uri(text));
    }

    let lenient = Root::parse(text, UriOptions::new().lenient(true).shares(true));
    if let Ok(strict) = &strict {
        assert_eq!(strict.uri(), text);
        assert_eq!(lenient.as_ref().ok(), Some(strict));
    }
    let from_paths = STYLES.map(|style| Root::from_path_in(text, style));
    if let Ok(root) = &from_paths[0] {
        assert_eq!(
            names(&root.to_path_in(PathStyle::Unix).unwrap()),
            names(text)
        );
    }
    for root in [lenient].into_iter().chain(from_paths) {
        root.map_or_else(assert_one_line, |root| check(&root));
    }
});

fn check(root: &Root) {
    let well_formed = Root::parse(root.uri(), UriOptions::new().shares(true));
    assert_eq!(well_formed.as_ref().ok(), Some(root));
    for style in STYLES {
        let Ok(path) = root.to_path_in(style) else {
            continue;
        };
        assert!(path.split(['/', '\\']).all(|name| name != ".."), "{path}");
        assert!(!path.contains('\0'));
        let back = Root::from_path_in(&path, style).unwrap();
        assert_eq!(names(&back.to_path_in(style).unwrap()), names(&path));
    }
    // Whoever receives the URI must take it for the same place.
    #[cfg(unix)]
    if let Ok(ours) = root.to_path() {
        assert_eq!(
            Url::parse(root.uri()).unwrap().to_file_path().unwrap(),
            ours
        );
    }
}

fn names(path: &str) -> Vec<&str> {
    path.split(['/', '\\'])
        .filter(|name| !name.is_empty())
        .collect()
}
