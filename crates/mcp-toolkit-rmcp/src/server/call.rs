//! `tools/call`: everything between the request and the tool, and back.

use std::sync::Arc;

use mcp_fields::{Selection, Shape};
use mcp_schema_mutation::Taken;
use mcp_toolconfig::Policy;
use rmcp::{
    ErrorData, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, InputRequiredResult,
    },
};

use super::{
    Context, Fields, Outcome, PathGuard, Wrapped, access,
    client_roots::{self, ClientRoots},
    edit::Edit,
    fields::{self, Offer},
    observe::Watch,
    plan::Plan,
    relay::{Needs, Relay},
};

/// Why a call ends before its tool runs.
pub(super) enum Halt {
    Hidden,
    Missing,
    /// A fault that the model can correct.
    Refused(String),
    NeedsInput(InputRequiredResult),
    Failed(ErrorData),
}

impl Halt {
    fn into_answer(self) -> (Outcome, Result<CallToolResponse, ErrorData>) {
        // The words of rmcp's own router.
        let not_found = || Err(ErrorData::invalid_params("tool not found", None));
        match self {
            Self::Hidden => (Outcome::Denied, not_found()),
            Self::Missing => (Outcome::Failed, not_found()),
            Self::Refused(why) => (
                Outcome::Refused,
                Ok(CallToolResult::error(vec![ContentBlock::text(why)]).into()),
            ),
            Self::NeedsInput(question) => (Outcome::InputRequired, Ok(question.into())),
            Self::Failed(error) => (Outcome::Failed, Err(error)),
        }
    }
}

/// A call that may run.
#[derive(Default)]
struct Admitted {
    edit: Edit,
    needs_client_roots: bool,
}

impl<H: ServerHandler> Wrapped<H> {
    pub(super) async fn call(
        &self,
        mut request: CallToolRequestParams,
        mut context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut watch = Watch::start(&self.shared.settings.observers, &request.name);
        let Admitted {
            edit,
            needs_client_roots,
        } = match self.admit(&mut request, &mut context, &mut watch).await {
            Ok(admitted) => admitted,
            Err(halt) => {
                let (outcome, answer) = halt.into_answer();
                watch.ends(outcome);
                return answer;
            }
        };
        let relay = context.extensions.get::<Relay>().cloned();
        if let Some(relay) = relay.as_ref().filter(|_| edit.fields.is_some()) {
            let sees_both = edit.is_id_declared || watch.measures();
            relay.announce_edits(if sees_both {
                Needs::BothCopies
            } else {
                Needs::OneCopy
            });
        }
        let mut answer = self.inner.call_tool(request, context).await;
        match &mut answer {
            Ok(CallToolResponse::Complete(result)) => {
                watch.finish(
                    result,
                    &edit,
                    relay.and_then(|relay| relay.undecoded_size()),
                );
            }
            Ok(CallToolResponse::Task(created)) => {
                watch.ends(Outcome::TaskStarted);
                self.shared
                    .tasks
                    .remember(&created.task, edit, watch.sequel());
            }
            Ok(CallToolResponse::InputRequired(question)) => {
                watch.ends(Outcome::InputRequired);
                if needs_client_roots {
                    client_roots::add_question(question);
                }
            }
            Ok(_) => watch.ends(Outcome::Success),
            Err(_) => watch.ends(Outcome::Failed),
        }
        answer
    }

    async fn admit(
        &self,
        request: &mut CallToolRequestParams,
        context: &mut Context,
        watch: &mut Watch<'_>,
    ) -> Result<Admitted, Halt> {
        let Some(plan) = self.plan_for(request, context).await? else {
            return Ok(Admitted::default());
        };
        let taken = match &mut request.arguments {
            Some(arguments) => plan.ownership.take(arguments),
            None => plan.ownership.take(&mut Default::default()),
        };
        watch.note(&taken);
        let edit = Edit {
            fields: checked_fields(&plan, &taken).map_err(Halt::Refused)?,
            conversation_id: taken.id_to_return(),
            is_id_declared: taken.id_to_return().is_some()
                && plan
                    .output(&self.shared)
                    .is_some_and(|output| output.declares_conversation_id),
        };
        let needs_client_roots =
            !plan.guarded.is_empty() && Box::pin(self.guard_paths(&plan, request, context)).await?;
        if let Some(fields) = &edit.fields {
            context.extensions.insert(fields.clone());
        }
        if !self.shared.settings.injection.parameters().is_empty() {
            context.extensions.insert(taken);
        }
        Ok(Admitted {
            edit,
            needs_client_roots,
        })
    }

    /// The plan of the tool being called, or `None` if the call is none of our business.
    async fn plan_for(
        &self,
        request: &CallToolRequestParams,
        context: &Context,
    ) -> Result<Option<Arc<Plan>>, Halt> {
        let settings = &self.shared.settings;
        let restricts = settings.access.is_restricted() || !settings.guards.is_empty();
        let may_select = !matches!(settings.fields, Offer::Nowhere)
            && request
                .arguments
                .as_ref()
                .is_some_and(|arguments| arguments.contains_key(fields::NAME));
        if !restricts && !may_select && settings.injection.parameters().is_empty() {
            return Ok(None);
        }
        let policies = settings.access.policies(context);
        let may_remember = !policies.iter().any(Policy::is_read_only)
            && !settings.guards.iter().any(PathGuard::reads_definitions);
        match self
            .definitions
            .find(&self.inner, &request.name, context, may_remember)
            .await
        {
            Ok(Some(tool)) if access::allows(&policies, &tool) => Ok(Some(self.shared.plan(&tool))),
            Ok(Some(_)) => Err(Halt::Hidden),
            // A handler may answer to names it does not list, which no rule could have foreseen.
            Ok(None) if restricts => Err(Halt::Missing),
            Err(error) if restricts => Err(Halt::Failed(error)),
            Ok(None) | Err(_) => Ok(None),
        }
    }

    /// Returns whether the client's roots played a part.
    async fn guard_paths(
        &self,
        plan: &Plan,
        request: &mut CallToolRequestParams,
        context: &mut Context,
    ) -> Result<bool, Halt> {
        let mut client = None;
        for (position, guarded) in &plan.guarded {
            let guard = &self.shared.settings.guards[*position];
            let Some(arguments) = request
                .arguments
                .take_if(|arguments| guarded.applies_to(arguments))
            else {
                continue;
            };
            if let Some(deadline) = guard.client_deadline {
                client = client_roots::obtain(request, context, deadline).await?;
            }
            let uris = client.clone().map(|ClientRoots(uris)| uris);
            request.arguments = Some(
                guard
                    .check(guarded, uris, arguments)
                    .await
                    .map_err(Halt::Refused)?,
            );
        }
        Ok(client.is_some())
    }
}

/// The call's selection, if it has one that the output schema does not rule out.
fn checked_fields(plan: &Plan, taken: &Taken) -> Result<Option<Fields>, String> {
    let Some(argument) = taken.get(fields::NAME).filter(|_| plan.prunes) else {
        return Ok(None);
    };
    let selection = Selection::from_value(argument).map_err(|error| error.to_string())?;
    if let Some(members) = plan.members() {
        members
            .check(&selection, Shape::Auto)
            .map_err(|unknown| match unknown.hint() {
                Some(hint) => format!("{unknown}\n{hint}"),
                None => unknown.to_string(),
            })?;
    }
    Ok((!selection.is_all()).then(|| Fields(Arc::new(selection))))
}
