use mcp_roots::{PathStyle, Root, UriOptions};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;

const DOTS: &[&str] = &[".", "%2e", "%2E"];
const SLASHES: &[&str] = &["/", "\\", "%2f", "%2F", "%5c", "%5C"];
const NOISE: &[&str] = &[
    "a", "C:", "%25", "%", "2e", "%20", " ", "\t", "%00", "%c0%ae", "é", "?", "#",
];
const STARTS: &[&str] = &[
    "file:///",
    "file:///C:/",
    "file://h/s/",
    "file://",
    "file:/",
    "/",
];

fn everything_allowed() -> UriOptions {
    UriOptions::new().lenient(true).shares(true)
}

fn piece() -> impl Strategy<Value = &'static str> {
    prop_oneof![4 => select(DOTS), 2 => Just("/"), 1 => select(SLASHES), 1 => select(NOISE)]
}

proptest! {
    #[test]
    fn an_encoded_parent_segment_is_refused_on_every_way_in(
        before in "(/[a-z]{1,3}){0,2}",
        dots in [select(DOTS), select(DOTS)],
        slashes in [select(SLASHES), select(SLASHES)],
        after in proptest::option::of("[a-z]{0,3}"),
    ) {
        let after = after.map_or(String::new(), |name| format!("{}{name}", slashes[1]));
        let uri = format!("file:///r{before}{}{}{after}", slashes[0], dots.concat());
        prop_assert!(Root::new(&uri).is_err());
        prop_assert!(Root::parse(&uri, everything_allowed()).is_err());
        let json = json!({ "uri": uri });
        prop_assert!(serde_json::from_value::<Root>(json).is_err());
    }

    #[test]
    fn no_accepted_uri_gives_a_path_with_a_parent_segment(
        start in select(STARTS),
        pieces in vec(piece(), 0..7),
    ) {
        let root = Root::parse(start.to_owned() + &pieces.concat(), everything_allowed());
        for style in [PathStyle::Unix, PathStyle::Windows] {
            if let Ok(path) = root.clone().and_then(|root| root.to_path_in(style)) {
                prop_assert!(path.split(['/', '\\']).all(|name| name != ".."), "{path}");
                prop_assert!(!path.contains('\0'));
            }
        }
    }

    #[test]
    fn a_unix_path_survives_a_uri_and_json(path in r"(/[^/\\\x00.][^/\\\x00]{0,6}){1,4}") {
        let root = Root::from_path_in(&path, PathStyle::Unix).unwrap();
        let loaded: Root = serde_json::from_value(json!(root)).unwrap();
        prop_assert_eq!(loaded.to_path_in(PathStyle::Unix).unwrap(), path);
    }

    #[test]
    fn a_windows_path_survives_a_uri(
        path in r"([A-Z]:|\\\\[a-z]{1,5}\\[a-z $]{0,3}_)(\\[a-zé%# .]{0,5}_){1,3}",
    ) {
        let root = Root::from_path_in(&path, PathStyle::Windows).unwrap();
        prop_assert_eq!(root.to_path_in(PathStyle::Windows).unwrap(), path);
    }
}
