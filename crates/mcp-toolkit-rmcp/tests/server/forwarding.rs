//! Clippy's `missing_trait_methods` shows that no method is left out; these show that they arrive.

use mcp_schema_mutation::Injection;
use mcp_toolconfig::{Base, Policy};
use mcp_toolkit_rmcp::server::Toolkit;
use rmcp::{ErrorData, RoleServer, ServerHandler, model::*, service::RequestContext};
use serde_json::json;

use crate::support::*;

type Context = RequestContext<RoleServer>;

struct Library;

impl ServerHandler for Library {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_prompts()
            .enable_resources()
            .build();
        ServerConfig::new(capabilities).with_instructions("Read quietly")
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        Ok(GetPromptResult::new(vec![])
            .with_description(request.name)
            .into())
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![ResourceContents::text("Chapter 1", request.uri)]).into())
    }

    async fn on_custom_request(
        &self,
        request: CustomRequest,
        _: Context,
    ) -> Result<CustomResult, ErrorData> {
        Ok(CustomResult::new(json!({ "method": request.method })))
    }
}

#[tokio::test]
async fn what_is_not_a_tool_reaches_the_inner_handler() {
    for link in Link::ALL {
        let toolkit = Toolkit::new()
            .fields()
            .inject(Injection::all())
            .policy(Policy::new(Base::Nothing));
        let client = link.connect((), move || toolkit.wrap(Library)).await;
        assert_eq!(
            client.peer_info().unwrap().instructions.as_deref(),
            Some("Read quietly")
        );
        let prompt = client
            .get_prompt(GetPromptRequestParams::new("greet"))
            .await
            .unwrap();
        assert_eq!(prompt.description.as_deref(), Some("greet"));
        let resource = client
            .read_resource(ReadResourceRequestParams::new("book://1"))
            .await
            .unwrap();
        assert_eq!(
            resource.contents,
            [ResourceContents::text("Chapter 1", "book://1")]
        );
        let custom = client
            .send_request(ClientRequest::CustomRequest(CustomRequest::new(
                "x/shelve", None,
            )))
            .await;
        assert_eq!(json!(custom.unwrap())["method"], "x/shelve");
    }
}

#[tokio::test]
async fn a_toolkit_with_no_parts_changes_nothing() {
    let (wrapped, bare) = (
        connect(Toolkit::new().wrap(Tracker)).await,
        connect(Tracker).await,
    );
    assert_eq!(
        wrapped.list_tools(None).await.unwrap(),
        bare.list_tools(None).await.unwrap()
    );
    assert_eq!(
        call(&wrapped, "list_issues", json!({})).await,
        call(&bare, "list_issues", json!({})).await
    );
}

#[tokio::test]
async fn a_wrapped_server_can_be_wrapped_again() {
    let inner = Toolkit::new().fields().wrap(Tracker);
    let client = connect(Toolkit::new().fields().inject(Injection::all()).wrap(inner)).await;
    let result = call(
        &client,
        "get_issue",
        json!({ "number": 1, "fields": "number", "context": "why" }),
    )
    .await;
    assert_eq!(first_json(&result), json!({ "number": 1 }));
}
