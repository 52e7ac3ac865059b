//! Generated config files.

use serde_json::{Value, json};

pub const WORKSPACE: &str = "/srv/project-0";
const SIZE: usize = 20_000_000;

/// The ways in which a `~/.claude.json` reaches 20 MB.
pub const HISTORIES: [History; 4] = [
    History {
        name: "short prompts, 200 projects",
        projects: 200,
        prompt: "Fix the failing test in the parser",
        pasted_lines: 0,
    },
    History {
        name: "short prompts, all in the workspace",
        projects: 1,
        prompt: "Fix the failing test in the parser",
        pasted_lines: 0,
    },
    History {
        name: "prompts in several scripts",
        projects: 200,
        prompt: "Corrige l'échec du test, パーサーを直して 🙂",
        pasted_lines: 0,
    },
    History {
        name: "pasted code, 50 KB a piece",
        projects: 20,
        prompt: "Explain this",
        pasted_lines: 1_000,
    },
];

pub struct History {
    pub name: &'static str,
    projects: usize,
    prompt: &'static str,
    pasted_lines: usize,
}

impl History {
    pub fn claude_json(&self) -> String {
        let pasted = match self.pasted_lines {
            0 => json!({}),
            lines => {
                json!({ "1": { "type": "text", "content": "    let name = row.get(\"name\").unwrap_or_default();\n".repeat(lines) } })
            }
        };
        let item = json!({ "display": self.prompt, "pastedContents": pasted });
        let file = |items: usize| {
            let project = |n| json!({ "history": vec![&item; items], "mcpServers": servers(&format!("local-{n}"), 2) });
            let projects: Value = (0..self.projects)
                .map(|n| (format!("/srv/project-{n}"), project(n)))
                .collect();
            format!(
                "{:#}",
                json!({ "numStartups": 41, "mcpServers": servers("user", 5), "projects": projects })
            )
        };
        file(SIZE.div_ceil(file(2).len() - file(1).len()))
    }
}

fn servers(prefix: &str, count: usize) -> Value {
    let entry = |n: usize| match n % 2 {
        0 => {
            json!({ "command": "npx", "args": ["-y", format!("server-{n}")], "env": { "KEY": "${TOKEN}" } })
        }
        _ => {
            json!({ "url": format!("https://host-{n}.example/mcp"), "headers": { "Authorization": "Bearer ${TOKEN}" } })
        }
    };
    (0..count)
        .map(|n| (format!("{prefix}-{n}"), entry(n)))
        .collect()
}

/// A file of `count` entries, in the format that `extension` names.
pub fn entries(extension: &str, count: usize) -> String {
    let each = |entry: fn(usize) -> String| String::from_iter((0..count).map(entry));
    match extension {
        "toml" => each(|n| {
            format!(
                "[mcp_servers.s{n}]\ncommand = 'npx'\nargs = ['-y', 'server-{n}']\nenv_vars = ['TOKEN']\n"
            )
        }),
        "yaml" => format!(
            "extensions:\n{}",
            each(|n| format!(
                "  s{n}:\n    cmd: npx\n    args: [-y, server-{n}]\n    env_keys: [TOKEN]\n"
            ))
        ),
        _ => format!("{:#}", json!({ "mcpServers": servers("s", count) })),
    }
}
