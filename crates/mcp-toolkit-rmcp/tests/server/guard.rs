use std::{fs, path::PathBuf};

use mcp_roots::Roots;
use mcp_toolkit_rmcp::server::{PathGuard, Toolkit};
use serde_json::json;
use tempfile::TempDir;

use crate::support::*;

/// A root named `data`, beside a folder `data2` that is outside it.
pub struct Folders {
    _parent: TempDir,
    pub roots: Roots,
    pub inside: PathBuf,
    pub outside: PathBuf,
}

impl Folders {
    pub fn new() -> Self {
        let parent = TempDir::new().unwrap();
        for name in ["data/mine", "data2"] {
            fs::create_dir_all(parent.path().join(name)).unwrap();
        }
        let roots = Roots::new([parent.path().join("data")]).unwrap();
        let inside = roots.folders().next().unwrap().to_owned();
        Self {
            outside: inside.with_file_name("data2"),
            inside,
            roots,
            _parent: parent,
        }
    }
}

pub fn files() -> Scripted {
    let string = json!({ "type": "string" });
    Scripted::new([tool(
        "read",
        json!({ "path": string, "paths": {}, "outputDir": string, "query": string }),
    )])
}

#[tokio::test]
async fn a_path_inside_reaches_the_tool_as_the_absolute_path_that_was_checked() {
    let folders = Folders::new();
    for link in Link::ALL {
        let server = files();
        let (toolkit, inner) = (
            Toolkit::new().guard_paths(folders.roots.clone(), ["path", "paths"]),
            server.clone(),
        );
        let client = link.connect((), move || toolkit.wrap(inner.clone())).await;
        call(
            &client,
            "read",
            json!({ "path": "mine/../a", "paths": ["b"], "query": "../x" }),
        )
        .await;
        let expected = json!({ "path": folders.inside.join("a"), "paths": [folders.inside.join("b")], "query": "../x" });
        assert_eq!(server.last_arguments(), expected);
    }
}

#[tokio::test]
async fn anything_else_is_refused_before_the_tool_runs() {
    let folders = Folders::new();
    let server = files();
    let client = connect(
        Toolkit::new()
            .guard_paths(folders.roots.clone(), ["path", "paths"])
            .wrap(server.clone()),
    )
    .await;
    for (argument, value) in [
        ("path", json!(folders.outside.join("x"))),
        ("path", json!("../data2/x")),
        ("path", json!("a\0b")),
        ("path", json!(7)),
        ("Path", json!("../data2/x")),
        ("path\u{17f}", json!(["../data2/x"])),
        ("path", json!({ "path": "a" })),
        ("paths", json!(["a", "../data2"])),
        ("paths", json!(format!("a,{}", folders.outside.display()))),
    ] {
        let result = call(&client, "read", json!({ argument: value })).await;
        assert!(refusal(&result).contains(argument), "{result:?}");
    }
    assert!(server.calls().is_empty());
    call(&client, "read", json!({ "path": null })).await;
    assert_eq!(server.last_arguments(), json!({ "path": null }));
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_out_of_the_root_is_refused() {
    let folders = Folders::new();
    std::os::unix::fs::symlink(&folders.outside, folders.inside.join("link")).unwrap();
    let client = connect(
        Toolkit::new()
            .guard_paths(folders.roots.clone(), ["path"])
            .wrap(files()),
    )
    .await;
    let result = call(&client, "read", json!({ "path": "link/file" })).await;
    assert!(refusal(&result).contains("outside"), "{result:?}");
}

#[tokio::test]
async fn with_no_names_given_the_schema_says_which_arguments_are_paths() {
    let folders = Folders::new();
    let toolkit = Toolkit::new().guard(PathGuard::new(folders.roots.clone()));
    let client = connect(toolkit.wrap(files())).await;
    let result = call(&client, "read", json!({ "outputDir": folders.outside })).await;
    assert!(refusal(&result).contains("outputDir"), "{result:?}");
    assert_eq!(
        texts(&call(&client, "read", json!({ "query": folders.outside })).await),
        ["done"]
    );
}

#[test]
fn an_explanation_names_only_the_guarded_arguments_that_a_tool_has() {
    let toolkit = Toolkit::new().guard_paths(Folders::new().roots, ["path", "target"]);
    assert_eq!(
        toolkit
            .explain(&tool("read", json!({ "path": {}, "query": {} })))
            .guarded,
        ["path"]
    );
    assert_eq!(toolkit.explain(&tool("ping", json!({}))).guarded, [""; 0]);
}

#[tokio::test]
async fn a_path_is_checked_off_the_runtimes_thread() {
    let (folders, (sender, threads)) = (Folders::new(), std::sync::mpsc::channel());
    // A refusal is reported from where it is decided.
    let toolkit = Toolkit::new()
        .guard_paths(folders.roots.clone(), ["path"])
        .on_call(move |_| sender.send(std::thread::current().id()).unwrap());
    let client = connect(toolkit.wrap(files())).await;
    refusal(&call(&client, "read", json!({ "path": folders.outside })).await);
    assert_ne!(threads.try_recv().unwrap(), std::thread::current().id());
}
