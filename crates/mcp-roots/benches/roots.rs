//! Parsing a root, resolving paths and guarding a call.

use std::{fs, hint::black_box};

use criterion::Criterion;
use mcp_roots::{PathArguments, Root, Roots};
use serde_json::json;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let base = tempfile::tempdir().unwrap();
    let folders: Vec<_> = (0..100)
        .map(|n| base.path().join(format!("project-{n}")))
        .collect();
    for folder in &folders {
        fs::create_dir_all(folder.join("src")).unwrap();
    }
    let file = folders[0].join("src/main.rs");
    fs::write(&file, "").unwrap();

    criterion.bench_function("parse", |b| {
        b.iter(|| Root::new(black_box("file:///home/me/My%20Work/atlas")).unwrap());
    });
    for count in [1, 100] {
        let roots = Roots::new(&folders[..count]).unwrap();
        criterion.bench_function(&format!("resolve/{count} roots"), |b| {
            b.iter(|| roots.resolve(black_box(&file)).unwrap());
        });
    }

    let roots = Roots::new(&folders).unwrap();
    let guarded = PathArguments::new(["path"]);
    let call = json!({ "path": "src/main.rs", "head": 10 });
    criterion.bench_function("check arguments", |b| {
        b.iter(|| {
            let mut arguments = call.as_object().unwrap().clone();
            guarded.check(&roots, &mut arguments).unwrap();
            arguments
        });
    });
    criterion.final_summary();
}
