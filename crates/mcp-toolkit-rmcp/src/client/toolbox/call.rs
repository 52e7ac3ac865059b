//! `tools/call`: drives the pipeline around the request to a server.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use mcp_toolkit_pipeline::{Outcome, Pipeline, Running, Step, Tool};
use rmcp::model::ErrorCode;

use super::{
    Member, Toolbox, client_roots,
    view::{RmcpRequest, View},
};
use crate::client::{
    Error,
    bridge::Caller,
    sync::off_runtime,
    upstream::{Failure, Request, Status, mirrored_arguments},
    wire::{Json, Object, RawArguments, RawResult, era::Era, offload},
};

/// The members of a call that are checked. One that a server's parser could take for them is dropped.
const CHECKED: [&str; 4] = ["name", "arguments", "inputResponses", "requestState"];

pub(crate) struct Called {
    pub result: Object,
    /// `None` if the pipeline answered by itself.
    pub member: Option<Arc<Member>>,
}

impl Called {
    pub fn blame(&self, failure: Failure) -> Error {
        failure.of(self.member.as_ref().map_or("", |member| member.id()))
    }

    fn own(result: Object) -> Self {
        Self {
            result,
            member: None,
        }
    }
}

impl Toolbox {
    /// Dropping the future cancels the call.
    pub(in crate::client) async fn run_call(
        &self,
        params: Object,
        caller: &Caller,
        request: RmcpRequest<'_>,
    ) -> Result<Called, Error> {
        let mut is_outdated = false;
        match self
            .try_call(params.clone(), caller, request, &mut is_outdated)
            .await
        {
            Err(_) if is_outdated => {
                Box::pin(self.try_call(params, caller, request, &mut false)).await
            }
            outcome => outcome,
        }
    }

    /// Sets `is_outdated` if the server refused the call unread, because its tool has changed.
    async fn try_call(
        &self,
        mut params: Object,
        caller: &Caller,
        request: RmcpRequest<'_>,
        is_outdated: &mut bool,
    ) -> Result<Called, Error> {
        let (name, arguments) = take_apart(&mut params)?;
        let size = arguments.size();
        let (view, tools) = self.tools_for_call(&name, &arguments, request).await;
        self.warn_once(&view);
        let (pipeline, user) = (view.toolkit.pipeline(), view.toolkit.caller(request));
        let unlisted = if view.find(&name).is_none() {
            let needed = pipeline.definition_needed(&name, &arguments, &user);
            why_unlisted(&view, needed.as_deref().unwrap_or(&name), request)
        } else {
            None
        };
        let prepare = {
            let (pipeline, tools, name) = (pipeline.clone(), tools.clone(), name.clone());
            move || pipeline.prepare(&tools, &name, arguments, &user)
        };
        let mut prepared = offload(size, prepare).await;

        let mut uses_client_roots = false;
        if let Some(deadline) = prepared.client_roots_deadline() {
            let roots = Box::pin(client_roots::obtain(&mut params, caller, deadline)).await;
            (prepared, uses_client_roots) = match roots.apply(prepared) {
                Ok(going_on) => going_on,
                Err(question) => return Ok(Called::own(question)),
            };
        }
        let step = if prepared.may_block() {
            off_runtime(|| prepared.finish()).await
        } else {
            prepared.finish()
        };
        let (call, arguments) = match step {
            Step::Answer(answer) => {
                if let Some(cause) = unlisted.filter(|_| answer.is_error) {
                    return Err(cause);
                }
                let mut result = Object::of(&answer);
                if let Some(era) = caller.era() {
                    era.adopt("tools/call", &mut result);
                }
                return Ok(Called::own(result));
            }
            Step::NotFound(message) => {
                return Err(unlisted.unwrap_or(Error::ToolNotFound { name, message }));
            }
            Step::Run(call, arguments) => (call, arguments),
        };

        let not_found = |name: &str| Error::ToolNotFound {
            name: name.to_owned(),
            message: pipeline.not_found_message(
                &view.shown_tools(),
                name,
                &view.toolkit.caller(request),
            ),
        };
        let tool = tools.iter().find(|tool| tool.name == call.name());
        let member = call.origin().and_then(|origin| {
            view.snapshot
                .running
                .iter()
                .find(|member| member.id() == origin.server)
        });
        let outcome = match tool.zip(member) {
            Some((tool, member)) => {
                let target = Target {
                    member,
                    tool,
                    passes_tasks: view.only_server().is_some(),
                };
                let sent = target.send(params, arguments, caller, is_outdated).await;
                sent.map_err(|failure| failure.of(member.id()))
                    .and_then(|result| Ok((member, result.ok_or_else(|| not_found(&tool.name))?)))
            }
            None => Err(unlisted.unwrap_or_else(|| not_found(call.name()))),
        };
        let (member, mut result) = match outcome {
            Ok(answered) => answered,
            Err(error) => {
                call.ended(Outcome::Failed);
                return Err(error);
            }
        };
        if uses_client_roots && result.has_text("resultType", "input_required") {
            client_roots::add_question(&mut result);
        }
        self.note_links(&view, member, &mut result).await;
        Ok(Called {
            result: finish(call, result).await,
            member: Some(member.clone()),
        })
    }

    /// The definitions that the pipeline needs for a call, which is usually the called tool's alone.
    async fn tools_for_call(
        &self,
        name: &str,
        arguments: &RawArguments,
        request: RmcpRequest<'_>,
    ) -> (Arc<View>, Arc<[Tool]>) {
        let view = self.view();
        let (pipeline, user) = (view.toolkit.pipeline(), view.toolkit.caller(request));
        if let Some((member, tool)) = view.find(name)
            && !member.is_stale()
            && !pipeline.needs_all_tools(Some(&tool), &user)
        {
            return (view, Arc::new([tool]));
        }
        let no_server_has_it = || {
            view.find(name).is_none() && view.candidates(name).all(|member| member.info().is_some())
        };
        let needed = match pipeline.definition_needed(name, arguments, &user) {
            Some(needed) => needed,
            // The pipeline answers this by itself, so no server may hold it up.
            None if pipeline.adds_tools() && no_server_has_it() => {
                return (view.clone(), view.shown_tools().into());
            }
            None => name.into(),
        };
        // The tool's server may still be starting, or have changed its tools.
        let is_known = view.find(&needed).is_some();
        let catch_up = view.candidates(&needed).map(async |member| {
            member.settled().await;
            if member.is_stale() || member.missing_sign_in().is_some() {
                let _ = member.live_session().await;
            } else if !is_known {
                member.refresh().await;
            }
        });
        Box::pin(join_all(catch_up)).await;
        let view = self.view();
        let tools = view.shown_tools().into();
        (view, tools)
    }
}

/// Why the server that a name belongs to has never listed its tools.
fn why_unlisted(view: &View, name: &str, request: RmcpRequest<'_>) -> Option<Error> {
    let mut owners = (view.served.iter()).filter(|member| member.exposure.could_expose(name));
    let cause = |member: &Arc<Member>| match member.status() {
        // With an rmcp request, a wrapper's policy may hide that the server exists.
        Status::Failed(failure) if member.info().is_none() && request.is_none() => Some(failure),
        _ => member.missing_sign_in(),
    };
    let unlisted = owners.find_map(|member| Some(cause(member)?.of(member.id())));
    unlisted.filter(|_| view.find(name).is_none())
}

/// Leaves in `params` what is sent on beside the name and the arguments.
fn take_apart(params: &mut Object) -> Result<(String, RawArguments), Error> {
    let invalid = |reason| Error::InvalidCall { reason };
    let name = params
        .read("name")
        .ok_or(invalid("`name` must be a string"))?;
    let arguments = match params
        .get("arguments")
        .filter(|arguments| !arguments.is_null())
    {
        Some(sent) => {
            RawArguments::new(sent.clone()).ok_or(invalid("`arguments` must be an object"))?
        }
        None => {
            params.remove("arguments");
            RawArguments::default()
        }
    };
    let is_look_alike = |key: &str| {
        CHECKED
            .iter()
            .any(|checked| key != *checked && key.eq_ignore_ascii_case(checked))
    };
    params.retain(|key| key.is_ascii() && !is_look_alike(key));
    Ok((name, arguments))
}

/// A tool as the pipeline judged it, and its server.
struct Target<'a> {
    member: &'a Member,
    tool: &'a Tool,
    passes_tasks: bool,
}

impl Target<'_> {
    /// `None` if the tool has gone, or is now hidden.
    async fn send(
        &self,
        mut params: Object,
        arguments: RawArguments,
        caller: &Caller,
        is_outdated: &mut bool,
    ) -> Result<Option<Object>, Failure> {
        let Self { member, tool, .. } = self;
        let _in_flight = member.requests.token();
        let session = member.live_session().await?;
        // A restart or an announcement may have changed what was judged.
        match member.catalog().get(&tool.name) {
            Some(current) if current == *tool => {}
            Some(_) => return Err(Failure::ToolChanged),
            None => return Ok(None),
        }
        let is_modern = session.era == Era::Modern;
        if is_modern || !self.passes_tasks {
            params.remove("task");
        }
        let mut route = member.route(caller, self.passes_tasks);
        let needs_task = tool
            .rest
            .get("execution")
            .is_some_and(|execution| execution["taskSupport"] == "required");
        route.runs_task = needs_task && params.get("task").is_none();

        let (size, schema) = (
            arguments.size(),
            is_modern.then(|| tool.input_schema.clone()),
        );
        let encode = move || {
            let arguments = arguments.into_json();
            let headers = schema.map(|schema| mirrored_arguments(&schema, &arguments));
            (arguments, headers.unwrap_or_default())
        };
        let (arguments, headers) = offload(size, encode).await;
        if params.get("arguments").is_some() || arguments.as_bytes() != b"{}" {
            params.set("arguments", arguments);
        }
        params.set(
            "name",
            Json::of(&tool.origin.as_ref().map(|origin| &origin.name)),
        );
        let request = Request {
            headers,
            ..Request::new("tools/call", params)
        };
        let result = route.forward(session, request).await.inspect_err(|failure| {
            if is_modern && matches!(failure, Failure::Refused(error) if error.code == ErrorCode::HEADER_MISMATCH) {
                member.mark_stale();
                *is_outdated = true;
            }
        })?;
        match result.get("content") {
            Some(content) if !content.is_null() && !content.as_bytes().starts_with(b"[") => {
                Err(Failure::bad_reply("`content` is not an array"))
            }
            _ => Ok(Some(result)),
        }
    }
}

async fn finish(call: Running, result: Object) -> Object {
    let kind = result.read::<String>("resultType");
    let task = match kind.as_deref() {
        Some("input_required") => {
            call.ended(Outcome::InputRequired);
            return result;
        }
        Some("task") => result.clone(),
        _ if result.get("content").is_none() => result.object("task"),
        _ => Object::default(),
    };
    if let Some(id) = task.read::<String>("taskId") {
        call.task_started(&id, time_to_live(&task));
        return result;
    }
    edit(result, |result| call.after(result)).await
}

/// Applies a call's edits to the result that its task delivers.
pub(super) async fn follow_task(
    pipeline: &Pipeline,
    method: &str,
    id: String,
    mut reply: Object,
) -> Object {
    let (pipeline, status) = (pipeline.clone(), reply.read::<String>("status"));
    if method == "tasks/result" {
        return edit(reply, move |result| pipeline.task_completed(&id, result)).await;
    }
    pipeline.task_polled(&id, time_to_live(&reply));
    match (
        status.as_deref(),
        reply.get("result").and_then(Json::members),
    ) {
        (Some("completed"), Some(result)) => {
            let result = edit(result, move |result| pipeline.task_completed(&id, result)).await;
            reply.set("result", result.to_json());
        }
        (Some("cancelled"), _) => pipeline.task_ended(&id, Outcome::Cancelled),
        // A legacy task has failed also when its tool has, and that result is fetched later.
        (Some("failed"), _) if reply.get("error").is_some() => {
            pipeline.task_ended(&id, Outcome::Failed)
        }
        _ => {}
    }
    reply
}

async fn edit(result: Object, change: impl FnOnce(&mut RawResult) + Send + 'static) -> Object {
    let size = result.size();
    let edited = move || {
        let mut result = RawResult::new(result);
        change(&mut result);
        result.into_object()
    };
    offload(size, edited).await
}

fn time_to_live(task: &Object) -> Option<Duration> {
    task.read("ttlMs")
        .or_else(|| task.read("ttl"))
        .map(Duration::from_millis)
}
