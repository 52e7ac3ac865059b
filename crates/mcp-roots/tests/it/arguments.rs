use mcp_roots::{PathArguments, Reason};
use serde_json::{Value, json};

use crate::site::Site;

fn guarded() -> PathArguments {
    PathArguments::new(["path", "paths", "edits.file", "files", "files.path"])
}

fn check_with(site: &Site, guarded: &PathArguments, mut call: Value) -> Result<Value, Reason> {
    let before = call.clone();
    match guarded.check(&site.roots, call.as_object_mut().unwrap()) {
        Ok(()) => Ok(call),
        Err(refusal) => {
            assert_eq!(call, before, "a refused call must be left as it was");
            Err(refusal.reason().clone())
        }
    }
}

fn check(site: &Site, call: Value) -> Result<Value, Reason> {
    check_with(site, &guarded(), call)
}

#[test]
fn paths_become_absolute_and_nothing_else_changes() {
    let site = Site::new();
    let call = json!({ "z": "../x", "path": "file", "paths": ["sub", "a,b"], "files": null });
    let paths = [site.text("in/sub"), site.text("in/a,b")];
    let expected =
        json!({ "z": "../x", "path": site.text("in/file"), "paths": paths, "files": null });
    assert_eq!(
        check(&site, call).unwrap().to_string(),
        expected.to_string()
    );
}

#[test]
fn one_path_outside_refuses_the_call_and_names_the_argument() {
    let site = Site::new();
    let mut call = json!({ "path": "file", "paths": ["file", "../out/secret"] });
    assert_eq!(check(&site, call.clone()), Err(Reason::Outside));
    let refusal = guarded().check(&site.roots, call.as_object_mut().unwrap());
    let refusal = refusal.unwrap_err();
    assert_eq!(refusal.argument(), "paths");
    let start = r#"argument "paths": cannot use "../out/secret": it is outside"#;
    assert!(refusal.to_string().starts_with(start), "{refusal}");
}

#[test]
fn a_call_without_guarded_values_has_nothing_to_check() {
    let applies = |call: Value| guarded().applies_to(call.as_object().unwrap());
    assert!(!applies(json!({ "other": "x", "path": null })));
    assert!(applies(json!({ "path": 1 })));
}

#[test]
fn values_that_are_no_paths_are_refused() {
    let site = Site::new();
    for value in json!([1, true, { "a": "b" }, [null], [["file"]], ["file", {}]])
        .as_array()
        .unwrap()
    {
        let checked = check(&site, json!({ "path": value }));
        assert_eq!(checked, Err(Reason::NotAPath), "{value}");
    }
    for call in [
        json!({ "path": "" }),
        json!({ "paths": [""] }),
        json!({ "paths": " , " }),
    ] {
        assert_eq!(check(&site, call), Err(Reason::Empty));
    }
}

#[test]
fn a_file_uri_becomes_its_path_and_other_urls_are_refused() {
    let site = Site::new();
    let checked = check(&site, json!({ "path": site.uri("in/my file") }));
    assert_eq!(checked.unwrap()["path"], site.text("in/my file"));
    let outside = site.uri("out/secret");
    for path in [&outside, &format!(" {outside}"), "memo://today/a"] {
        assert!(check(&site, json!({ "path": path })).is_err(), "{path}");
    }
}

#[test]
fn a_plural_string_is_checked_part_by_part() {
    let site = Site::new();
    let checked = check(
        &site,
        json!({ "paths": "file, my notes.md ,", "path": "a, b" }),
    );
    let joined = [site.text("in/file"), site.text("in/my notes.md")].join(",");
    let expected = json!({ "paths": joined, "path": site.text("in/a, b") });
    assert_eq!(checked.unwrap(), expected);

    let secret = site.text("out/secret");
    for between in [",", " ,\t", ",,", "\n", " ", ";", ":", "|", " '"] {
        let paths = format!("new{between}{secret}");
        let checked = check(&site, json!({ "paths": paths }));
        assert!(checked.is_err(), "{paths:?}");
    }
}

#[test]
fn a_long_plural_string_is_accepted() {
    let site = Site::new();
    let checked = check(&site, json!({ "paths": vec!["file"; 500].join(",") }));
    let expected = vec![site.text("in/file"); 500].join(",");
    assert_eq!(checked.unwrap()["paths"], expected);
}

#[test]
fn a_root_may_have_spaces_but_a_comma_cannot_go_in_a_plural_string() {
    let mut site = Site::new();
    site.roots = site.set(&["my work"]);
    assert!(check(&site, json!({ "paths": "a,b" })).is_ok());
    site.roots = site.set(&["my,work"]);
    assert!(check(&site, json!({ "paths": ["a"] })).is_ok());
    assert_eq!(
        check(&site, json!({ "paths": "a" })),
        Err(Reason::Ambiguous)
    );
}

#[cfg(unix)]
#[test]
fn a_path_that_escapes_once_trimmed_or_split_is_refused() {
    let site = Site::new();
    site.link("in/link", "../out");
    let keyed = format!("key={}", site.text("out/secret"));
    for path in [".. ", "..\"", "link\n", "link' ", r"..\out\secret", &keyed] {
        let checked = check(&site, json!({ "path": path }));
        assert_eq!(checked, Err(Reason::Ambiguous), "{path:?}");
    }
    for path in ["notes ", "'quoted'", r"a\b", "year=2026/part", "[2026]"] {
        let checked = check(&site, json!({ "path": path })).unwrap();
        assert_eq!(checked["path"], site.text(&format!("in/{path}")));
    }
}

#[cfg(unix)]
#[test]
fn a_plural_string_must_also_be_inside_when_not_split() {
    let site = Site::new();
    site.link("in/a,", "../out");
    let checked = check(&site, json!({ "paths": "a,b" }));
    assert_eq!(checked, Err(Reason::Ambiguous));
}

#[test]
fn a_json_array_in_a_string_is_that_list() {
    let site = Site::new();
    let call = json!({ "paths": r#" ["file", "sub"]"# });
    let expected = [site.text("in/file"), site.text("in/sub")];
    assert_eq!(
        check(&site, call.clone()).unwrap()["paths"],
        json!(expected)
    );

    let schema = json!({ "properties": { "paths": { "type": "string" } } });
    let text_only = PathArguments::from_schema(schema.as_object().unwrap());
    let checked = check_with(&site, &text_only, call);
    assert_eq!(checked.unwrap()["paths"], expected.join(","));

    for name in ["path", "paths"] {
        let checked = check(&site, json!({ name: r#"["\u002e./out"]"# }));
        assert_eq!(checked, Err(Reason::Outside));
    }
}

#[test]
fn nested_paths_are_guarded_at_any_depth() {
    let site = Site::new();
    let call = |file: &str| {
        json!({
            "edits": [{ "file": file, "text": "../x", "more": { "file": [file] } }, 1],
            "files": [file, { "path": file }],
        })
    };
    assert_eq!(check(&site, call("file")), Ok(call(&site.text("in/file"))));
    for call in [
        json!({ "edits": [[{ "more": { "file": "../out" } }]] }),
        json!({ "edits": r#"[{"file":"../out"}]"# }),
        json!({ "edits.file": "../out" }),
        json!({ "files": { "path": "../out" } }),
    ] {
        assert_eq!(check(&site, call), Err(Reason::Outside));
    }
    assert!(check(&site, json!({ "edits": r#"{"file":"../out","n":NaN}"# })).is_err());
}

#[test]
fn a_name_is_guarded_in_any_letter_case() {
    let site = Site::new();
    for call in [
        json!({ "path": "file", "Path": "../out" }),
        json!({ "PATH\u{17f}": ["../out"] }),
        json!({ "Edits": [{ "FILE": "../out" }] }),
    ] {
        assert!(guarded().applies_to(call.as_object().unwrap()));
        assert_eq!(check(&site, call), Err(Reason::Outside));
    }
    let guarded = PathArguments::new(["workDir"]);
    let checked = check_with(&site, &guarded, json!({ "wor\u{212a}dir": "sub" }));
    assert_eq!(
        checked,
        Ok(json!({ "wor\u{212a}dir": site.text("in/sub") }))
    );
}
