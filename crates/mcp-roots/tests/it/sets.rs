use std::path::Path;

use mcp_roots::{Error, Reason, Roots, UriOptions};

use crate::site::Site;

#[track_caller]
fn assert_folders(site: &Site, roots: &Roots, expected: &[&str]) {
    let expected: Vec<_> = expected.iter().map(|name| site.path(name)).collect();
    assert_eq!(roots.folders().collect::<Vec<_>>(), expected);
}

#[test]
fn an_empty_set_admits_nothing_from_any_thread() {
    let roots = Roots::default();
    let refusal = std::thread::scope(|scope| scope.spawn(|| roots.resolve(".")).join());
    let message = refusal.unwrap().unwrap_err().to_string();
    assert!(message.ends_with("No folders are allowed"), "{message}");
}

#[test]
fn a_bad_folder_is_reported_and_the_rest_work() {
    let site = Site::new();
    let folders = ["unmounted", "in", "in/file", "in/sub/.."].map(|name| site.path(name));
    let (roots, errors) = Roots::from_folders(&folders);
    assert_folders(&site, &roots, &["in"]);
    let unusable = |name, reason| Error::Unusable {
        path: site.path(name),
        reason,
    };
    let expected = [
        unusable("unmounted", Reason::Missing),
        unusable("in/file", Reason::NotAFolder),
    ];
    assert_eq!(errors, expected);
    assert_eq!(Roots::new(&folders).unwrap_err(), expected[0]);
}

#[test]
fn a_relative_folder_starts_at_the_current_directory_but_an_empty_one_does_not() {
    let roots = Roots::new(["src"]).unwrap();
    assert!(roots.resolve("lib.rs").unwrap().is_file());
    assert!(roots.folders().all(Path::is_absolute));
    assert!(Roots::new([""]).is_err());
}

#[test]
fn a_bad_uri_is_reported_and_the_rest_work() {
    let site = Site::new();
    let uris = [
        "vscode-remote://wsl%2Bdistro/w".to_owned(),
        site.text("out"),
        site.uri("missing"),
        site.uri("in"),
    ];
    let (roots, errors) = Roots::from_uris(&uris, UriOptions::new());
    assert_folders(&site, &roots, &["in"]);
    assert!(matches!(
        errors[..],
        [
            Error::NotFileUri { .. },
            Error::NotFileUri { .. },
            Error::Unusable { .. }
        ]
    ));

    let (roots, errors) = Roots::from_uris(&uris, UriOptions::new().lenient(true));
    assert_folders(&site, &roots, &["out", "in"]);
    assert_eq!(errors.len(), 2);
}

#[test]
fn a_client_may_offer_a_single_file() {
    let site = Site::new();
    let (client, _) = Roots::from_uris([site.uri("in/file")], UriOptions::new());
    let roots = site.roots.narrow(&client);
    assert!(roots.resolve(site.path("in/file")).is_ok());
    assert!(roots.resolve(site.path("in/sub")).is_err());
}

#[test]
fn a_client_narrows_and_never_widens() {
    let site = Site::new();
    let operator = site.set(&["in", "other"]);
    let narrowed = |client| operator.narrow(&site.set(client));
    assert_folders(&site, &narrowed(&[""]), &["in", "other"]);
    assert_folders(&site, &narrowed(&["out"]), &[]);
    assert_folders(&site, &narrowed(&[]), &[]);
    let mixed = narrowed(&["other", "out", "in/sub"]);
    assert_folders(&site, &mixed, &["in/sub", "other"]);
}

#[test]
fn widening_takes_an_explicit_union() {
    let site = Site::new();
    let both = site.roots.union(&site.set(&["out", "in"]));
    assert_folders(&site, &both, &["in", "out"]);
}

#[test]
fn the_roots_to_send_load_as_the_same_set() {
    let site = Site::new();
    let names = ["My Work #1", "100% café"];
    let sent = site.set(&names).to_roots();
    assert_eq!(sent[0].name(), Some(names[0]));
    let (loaded, _) = Roots::from_uris(sent.iter().map(|root| root.uri()), UriOptions::new());
    assert_folders(&site, &loaded, &names);
}
