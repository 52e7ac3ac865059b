//! Sends every request that is not about tools to the server that it is for.

use std::sync::Arc;

use futures_util::future::join_all;
use rmcp::{ErrorData, model::ErrorCode};
use serde_json::json;
use tokio::time::timeout;

use super::{
    Member, Toolbox,
    call::follow_task,
    items::Age,
    listings::Kind,
    resources::{Located, alias, with_member},
    view::View,
};
use crate::client::{
    bridge::Caller,
    upstream::{Failure, Request},
    wire::{Json, Object, era::Era},
};

type Reply = Result<Object, ErrorData>;

pub(crate) fn method_not_found(method: &str) -> ErrorData {
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None)
}

/// No list of ours has a second page. `items` says in the error what the first one holds.
pub(crate) fn refuse_cursor(params: &Object, items: &str) -> Result<(), ErrorData> {
    match params.get("cursor").map(Json::as_bytes) {
        None | Some(b"null" | b"\"\"") => Ok(()),
        Some(_) => {
            let message = format!("unknown cursor; {items} is on the first page");
            Err(ErrorData::invalid_params(message, None))
        }
    }
}

fn text_member(params: &Object, key: &str) -> Result<String, ErrorData> {
    params
        .read(key)
        .ok_or_else(|| ErrorData::invalid_params(format!("`{key}` must be a string"), None))
}

impl Toolbox {
    /// Dropping the future cancels the request.
    pub(in crate::client) async fn request(
        &self,
        method: &str,
        params: Object,
        caller: &Caller,
    ) -> Reply {
        // Another spelling of these must not get round the rules.
        let lowercase = method.trim().to_ascii_lowercase();
        if lowercase.starts_with("tools/")
            || matches!(
                &*lowercase,
                "initialize" | "server/discover" | "subscriptions/listen"
            )
        {
            return Err(method_not_found(method));
        }
        let view = self.view();
        let kind = Kind::listed_by(method);
        if let Some(kind) = kind {
            view.wait_for_slow_servers().await;
            self.subscribers().note_listed(kind.notification());
        }
        let is_about_prompts = match method {
            "completion/complete" => params.object("ref").has_text("type", "ref/prompt"),
            _ => matches!(method, "prompts/list" | "prompts/get"),
        };
        if let Some(member) = view.only_server()
            && !(is_about_prompts && member.exposure.prefix().is_some())
        {
            let task = params
                .read::<String>("taskId")
                .filter(|_| matches!(method, "tasks/get" | "tasks/result"));
            let reply = forward(&view, member, method, params, caller).await?;
            return Ok(match task {
                Some(id) => follow_task(view.toolkit.pipeline(), method, id, reply).await,
                None => reply,
            });
        }
        match (method, kind) {
            (_, Some(kind)) => list(&view, kind, &params).await,
            ("prompts/get", _) => self.route_prompt(&view, params, caller).await,
            ("resources/read", _) => self.route_read(&view, params, caller).await,
            ("completion/complete", _) => {
                self.route_completion(&view, params, caller, is_about_prompts)
                    .await
            }
            _ => Err(method_not_found(method)),
        }
    }

    /// Sets the level of every server that logs. With several, one that refuses is passed over.
    pub(in crate::client) async fn set_log_level(&self, level: &str) -> Result<(), ErrorData> {
        let view = self.view();
        let is_only = view.only_server().is_some();
        let set = async |member: &Arc<Member>| {
            member.client_settings().log_level = Some(level.to_owned());
            let session = if is_only {
                Some(member.live_session().await?)
            } else {
                member.session()
            };
            match session {
                Some(session)
                    if session.era == Era::Legacy
                        && (is_only || session.info.capabilities.logging.is_some()) =>
                {
                    let after = member.timeouts.startup;
                    let request =
                        session.request("logging/setLevel", Object::default().with("level", level));
                    timeout(after, request)
                        .await
                        .unwrap_or(Err(Failure::Timeout { after }))
                        .map(drop)
                }
                _ => Ok(()),
            }
        };
        let outcomes = join_all(view.served.iter().map(set)).await;
        match (view.only_server(), outcomes.into_iter().next()) {
            (Some(member), Some(Err(failure))) => Err(failure.of(member.id()).into()),
            _ => Ok(()),
        }
    }

    /// Makes servers ask for the client's roots again: all, or those that were given none.
    pub(in crate::client) fn renew_roots(&self, only_withheld: bool) {
        for member in &self.view().snapshot.running {
            if !only_withheld || member.bridge.early_roots.are_withheld() {
                member.renew_roots();
            }
        }
    }

    /// Passes on a client's notification that the toolbox does not know.
    pub(in crate::client) fn notify(&self, method: &str, params: Object) {
        let session = self
            .view()
            .only_server()
            .and_then(|member| member.session());
        if let Some(session) = session.filter(|session| session.era == Era::Legacy) {
            session.notify(method, params);
        }
    }

    async fn route_prompt(&self, view: &View, params: Object, caller: &Caller) -> Reply {
        let (member, name) = find_prompt(view, &text_member(&params, "name")?).await?;
        let mut result = forward(
            view,
            member,
            "prompts/get",
            params.with("name", &name),
            caller,
        )
        .await?;
        self.note_links(view, member, &mut result).await;
        Ok(result)
    }

    async fn route_read(&self, view: &View, params: Object, caller: &Caller) -> Reply {
        let mut first_error = None;
        for Located {
            member,
            uri,
            is_alias,
        } in self.locate(view, &text_member(&params, "uri")?).await?
        {
            match forward(
                view,
                &member,
                "resources/read",
                params.clone().with("uri", &uri),
                caller,
            )
            .await
            {
                Ok(mut result) => {
                    if let Some(contents) = result
                        .get("contents")
                        .filter(|_| is_alias)
                        .and_then(Json::items)
                    {
                        let aliased =
                            |part: Json| match part.member("uri").and_then(|uri| uri.to_text()) {
                                Some(uri) => with_member(&part, "uri", &alias(&member, &uri)),
                                None => part,
                            };
                        result.set("contents", Json::array(contents.into_iter().map(aliased)));
                    }
                    return Ok(result);
                }
                Err(error) => drop(first_error.get_or_insert(error)),
            }
        }
        Err(first_error.expect("a resource has at least one place"))
    }

    async fn route_completion(
        &self,
        view: &View,
        mut params: Object,
        caller: &Caller,
        is_prompt: bool,
    ) -> Reply {
        let reference = params.object("ref");
        let (member, reference) = if is_prompt {
            let (member, name) = find_prompt(view, &text_member(&reference, "name")?).await?;
            (member.clone(), reference.with("name", &name))
        } else {
            let Located { member, uri, .. } = self
                .locate(view, &text_member(&reference, "uri")?)
                .await?
                .swap_remove(0);
            (member, reference.with("uri", &uri))
        };
        params.set("ref", reference.to_json());
        match forward(view, &member, "completion/complete", params, caller).await {
            // The client was told that there is completion, since another server has it.
            Err(error)
                if error.code == ErrorCode::METHOD_NOT_FOUND && view.only_server().is_none() =>
            {
                Ok(Object::default().with("completion", &json!({ "values": [] })))
            }
            reply => reply,
        }
    }
}

async fn forward(
    view: &View,
    member: &Member,
    method: &str,
    params: Object,
    caller: &Caller,
) -> Reply {
    let _in_flight = member.requests.token();
    let route = member.route(caller, view.only_server().is_some());
    route.roots.check(&params).await?;
    let outcome = async {
        route
            .forward(member.live_session().await?, Request::new(method, params))
            .await
    };
    let mut result = outcome.await.map_err(|failure| failure.of(member.id()))?;
    route.roots.filter(&mut result).await;
    Ok(result)
}

async fn list(view: &View, kind: Kind, params: &Object) -> Reply {
    refuse_cursor(params, "everything")?;
    let items = if kind == Kind::Prompts {
        let lists = view.items(kind, Age::Fresh).await;
        let prompts = lists.iter().flat_map(|(_, prompts)| prompts.iter());
        prompts
            .map(|(name, prompt)| with_member(prompt, "name", name))
            .collect()
    } else {
        view.merged_resources(kind).await
    };
    Ok(Object::from_iter([(
        kind.key().to_owned(),
        Json::array(items),
    )]))
}

/// The server with this prompt, and the prompt's own name.
async fn find_prompt<'a>(
    view: &'a View,
    exposed: &str,
) -> Result<(&'a Arc<Member>, String), ErrorData> {
    for age in [Age::Known, Age::Fresh] {
        for member in view
            .served
            .iter()
            .filter(|member| member.exposure.could_expose(exposed))
        {
            member.settled().await;
            let prompts = member.items(Kind::Prompts, age).await;
            let prompt = prompts.iter().find(|(name, _)| name == exposed);
            if let Some(own) = prompt.and_then(|(_, prompt)| prompt.member("name")?.to_text()) {
                return Ok((member, own));
            }
        }
    }
    Err(ErrorData::invalid_params("prompt not found", None))
}
