//! `tools/call`, up to the moment that the tool runs.

use std::{borrow::Cow, sync::Arc};

use mcp_toolconfig::{Policy, nearest_name};

use crate::{
    Arguments, Caller, Outcome, Pipeline, Prepared, Running, Step, Tool,
    edit::{Applier, Edit, Pruning},
    fields, lock,
    observe::Recorder,
    search::{self, inner_call},
};

/// The words of the official SDKs.
const NOT_FOUND: &str = "tool not found";

impl Pipeline {
    /// Decides what becomes of a call. `tools` is the server's own list, before [`list`](Self::list).
    ///
    /// With a [guard](Self::guard) this reads the file system. An async server can keep that off its
    /// runtime with [`prepare`](Self::prepare).
    pub fn before<A: Arguments>(
        &self,
        tools: &[Tool],
        name: &str,
        arguments: A,
        caller: &Caller,
    ) -> Step<A> {
        self.prepare(tools, name, arguments, caller).finish()
    }

    /// The part of [`before`](Self::before) that never blocks.
    ///
    /// `tools` may hold the called tool alone, unless [`needs_all_tools`](Self::needs_all_tools).
    pub fn prepare<A: Arguments>(
        &self,
        tools: &[Tool],
        name: &str,
        arguments: A,
        caller: &Caller,
    ) -> Prepared<A> {
        match name {
            _ if !self.settings().search => self.prepare_named(tools, name, arguments, caller),
            search::FIND => Step::Answer(self.find_tools(tools, &arguments, caller)).into(),
            search::CALL | search::CALL_READ_ONLY => self.call_tool(tools, name, arguments, caller),
            _ => self.prepare_named(tools, name, arguments, caller),
        }
    }

    /// The error message for a tool that is missing or hidden. The two read alike.
    ///
    /// It names the nearest tool that the caller may use, if one is near.
    pub fn not_found_message(&self, tools: &[Tool], name: &str, caller: &Caller) -> String {
        let subjects = tools.iter().map(Tool::subject);
        let allowed = subjects.filter(|tool| self.settings().allows(caller, *tool));
        match nearest_name(name, allowed) {
            Some(nearest) => format!("{NOT_FOUND}; did you mean {nearest:?}?"),
            None => NOT_FOUND.to_owned(),
        }
    }

    /// The name of the tool whose definition a call depends on. With none, `tools` may be empty.
    ///
    /// This is for a server that pays for looking a definition up.
    pub fn definition_needed<'a>(
        &self,
        name: &'a str,
        arguments: &impl Arguments,
        caller: &Caller,
    ) -> Option<Cow<'a, str>> {
        let settings = self.settings();
        if settings.search && [search::CALL, search::CALL_READ_ONLY].contains(&name) {
            return inner_call::name(arguments).ok().map(Cow::Owned);
        }
        if settings.has_budget() {
            let is_reader = lock(&self.planner.reader_name).as_deref() == Some(name);
            return (!is_reader).then_some(name.into());
        }
        let may_have_fields = || {
            let sent = arguments.decode(|name| name == fields::NAME);
            !sent.is_ok_and(|sent| sent.is_empty())
        };
        let is_needed = settings.restricts(caller)
            || !settings.injection.parameters().is_empty()
            || !settings.per_tool.is_empty()
            || settings.fields.is_some() && may_have_fields();
        is_needed.then_some(name.into())
    }

    /// Whether a call needs the whole list, given the tool of that name if there is one.
    pub fn needs_all_tools(&self, found: Option<&Tool>, caller: &Caller) -> bool {
        let settings = self.settings();
        let is_enough = |tool: &Tool| {
            let is_shadowed = settings.search && search::is_search_tool(&tool.name);
            !is_shadowed && settings.allows(caller, tool.subject())
        };
        !found.is_some_and(is_enough)
            || settings.has_budget() && lock(&self.planner.reader_name).is_none()
    }

    /// Whether an outdated definition could let a forbidden call to this name through.
    pub fn needs_fresh_definitions(&self, name: &str, caller: &Caller) -> bool {
        let settings = self.settings();
        settings.search && name == search::CALL_READ_ONLY
            || !settings.guards.is_empty()
            || settings.policies_for(caller).any(Policy::is_read_only)
    }

    /// Prepares a call to one of the server's tools, or to `read_result`.
    pub(crate) fn prepare_named<A: Arguments>(
        &self,
        tools: &[Tool],
        name: &str,
        arguments: A,
        caller: &Caller,
    ) -> Prepared<A> {
        let settings = self.settings();
        if settings.has_budget() && *self.reader_name(tools) == *name {
            return self.read_result(tools, name, &arguments, caller);
        }
        let recorder = Recorder::start(&settings.observers, name);
        let outcome = match tools.iter().find(|tool| tool.name == name) {
            Some(tool) if settings.allows(caller, tool.subject()) => {
                return self.admit(tool, arguments, recorder);
            }
            Some(_) => Outcome::Denied,
            // No rule could have foreseen a name that the server does not list.
            None if settings.restricts(caller) => Outcome::Failed,
            None => {
                let unlisted = Arc::new(Tool {
                    name: name.to_owned().into(),
                    ..Tool::default()
                });
                let edit = Edit::new(unlisted, self.holder(settings.budget, &[]));
                return Step::Run(Running::new(&self.tasks, edit, recorder), arguments).into();
            }
        };
        recorder.end(outcome);
        Step::NotFound(self.not_found_message(tools, name, caller)).into()
    }

    fn admit<A: Arguments>(
        &self,
        tool: &Tool,
        mut arguments: A,
        recorder: Recorder,
    ) -> Prepared<A> {
        let plan = self.planner.plan(tool);
        let holder = self.holder(plan.settings.budget.flatten(), &[]);
        let mut call = Running::new(
            &self.tasks,
            Edit::new(Arc::clone(&plan.tool), holder),
            recorder,
        );
        let taken = match plan.take(&mut arguments) {
            Ok(taken) => taken,
            Err(why) => return Step::Answer(call.refuse(why)).into(),
        };
        let requested = plan.requested_fields(&taken);
        call.edit.conversation_id = taken.id_to_return();
        if !self.settings().injection.parameters().is_empty() {
            call.set_taken(taken);
        }
        let (selection, is_default) = match requested {
            Ok(Some(requested)) => (Some(Arc::new(requested)), false),
            Ok(None) if plan.prunes => (plan.settings.default_fields().cloned(), true),
            Ok(None) => (None, false),
            Err(why) => return Step::Answer(call.refuse(why)).into(),
        };
        let selection = selection.filter(|selection| !selection.is_all());
        call.edit.pruning = selection.map(|selection| Pruning {
            selection,
            shape: plan.shape(),
            is_default,
            applier: Applier::Pipeline,
        });
        call.edit.is_id_declared =
            call.edit.conversation_id.is_some() && plan.declares_conversation_id();
        Prepared::new(call, arguments, &plan.guards)
    }
}
