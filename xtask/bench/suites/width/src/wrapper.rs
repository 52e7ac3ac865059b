//! A wrapped server and an rmcp client, on a pipe inside the process.

use std::hint::black_box;

use mcp_toolkit::{
    roots::Roots,
    schema_mutation::Injection,
    server::Toolkit,
    toolconfig::{Base, Level, Policy},
};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt, model::*, service::RequestContext};
use serde_json::json;

use crate::{
    Survey,
    inputs::{self, FIELDS, Files, PATHS, ROWS, TOOLS},
};

struct Shop {
    tools: Vec<Tool>,
    text: String,
}

impl ServerHandler for Shop {
    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(vec![ContentBlock::text(&self.text)]).into())
    }
}

pub fn survey(survey: &mut Survey, files: &Files) {
    let runtime = &tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .unwrap();
    let _inside = runtime.enter();
    let connect = |toolkit: &Toolkit, tools, rows| {
        let tools = serde_json::from_value(inputs::tools(tools).into()).unwrap();
        let server = toolkit.wrap(Shop {
            tools,
            text: inputs::catalogue(rows).to_string(),
        });
        let (near, far) = tokio::io::duplex(1 << 16);
        runtime.spawn(async { server.serve(far).await.unwrap().waiting().await });
        runtime.block_on(().serve(near)).unwrap()
    };
    let calls = |toolkit: &Toolkit, tools, rows, arguments| {
        let (client, call) = (
            connect(toolkit, tools, rows),
            inputs::call("tool_0", arguments),
        );
        move || {
            assert_ne!(
                runtime
                    .block_on(client.call_tool(call.clone()))
                    .unwrap()
                    .is_error,
                Some(true)
            )
        }
    };

    let bare = Toolkit::new();
    survey.time("For scale: a call, no parts", "rows", ROWS, |n| {
        calls(&bare, 10, n, json!({}))
    });
    let fields = Toolkit::new().fields();
    survey.time("A call with `fields`", "rows", ROWS, |n| {
        calls(&fields, 10, n, json!({ "fields": FIELDS }))
    });
    let injecting = Toolkit::new().inject(Injection::all());
    survey.time("A call with injection", "rows", ROWS, |n| {
        calls(&injecting, 10, n, json!({ "context": "why" }))
    });
    let observed = Toolkit::new().on_call(|call| _ = black_box(call));
    survey.time("A call with an observer", "rows", ROWS, |n| {
        calls(&observed, 10, n, json!({}))
    });
    let policy =
        Policy::new(Base::All).with_level("run", Level::new().deny(inputs::rules(100)).unwrap());
    let restricted = Toolkit::new().policy_per_request(move |_| Ok::<_, String>(policy.clone()));
    survey.time("A call with a policy per request", "tools", TOOLS, |n| {
        calls(&restricted, n, 2, json!({}))
    });
    let guarded = Toolkit::new().guard_paths(Roots::new([files.folder()]).unwrap(), ["paths"]);
    survey.time("A call with guarded paths", "paths", PATHS, |n| {
        calls(&guarded, 10, 2, inputs::paths(n))
    });

    let everything = restricted.fields().inject(Injection::all());
    for (feature, toolkit) in [
        ("For scale: a list, no parts", &bare),
        ("A list with fields, injection and policy", &everything),
    ] {
        survey.time(feature, "tools", TOOLS, |n| {
            let client = connect(toolkit, n, 2);
            move || assert_eq!(runtime.block_on(client.list_all_tools()).unwrap().len(), n)
        });
    }
}
