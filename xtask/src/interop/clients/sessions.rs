//! What each client is connected to.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::cases::{self, Case};
use crate::interop::install::{Installed, Python};

pub struct Session {
    pub name: &'static str,
    pub server: Value,
    pub cases: Vec<Case>,
}

pub fn all(
    installed: &Installed,
    bare_url: &str,
    wrapped_url: &str,
) -> anyhow::Result<Vec<Session>> {
    let scratch = installed.scratch("clients")?;
    let config = write_config(installed, &scratch, bare_url)?;
    let gateway = |source: &str, path: &Path| {
        let args = json!([
            "serve",
            "--inject",
            "context,conversation_id,llm_model",
            "--deny",
            "delete_*",
            source,
            path
        ]);
        json!({ "command": installed.toolkit, "args": args })
    };
    let mut several = cases::tracker("tracker__");
    several.extend(cases::real_servers(&scratch.join("settings.json")));
    Ok(vec![
        Session {
            name: "bare server",
            server: json!({ "command": installed.server, "args": [] }),
            cases: cases::controls(),
        },
        Session {
            name: "wrapped server on stdio",
            server: json!({ "command": installed.server, "args": ["--wrapped"] }),
            cases: cases::tracker(""),
        },
        Session {
            name: "wrapped server on HTTP",
            server: json!({ "url": wrapped_url }),
            cases: cases::tracker(""),
        },
        Session {
            name: "gateway to one server",
            server: gateway("--", &installed.server),
            cases: cases::tracker(""),
        },
        Session {
            name: "gateway to several servers",
            server: gateway("--config", &config),
            cases: several,
        },
    ])
}

fn write_config(
    installed: &Installed,
    scratch: &Path,
    tracker_url: &str,
) -> anyhow::Result<PathBuf> {
    let sh = installed.shell()?;
    let (config, graph) = (scratch.join("mcp.json"), scratch.join("graph.jsonl"));
    let entity =
        json!({ "type": "entity", "name": "Oslo", "entityType": "city", "observations": ["cold"] });
    sh.write_file(&graph, entity.to_string())?;
    sh.write_file(
        scratch.join("settings.json"),
        r#"{ "name": "demo", "port": 80 }"#,
    )?;
    let servers = json!({
        "tracker": { "type": "http", "url": tracker_url },
        "files": { "command": "node", "args": [installed.official("server-filesystem"), scratch] },
        "memory": {
            "command": "node",
            "args": [installed.official("server-memory")],
            "env": { "MEMORY_FILE_PATH": graph },
        },
        "fastmcp": {
            "command": installed.python(Python::Mcp2),
            "args": [installed.folder.join("gateway/fastmcp_server.py")],
        },
    });
    sh.write_file(&config, json!({ "mcpServers": servers }).to_string())?;
    Ok(config)
}
