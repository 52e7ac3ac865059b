//! The protocol's conformance suite, against `interop-server` bare, wrapped and behind a toolbox.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use super::{
    LEGACY, MODERN,
    install::Installed,
    process::{HttpServer, quietly, side_by_side},
};

/// The pinned suite skips this for every server.
const ALWAYS_SKIPPED: &str = "tasks-status-notifications";

/// The checks that passed, each as its scenario and its name, sorted.
type Score = Vec<(String, String)>;

pub fn run(installed: &Installed) -> anyhow::Result<String> {
    let mut summaries = Vec::new();
    for version in [LEGACY, MODERN] {
        let servers = [
            ("bare", &[][..]),
            ("wrapped", &["--wrapped"]),
            ("toolbox", &["--wrapped", "--toolbox", version]),
        ];
        let scores = side_by_side(&servers, |(name, flags)| {
            let results = installed.scratch(&format!("conformance-{version}-{name}"))?;
            score(installed, version, flags, &results)
                .with_context(|| format!("{name} at {version}; see {}", results.display()))
        })?;
        let bare = &scores[0];
        for ((name, _), score) in servers.iter().zip(&scores) {
            ensure!(
                score == bare,
                "at {version}, bare passed {bare:?}\nbut {name} passed {score:?}"
            );
        }
        summaries.push(format!("{} checks at {version}", bare.len()));
    }
    Ok(format!(
        "{}: bare, wrapped and behind a toolbox",
        summaries.join(" and ")
    ))
}

fn score(
    installed: &Installed,
    version: &str,
    flags: &[&str],
    results: &Path,
) -> anyhow::Result<Score> {
    let sh = installed.shell()?;
    let server = HttpServer::start(&installed.server, flags)?;
    let (suite, url) = (installed.official("conformance"), &server.url);
    // The modern era's requirements are all of its scenarios and those of the tasks extension.
    let scenarios: &[_] = match version {
        MODERN => &["--requirements"],
        _ => &["--suite", "all", "--spec-version"],
    };
    let ended = quietly(cmd!(
        sh,
        "node {suite} server --url {url} --output-dir {results} {scenarios...} {version}"
    ));
    // The results name a failure better, and count the ones that the exit status leaves out.
    let score = read_score(&sh, results)?;
    ended?;
    ensure!(!score.is_empty(), "the suite checked nothing");
    Ok(score)
}

fn read_score(sh: &Shell, results: &Path) -> anyhow::Result<Score> {
    let (mut passed, mut faults) = (Score::new(), Vec::new());
    for folder in sh.read_dir(results)? {
        let scenario = scenario_of(&folder).context("a result folder has an unknown name")?;
        let checks: Vec<Value> = serde_json::from_str(&sh.read_file(folder.join("checks.json"))?)?;
        for check in checks {
            let text = |member: &str| check[member].as_str().unwrap_or_default();
            match text("status") {
                "SUCCESS" => passed.push((scenario.to_owned(), text("name").to_owned())),
                "INFO" => {}
                "SKIPPED" if scenario == ALWAYS_SKIPPED => {}
                status => faults.push(format!(
                    "{scenario}: {}: {status} {}",
                    text("name"),
                    text("errorMessage")
                )),
            }
        }
    }
    ensure!(faults.is_empty(), "\n  {}", faults.join("\n  "));
    passed.sort();
    Ok(passed)
}

/// A folder is named `server-SCENARIO-2026-01-31T12-00-00-000Z`.
fn scenario_of(folder: &Path) -> Option<&str> {
    let name = folder.file_name()?.to_str()?.strip_prefix("server-")?;
    name.rsplitn(7, '-').last()
}
