//! A server built with rmcp's macros.

use mcp_toolkit_rmcp::server::Fields;
use rmcp::{
    Json, ServerHandler, handler::server::wrapper::Parameters, tool, tool_handler, tool_router,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone)]
pub struct Tracker;

#[derive(Serialize, JsonSchema)]
struct Page {
    total: u32,
    items: Vec<Issue>,
}

#[derive(Serialize, JsonSchema)]
struct Issue {
    number: u32,
    title: String,
    user: User,
}

#[derive(Serialize, JsonSchema)]
struct User {
    login: String,
    url: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Number {
    number: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Assignment {
    number: u32,
    #[serde(flatten)]
    to: Assignee,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Assignee {
    User { login: String },
    Team { slug: String },
}

fn issue(number: u32) -> Issue {
    let user = User {
        login: "ana".into(),
        url: "https://example.com/ana".into(),
    };
    Issue {
        number,
        title: format!("Issue {number}"),
        user,
    }
}

#[tool_router]
impl Tracker {
    #[tool(annotations(read_only_hint = true))]
    fn list_issues(&self) -> Json<Page> {
        Json(Page {
            total: 2,
            items: vec![issue(1), issue(2)],
        })
    }

    #[tool(annotations(read_only_hint = true))]
    fn get_issue(&self, Parameters(Number { number }): Parameters<Number>) -> Json<Issue> {
        Json(issue(number))
    }

    #[tool]
    fn assign(&self, Parameters(Assignment { number, to }): Parameters<Assignment>) -> String {
        let (Assignee::User { login: name } | Assignee::Team { slug: name }) = to;
        format!("{number} is with {name}")
    }

    #[tool]
    fn delete_issue(&self, Parameters(Number { number }): Parameters<Number>) -> String {
        format!("deleted {number}")
    }

    #[tool]
    fn selection(&self, fields: Fields) -> String {
        format!("asked for [{}]", *fields)
    }
}

#[tool_handler]
impl ServerHandler for Tracker {}
