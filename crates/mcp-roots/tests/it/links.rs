use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use mcp_roots::{Reason, Roots};

use crate::site::Site;

#[test]
fn a_link_that_leads_out_is_outside_however_it_is_spelt() {
    let site = Site::new();
    site.link("in/file_link", site.path("out/secret"));
    site.link("in/dangling", "../out/new");
    site.link("in/link", "../out/sub");
    for path in [
        "file_link",
        "file_link/x",
        "dangling",
        "dangling/x",
        "link",
        "link/",
        "link/.",
        "link/..",
        "link/new/a/b/c",
        "link/../secret",
        "link/../../in/file",
    ] {
        let refusal = site.roots.resolve(path).unwrap_err();
        assert_eq!(refusal.reason(), &Reason::Outside, "{path}");
        assert!(!refusal.to_string().contains("/out"), "{refusal}");
    }
}

#[test]
fn a_final_link_is_named_and_earlier_ones_are_followed() {
    let site = Site::new();
    site.link("in/link", "sub/deep");
    site.link("in/dangling", "sub/new");
    site.assert_resolves("link", "in/link");
    site.assert_resolves("link/", "in/link/");
    site.assert_resolves("link/.", "in/link/");
    site.assert_resolves("dangling", "in/dangling");
    site.assert_resolves("link/a/b/c", "in/sub/deep/a/b/c");
    site.assert_resolves("link/..", "in/sub");
}

#[test]
fn a_link_outside_cannot_be_named_though_its_target_is_inside() {
    let site = Site::new();
    site.link("out/link", "../in");
    for path in ["../out/link", "../out/link/", "../out/link/."] {
        assert_eq!(site.reason(path), Reason::Outside, "{path}");
    }
    site.assert_resolves("../out/link/file", "in/file");
}

#[test]
fn a_root_named_by_a_link_works_under_either_spelling() {
    let mut site = Site::new();
    site.link("alias", "in");
    site.roots = Roots::new([site.path("alias")]).unwrap();
    site.assert_resolves(site.path("alias/a"), "in/a");
    site.assert_resolves(site.path("in/a"), "in/a");
    site.assert_resolves(site.path("alias"), "in");

    fs::remove_file(site.path("alias")).unwrap();
    site.link("alias", "out");
    assert_eq!(site.reason(site.path("alias")), Reason::Outside);
}

#[test]
fn a_root_replaced_by_a_link_admits_nothing_new() {
    let site = Site::new();
    fs::remove_dir_all(site.path("in")).unwrap();
    site.link("in", "out");
    assert_eq!(site.reason("secret"), Reason::Outside);
}

#[test]
fn a_client_cannot_widen_through_a_link() {
    let site = Site::new();
    site.link("in/link", "../out");
    let client = Roots::new([site.path("in/link")]).unwrap();
    assert!(site.roots.narrow(&client).is_empty());
}

#[test]
fn loops_are_refused_and_named_only_when_inside() {
    let site = Site::new();
    site.link("in/a", "b");
    site.link("in/b", "a/x");
    site.link("in/there", "../out/back");
    site.link("out/back", "../in/there");
    assert_eq!(site.reason("a"), Reason::LinkLoop);
    assert_eq!(site.reason("there"), Reason::Outside);
    assert_eq!(site.reason("../out/back"), Reason::Outside);
}

#[test]
fn links_that_double_at_each_level_are_refused() {
    let site = Site::new();
    site.link("in/l0", ".");
    for level in 1..35 {
        site.link(&format!("in/l{level}"), format!("l{0}/l{0}", level - 1));
    }
    assert_eq!(site.reason("l34/file"), Reason::LinkLoop);
}

#[test]
fn a_short_path_whose_real_form_is_too_long_is_refused() {
    let site = Site::new();
    let name = "d".repeat(250);
    let mut short = String::from("in");
    for _ in 0..18 {
        fs::create_dir(site.path(&format!("{short}/{name}"))).unwrap();
        short += "/s";
        site.link(&short, &name);
    }
    short += "/exit";
    site.link(&short, site.path("out"));
    assert_eq!(
        site.reason(site.path(&short).join("secret")),
        Reason::TooLong
    );
}

#[test]
fn what_cannot_be_looked_at_is_refused() {
    let site = Site::new();
    site.link("in/sub/link", "../../out");
    let set_mode = |mode| {
        for name in ["in/sub", "out"] {
            fs::set_permissions(site.path(name), Permissions::from_mode(mode)).unwrap();
        }
    };
    set_mode(0o000);
    // The superuser is stopped by no mode.
    let can_look = fs::metadata(site.path("in/sub/deep")).is_ok();
    let paths = [
        "sub/deep",
        "sub/../file",
        "sub/link/secret",
        "../out/secret",
    ];
    let [deep, back, linked, outside] = paths.map(|path| site.roots.resolve(path));
    set_mode(0o700);

    for answer in [deep, back] {
        let unreadable = Reason::Unreadable(std::io::ErrorKind::PermissionDenied);
        let reason = answer.err().map(|refusal| refusal.reason().clone());
        assert_eq!(reason, (!can_look).then_some(unreadable));
    }
    assert!(linked.is_err());
    assert_eq!(outside.unwrap_err().reason(), &Reason::Outside);
}

#[cfg(target_os = "linux")]
#[test]
fn a_link_that_differs_by_process_is_not_followed() {
    let site = Site::new();
    site.link(
        "in/link",
        format!("/proc/self/root{}", site.text("in/file")),
    );
    assert_eq!(site.reason("link"), Reason::Outside);
}
