#![expect(
    deprecated,
    reason = "roots are deprecated in the protocol, but clients still have them"
)]

use std::{path::Path, time::Duration};

use mcp_toolkit_rmcp::server::{PathGuard, Toolkit};
use rmcp::{ClientHandler, ErrorData, RoleClient, model::*, service::RequestContext};
use serde_json::json;

use crate::{
    guard::{Folders, files},
    support::*,
};

const PATIENT: Duration = Duration::from_secs(60);

/// Declares roots, and answers with these URIs or, given none, never.
struct Offering(Option<Vec<String>>);

fn offering(folder: &Path) -> Offering {
    let uri = mcp_roots::Root::from_path(folder).unwrap().uri().to_owned();
    Offering(Some(vec!["vscode-remote://wsl/w".to_owned(), uri]))
}

impl ClientHandler for Offering {
    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(
            ClientCapabilities::builder().enable_roots().build(),
            Implementation::new("editor", "1"),
        )
    }

    async fn list_roots(
        &self,
        _: RequestContext<RoleClient>,
    ) -> Result<ListRootsResult, ErrorData> {
        match &self.0 {
            Some(uris) => Ok(ListRootsResult::new(uris.iter().map(Root::new).collect())),
            None => std::future::pending().await,
        }
    }
}

fn narrowed(folders: &Folders, deadline: Duration) -> Toolkit {
    Toolkit::new().guard(PathGuard::new(folders.roots.clone()).narrowed_by_client(deadline))
}

async fn open<C: ClientHandler>(
    link: Link,
    client: C,
    toolkit: Toolkit,
    server: &Scripted,
) -> Client<C> {
    let server = server.clone();
    link.connect(client, move || toolkit.wrap(server.clone()))
        .await
}

#[tokio::test]
async fn a_clients_roots_narrow_the_operators_in_both_eras() {
    let folders = Folders::new();
    let mine = folders.inside.join("mine");
    for link in Link::ALL {
        let server = files();
        let client = open(link, offering(&mine), narrowed(&folders, PATIENT), &server).await;
        let result = call(
            &client,
            "read",
            json!({ "path": folders.inside.join("theirs") }),
        )
        .await;
        assert!(refusal(&result).contains("outside"), "{result:?}");
        call(&client, "read", json!({ "path": "a" })).await;
        let [only] = &server.calls()[..] else {
            panic!("{:?}", server.calls())
        };
        assert_eq!(json!(only.arguments), json!({ "path": mine.join("a") }));
        assert_eq!((&only.input_responses, &only.request_state), (&None, &None));
    }
}

#[tokio::test]
async fn a_client_cannot_widen_them_and_an_empty_list_admits_nothing() {
    let folders = Folders::new();
    for link in [Link::LEGACY, Link::MODERN] {
        for (client, path) in [
            (offering(folders.inside.parent().unwrap()), &folders.outside),
            (Offering(Some(vec![])), &folders.inside),
        ] {
            let server = files();
            let client = open(link, client, narrowed(&folders, PATIENT), &server).await;
            assert_eq!(
                call(&client, "read", json!({ "path": path }))
                    .await
                    .is_error,
                Some(true)
            );
            assert!(server.calls().is_empty());
        }
    }
}

#[tokio::test]
async fn a_client_without_roots_has_the_operators() {
    let folders = Folders::new();
    for link in Link::ALL {
        let client = open(link, (), narrowed(&folders, PATIENT), &files()).await;
        assert_eq!(
            texts(&call(&client, "read", json!({ "path": "a" })).await),
            ["done"]
        );
    }
}

#[tokio::test]
async fn a_silent_client_is_refused_at_the_deadline() {
    let folders = Folders::new();
    let client = open(
        Link::LEGACY,
        Offering(None),
        narrowed(&folders, Duration::from_millis(50)),
        &files(),
    )
    .await;
    let result = call(&client, "read", json!({ "path": "a" })).await;
    assert!(
        refusal(&result).contains("did not answer within 50ms"),
        "{result:?}"
    );
}

#[tokio::test]
async fn a_call_with_no_path_does_not_wait_for_a_silent_client() {
    let folders = Folders::new();
    let client = open(
        Link::LEGACY,
        Offering(None),
        narrowed(&folders, PATIENT),
        &files(),
    )
    .await;
    assert_eq!(
        texts(&call(&client, "read", json!({ "query": "a" })).await),
        ["done"]
    );
}

#[tokio::test]
async fn the_tools_own_question_and_state_pass_beside_ours() {
    let folders = Folders::new();
    let server = files().answering(|request, _| {
        Ok(match &request.input_responses {
            None => {
                let questions = [("own".to_owned(), InputRequest::ListRoots(ListRootsRequest::default()))];
                InputRequiredResult::new(Some(questions.into()), Some("step 2".into())).into()
            }
            Some(answers) => {
                let seen = json!({ "keys": Vec::from_iter(answers.keys()), "state": request.request_state });
                CallToolResult::structured(seen).into()
            }
        })
    });
    let client = open(
        Link::MODERN,
        offering(&folders.inside),
        narrowed(&folders, PATIENT),
        &server,
    )
    .await;
    let result = call(&client, "read", json!({ "path": "a" })).await;
    assert_eq!(
        result.structured_content,
        Some(json!({ "keys": ["own"], "state": "step 2" }))
    );
    assert_eq!(server.calls().len(), 2);
}
