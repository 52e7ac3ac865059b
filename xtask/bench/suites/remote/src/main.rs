//! Calls to an HTTP server through `mcp-toolkit serve`, beside the same through `mcp-remote`.

mod bridge;
mod server;

use std::{
    net::TcpStream,
    time::{Duration, Instant},
};

use bridge::Bridge;
use harness::{Table, duration, race_single_calls};
use serde_json::{Value, json};
use server::{Answer, Connection};

/// Enough for Node.js to have compiled its hot paths.
const WARM_UP: Duration = Duration::from_secs(2);

/// About 200 KB of JSON, as a tool's text.
fn page() -> String {
    let row = |id: usize| {
        let body = "Steps:\n1. Run the installer.\n2. Open the log.\n".repeat(1 + id % 7);
        json!({ "id": id, "title": format!("Build {id} fails on \"arm64\""), "body": body })
    };
    Value::from_iter((0..790).map(row)).to_string()
}

/// Median seconds per call. Each contender warms up first.
fn time_calls<const N: usize>(mut calls: [&mut dyn FnMut(); N]) -> [f64; N] {
    for call in &mut calls {
        let began = Instant::now();
        while began.elapsed() < WARM_UP {
            call();
        }
    }
    race_single_calls(&mut calls).try_into().unwrap()
}

fn main() {
    let size = format!("{} KB", page().len() / 1000);
    let mut cases = Vec::new();
    for (label, text) in [("trivial", "ok".to_owned()), (&size, page())] {
        let result = json!({ "content": [{ "type": "text", "text": text }] });
        for is_stream in [false, true] {
            cases.push((
                format!("tool{}", cases.len()),
                label,
                result.clone(),
                is_stream,
            ));
        }
    }
    let tools = cases.iter().map(|(tool, _, result, is_stream)| {
        let (result, is_stream) = (result.to_string(), *is_stream);
        (tool.clone(), Answer { result, is_stream })
    });
    let address = server::start(tools.collect());
    let (url, home) = (
        format!("http://{address}/mcp"),
        tempfile::tempdir().unwrap(),
    );
    let mut ours = Bridge::toolkit(&url, home.path());
    let mut peer = Bridge::mcp_remote(&url, home.path());
    let mut direct = Connection::new(TcpStream::connect(address).unwrap());

    let columns = [
        "Result",
        "Sent as",
        "Direct",
        "mcp-toolkit adds",
        "mcp-remote adds",
        "Share of mcp-remote's",
        "At most 0.5",
    ];
    let mut table = Table::new("remote-calls", &columns);
    for (tool, label, result, is_stream) in &cases {
        let params = json!({ "name": tool, "arguments": {} });
        let request =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        let (request, mut reply) = (request.to_string(), Vec::new());
        let [alone, with_ours, with_peer] = time_calls([
            &mut || {
                direct.send("POST /mcp HTTP/1.1", &request);
                direct.receive(&mut reply).unwrap();
            },
            &mut || _ = ours.call(tool),
            &mut || _ = peer.call(tool),
        ]);
        assert!(ours.result_of(tool) == *result && peer.result_of(tool) == *result);
        let share = (with_ours - alone) / (with_peer - alone);
        table.row([
            *label,
            if *is_stream { "event stream" } else { "JSON" },
            &duration(alone),
            &duration(with_ours - alone),
            &duration(with_peer - alone),
            &format!("{share:.2}"),
            if share <= 0.5 { "met" } else { "missed" },
        ]);
    }
    table.report();
}
