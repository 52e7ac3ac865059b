//! What is left running afterwards. The gateway here is this test binary, started again.

use std::{env, process::Stdio, time::Duration};

use mcp_registry::{Environment, Loader};
use mcp_toolkit_rmcp::{
    client::{Error, Gateway, Toolbox},
    server::Toolkit,
};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::support::*;

const STUBBORN: [&str; 3] = ["--stubborn", "--grandchild", "--journal"];
const GATEWAY: [&str; 4] = ["processes::gateway", "--exact", "--ignored", "--quiet"];

#[tokio::test]
#[ignore = "not a test: the process that other tests start"]
async fn gateway() {
    let Ok(path) = env::var("GATEWAY_CONFIG") else {
        return;
    };
    let registry = Loader::new(Environment::current())
        .load_strict(&path)
        .unwrap();
    if let Ok(gateway) = Gateway::stdio(Toolbox::builder(registry).config_file(path)).await {
        gateway.serve(Toolkit::new()).await.unwrap();
    }
}

fn config() -> NamedTempFile {
    tempfile::Builder::new().suffix(".json").tempfile().unwrap()
}

fn stanza(argv: &[String]) -> Value {
    json!({ "command": argv[0], "args": argv[1..] })
}

fn start_gateway(config: &NamedTempFile, servers: Value) -> Child {
    std::fs::write(config, json!({ "mcpServers": servers }).to_string()).unwrap();
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(GATEWAY)
        .env("GATEWAY_CONFIG", config.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    // The test harness complains when it cannot print its summary.
    command
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

async fn connect(gateway: &mut Child) -> Client {
    let mut output = BufReader::new(gateway.stdout.take().unwrap());
    let mut banner = String::new();
    while !banner.contains("running 1 test") {
        assert_ne!(output.read_line(&mut banner).await.unwrap(), 0);
    }
    Client::over(output, gateway.stdin.take().unwrap(), "legacy", json!({})).await
}

fn signal(gateway: &Child, signal: Signal) {
    kill(Pid::from_raw(gateway.id().unwrap().cast_signed()), signal).unwrap();
}

#[tokio::test]
async fn shutting_down_ends_a_stubborn_child_and_its_grandchild() {
    let (journal, _folder) = journal();
    let toolbox = lone(&[&STUBBORN[..], &[journal.path()]].concat())
        .connect()
        .await
        .unwrap();
    assert_eq!(journal.survivors().len(), 2);
    soon(toolbox.shutdown()).await;
    eventually(async || journal.survivors().is_empty()).await;
}

#[tokio::test]
async fn a_crashed_server_leaves_no_grandchild() {
    let (journal, _folder) = journal();
    let toolbox = lone(&[&STUBBORN[..], &[journal.path()]].concat())
        .connect()
        .await
        .unwrap();
    toolbox.call("crash", Default::default()).await.unwrap_err();
    eventually(async || journal.survivors().is_empty()).await;
}

#[test]
fn a_host_that_just_returns_leaves_nothing_behind() {
    let (journal, _folder) = journal();
    let runtime = || tokio::runtime::Runtime::new().unwrap();
    let _toolbox = runtime()
        .block_on(lone(&[&STUBBORN[..], &[journal.path()]].concat()).connect())
        .unwrap();
    assert_eq!(journal.pids().len(), 2);
    runtime().block_on(eventually(async || journal.survivors().is_empty()));
}

#[tokio::test]
async fn end_of_input_and_signals_leave_nothing_behind() {
    let ending = async |ending: Option<Signal>| {
        let ((journal, _folder), config) = (journal(), config());
        let argv = mock_server::argv(&[&STUBBORN[..], &[journal.path()]].concat());
        let mut gateway = start_gateway(&config, json!({ "a": stanza(&argv) }));
        let mut client = connect(&mut gateway).await;
        client.call("a__echo", json!({})).await;
        assert_eq!(journal.survivors().len(), 2);
        match ending {
            Some(ending) => signal(&gateway, ending),
            None => drop(client),
        }
        soon(gateway.wait()).await.unwrap();
        eventually(async || journal.survivors().is_empty()).await;
    };
    tokio::join!(
        ending(None),
        ending(Some(Signal::SIGINT)),
        ending(Some(Signal::SIGTERM))
    );
}

#[tokio::test]
async fn a_signal_during_start_up_leaves_nothing_behind() {
    let ((journal, _folder), config) = (journal(), config());
    let argv = mock_server::argv(&[
        "--wait-for",
        "a file that never appears",
        "--journal",
        journal.path(),
    ]);
    let mut gateway = start_gateway(&config, json!({ "a": stanza(&argv) }));
    eventually(async || !journal.pids().is_empty()).await;
    signal(&gateway, Signal::SIGTERM);
    assert!(soon(gateway.wait()).await.unwrap().success());
    assert!(journal.survivors().is_empty());
}

#[tokio::test]
async fn end_of_input_during_start_up_leaves_nothing_behind() {
    let (journal, _folder) = journal();
    let servers = lone(&[
        "--wait-for",
        "a file that never appears",
        "--journal",
        journal.path(),
    ])
    .startup_timeout(Duration::from_secs(600));
    let outcome = soon(Gateway::over(
        servers,
        tokio::io::empty(),
        tokio::io::sink(),
    ))
    .await;
    assert!(matches!(outcome, Err(Error::Interrupted)));
    assert!(journal.survivors().is_empty());
}

#[tokio::test]
async fn a_gateway_that_its_config_starts_indirectly_starts_nothing_more() {
    let ((journal, _folder), config) = (journal(), config());
    let this = env::current_exe()
        .unwrap()
        .into_os_string()
        .into_string()
        .unwrap();
    let mut itself = stanza(
        &[&[&*this], &GATEWAY[..]]
            .concat()
            .into_iter()
            .map(str::to_owned)
            .collect::<Vec<_>>(),
    );
    itself["env"] = json!({ "GATEWAY_CONFIG": config.path() });
    let argv = mock_server::argv(&[
        "--tools",
        &tools_named(&["work"]),
        "--journal",
        journal.path(),
    ]);
    let mut gateway = start_gateway(&config, json!({ "itself": itself, "a": stanza(&argv) }));
    assert_eq!(connect(&mut gateway).await.tool_names().await, ["a__work"]);
    soon(gateway.wait()).await.unwrap();
    assert_eq!(journal.pids().len(), 1);
}

/// Roots are read from the environment, so the client is another process.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn tls_works_with_a_certificate_that_the_system_trusts() {
    let (url, certificate) = crate::http::serve_tls().await;
    let (config, roots) = (config(), NamedTempFile::new().unwrap());
    std::fs::write(&roots, certificate).unwrap();
    std::fs::write(
        &config,
        json!({ "mcpServers": { "remote": { "type": "http", "url": url } } }).to_string(),
    )
    .unwrap();
    let this = env::current_exe()
        .unwrap()
        .into_os_string()
        .into_string()
        .unwrap();
    let variables = [
        ("GATEWAY_CONFIG", config.path()),
        ("SSL_CERT_FILE", roots.path()),
    ]
    .map(|(name, path)| (name, path.to_str().unwrap()));
    let gateway = mcp_registry::StdioServer::new([&[&*this], &GATEWAY[..]].concat()).unwrap();
    let gateway = variables
        .into_iter()
        .fold(gateway, |gateway, (name, value)| {
            gateway.with_env(name, value).unwrap()
        });
    let toolbox = Toolbox::lone(mcp_registry::Entry::new("gateway", gateway).unwrap())
        .connect()
        .await
        .unwrap();
    assert_eq!(
        about(&toolbox, "remote__headers").await["mcp-protocol-version"],
        "2025-11-25"
    );
}
