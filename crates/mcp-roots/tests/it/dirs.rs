use std::io::{ErrorKind, Write, read_to_string};

use mcp_roots::{RootDirs, cap_std::fs::OpenOptions};

use crate::site::Site;

#[test]
fn files_open_inside_and_not_outside() {
    let site = Site::new();
    let dirs = RootDirs::new(&site.roots).unwrap();
    let file = dirs.open_with("sub/new", OpenOptions::new().write(true).create(true));
    file.unwrap().write_all(b"written").unwrap();
    let file = dirs.open(site.path("in/sub/new")).unwrap();
    assert_eq!(read_to_string(file).unwrap(), "written");

    let error = dirs.open("../out/secret").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
    assert!(error.to_string().contains("outside the allowed folders"));

    let (dir, path) = dirs.locate(".").unwrap();
    assert_eq!(dir.read_dir(path).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn an_absolute_link_to_another_root_opens_and_can_be_removed() {
    let site = Site::new();
    site.link("in/link", site.path("out/secret"));
    let dirs = RootDirs::new(&site.set(&["in", "out"])).unwrap();
    let file = dirs.open("link").unwrap();
    assert_eq!(read_to_string(file).unwrap(), "out/secret");

    let (dir, path) = dirs.locate("link").unwrap();
    dir.remove_file(path).unwrap();
    assert!(site.path("out/secret").exists() && !site.path("in/link").exists());
}

#[cfg(unix)]
#[test]
fn a_link_swapped_in_after_the_check_is_not_followed() {
    let site = Site::new();
    let dirs = RootDirs::new(&site.roots).unwrap();
    let checked = site.roots.resolve("sub/secret").unwrap();
    let (dir, path) = dirs.locate("sub/secret").unwrap();

    std::fs::remove_dir_all(site.path("in/sub")).unwrap();
    site.link("in/sub", "../out");

    assert_eq!(std::fs::read_to_string(checked).unwrap(), "out/secret");
    let error = dir.open(path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::PermissionDenied);
}
