//! What wrapping costs and saves, from an rmcp client to a child process over stdio.

mod data;
mod server;

use harness::{Table, duration, race};
use rmcp::{
    RoleClient, ServiceExt,
    model::{CallToolRequestParams, CallToolResult},
    service::RunningService,
    transport::TokioChildProcess,
};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// Where a process lands on the cores sways its times, so each figure is the median of several pairs.
const PAIRS: usize = 5;

struct Child<'a> {
    runtime: &'a Runtime,
    client: RunningService<RoleClient, ()>,
}

impl<'a> Child<'a> {
    fn start(runtime: &'a Runtime, mut spec: Value, mode: &str) -> Self {
        spec["mode"] = mode.into();
        let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
        command.arg(spec.to_string());
        let client = runtime.block_on(async {
            ().serve(TokioChildProcess::new(command).unwrap())
                .await
                .unwrap()
        });
        Self { runtime, client }
    }

    fn call(&self, arguments: &Value) -> CallToolResult {
        let request =
            CallToolRequestParams::new("get_0").with_arguments(data::object(arguments.clone()));
        let result = self
            .runtime
            .block_on(self.client.call_tool(request))
            .unwrap();
        assert_ne!(result.is_error, Some(true), "{result:?}");
        result
    }

    fn list(&self) -> Vec<rmcp::model::Tool> {
        self.runtime
            .block_on(self.client.list_tools(None))
            .unwrap()
            .tools
    }

    fn stop(self) {
        self.runtime.block_on(self.client.cancel()).unwrap();
    }
}

/// Seconds for the bare server and for the wrapped one, from the pair with the median ratio.
fn compare(
    runtime: &Runtime,
    spec: &Value,
    bare_mode: &str,
    time: impl Fn(&Child, &Child) -> Vec<f64>,
) -> (f64, f64) {
    let pair = |_| {
        let (bare, wrapped) = (
            Child::start(runtime, spec.clone(), bare_mode),
            Child::start(runtime, spec.clone(), "wrapped"),
        );
        let times = time(&bare, &wrapped);
        bare.stop();
        wrapped.stop();
        (times[0], times[1])
    };
    let mut pairs: Vec<_> = (0..PAIRS).map(pair).collect();
    pairs.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
    pairs[PAIRS / 2]
}

fn race_calls(bare: &Child, plain: &Value, wrapped: &Child, arguments: &Value) -> Vec<f64> {
    race(&mut [&mut || drop(bare.call(plain)), &mut || {
        drop(wrapped.call(arguments))
    }])
}

fn overhead(runtime: &Runtime) {
    let mut table = Table::new("wrapper-overhead", &["Work", "Bare", "Wrapped", "Change"]);
    let mut row = |work: String, (bare, wrapped): (f64, f64)| {
        table.row([
            work,
            duration(bare),
            duration(wrapped),
            format!("{:+.0}%", (wrapped / bare - 1.0) * 100.0),
        ]);
    };
    let plain = json!({ "id": 1 });
    let full = json!({
        "id": 1,
        "fields": "id",
        "context": "Check that the thing exists",
        "llm_model": "model-1",
        "conversation_id": "0198c2f4-7a10-7b3e-9c55-1d2e3f405162",
    });
    for (tools, get_tool) in [(10, true), (1000, true), (10, false), (1000, false)] {
        let spec = json!({ "tools": tools, "get_tool": get_tool });
        let handler = if get_tool { "" } else { ", no `get_tool`" };
        for (sent, arguments) in [
            ("its own argument", &plain),
            ("our four arguments too", &full),
        ] {
            // The bare server is sent the same request, and ignores what it does not know.
            let times = compare(runtime, &spec, "bare", |bare, wrapped| {
                race_calls(bare, arguments, wrapped, arguments)
            });
            row(format!("Call with {sent}, {tools} tools{handler}"), times);
        }
    }
    let times = compare(runtime, &json!({}), "same list", |bare, wrapped| {
        assert_eq!(bare.list(), wrapped.list());
        race(&mut [&mut || drop(bare.list()), &mut || drop(wrapped.list())])
    });
    row(format!("List {} tools", data::listed_tools().len()), times);
    table.report();
}

fn savings(runtime: &Runtime) {
    let mut table = Table::new(
        "wrapper-fields",
        &[
            "600 KB result",
            "Bare, whole",
            "Wrapped, with `fields`",
            "Speed-up",
        ],
    );
    let (plain, selecting) = (
        json!({ "id": 1 }),
        json!({ "id": 1, "fields": data::LARGE_FIELDS }),
    );
    for (answer, label) in [
        ("text", "As text"),
        ("both", "As text and `structuredContent`"),
    ] {
        let (bare, wrapped) = compare(
            runtime,
            &json!({ "tools": 10, "answer": answer }),
            "bare",
            |bare, wrapped| {
                let size = |result: CallToolResult| json!(result).to_string().len();
                assert!(size(wrapped.call(&selecting)) * 5 < size(bare.call(&plain)));
                race_calls(bare, &plain, wrapped, &selecting)
            },
        );
        table.row([
            label.to_owned(),
            duration(bare),
            duration(wrapped),
            format!("{:.1}x", bare / wrapped),
        ]);
    }
    table.report();
}

fn main() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    match std::env::args().nth(1) {
        Some(spec) => runtime.block_on(server::serve(spec.parse().unwrap())),
        None => {
            overhead(&runtime);
            savings(&runtime);
        }
    }
}
