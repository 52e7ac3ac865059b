//! Generated trees with links, judged by what the operating system opens.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use mcp_roots::{PathArguments, Roots};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;

use crate::site::Site;

const FOLDERS: &[&str] = &["in", "in/sub", "in/sub/deep", "out", "out/sub"];
const LINKS: &[&str] = &["a", "b"];
const STEPS: &[&str] = &[
    "a", "a", "a", "b", "b", "..", "..", ".", "in", "out", "sub", "sub", "file", "secret", "new",
];

fn relative_path() -> impl Strategy<Value = String> {
    (vec(select(STEPS), 1..5), select(&["", "", "", "/"][..]))
        .prop_map(|(steps, end)| steps.join("/") + end)
}

#[derive(Clone, Debug)]
struct Link {
    folder: &'static str,
    name: &'static str,
    /// Makes the target absolute.
    from: Option<&'static str>,
    target: String,
}

fn links() -> impl Strategy<Value = Vec<Link>> {
    let from = proptest::option::of(select(FOLDERS));
    let target = prop_oneof![relative_path(), select(STEPS).prop_map(String::from)];
    let link = (select(FOLDERS), select(LINKS), from, target);
    let link = link.prop_map(|(folder, name, from, target)| Link {
        folder,
        name,
        from,
        target,
    });
    vec(link, 0..12)
}

fn plant(links: &[Link]) -> Site {
    let site = Site::new();
    for link in links {
        let start = link.from.map_or(PathBuf::new(), |from| site.path(from));
        let place = site.path(link.folder).join(link.name);
        if !place.is_symlink() {
            symlink(start.join(&link.target), place).unwrap();
        }
    }
    site
}

fn opens_inside(site: &Site, path: &Path) -> Option<bool> {
    let real = fs::canonicalize(path).ok()?;
    Some(real.starts_with(site.path("in")))
}

proptest! {
    #[test]
    fn what_is_admitted_opens_inside_and_is_what_was_asked_for(
        links in links(),
        paths in vec(relative_path(), 20),
    ) {
        let site = plant(&links);
        for path in paths {
            let Ok(answer) = site.roots.resolve(&path) else { continue };
            prop_assert!(answer.starts_with(site.path("in")), "{path}");
            prop_assert_eq!(&site.roots.resolve(&answer).unwrap(), &answer);

            // Creating the file shows where dangling links and missing names really lead.
            let is_new = !answer.exists() && fs::File::create(&answer).is_ok();
            prop_assert_ne!(opens_inside(&site, &answer), Some(false), "{}", path);
            if let Ok(asked) = fs::canonicalize(site.path("in").join(&path)) {
                prop_assert_eq!(asked, fs::canonicalize(&answer).unwrap());
            }
            if is_new {
                fs::remove_file(fs::canonicalize(&answer).unwrap()).unwrap();
            }
        }
    }

    #[test]
    fn what_opens_inside_at_every_step_is_admitted(
        links in links(),
        paths in vec(relative_path(), 20),
    ) {
        let site = plant(&links);
        for path in paths {
            let mut steps = Path::new(&path).ancestors();
            if steps.all(|step| opens_inside(&site, &site.path("in").join(step)) == Some(true)) {
                prop_assert!(site.roots.resolve(&path).is_ok(), "{path}");
            }
        }
    }

    #[test]
    fn a_narrowed_set_admits_what_both_sets_admit(
        links in links(),
        own in vec(select(FOLDERS), 0..3),
        offered in vec(relative_path(), 0..6),
    ) {
        let site = plant(&links);
        let operator = site.set(&own);
        let (client, _) = Roots::from_folders(offered.iter().map(|path| site.path("in").join(path)));
        let narrowed = operator.narrow(&client);
        for folder in FOLDERS {
            let admits = |roots: &Roots| roots.resolve(site.path(folder).join("new")).is_ok();
            prop_assert_eq!(admits(&narrowed), admits(&operator) && admits(&client), "{}", folder);
        }
    }

    #[test]
    fn a_plural_string_stays_inside_whether_split_trimmed_or_whole(
        links in links(),
        parts in vec((relative_path(), select(&[",", ", ", " ,", "',", " ", "\n"][..])), 1..3),
    ) {
        let site = plant(&links);
        let text: String = parts.into_iter().map(|(path, end)| path + end).collect();
        let mut call = json!({ "paths": text });
        let checked = PathArguments::new(["paths"]).check(&site.roots, call.as_object_mut().unwrap());
        if checked.is_ok() {
            let passed = call["paths"].as_str().unwrap();
            for part in passed.split(',').chain([passed]) {
                let first_word = part.split_whitespace().next().unwrap();
                for reading in [part, part.trim_matches([' ', '\'']), first_word] {
                    prop_assert!(reading.starts_with(&site.text("in")), "{reading}");
                    prop_assert_ne!(opens_inside(&site, reading.as_ref()), Some(false), "{}", reading);
                }
            }
        }
    }
}
