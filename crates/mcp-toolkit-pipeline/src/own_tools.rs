//! Calls to the pipeline's own tools: `read_result`, `find_tools`, and the two that call others.

use std::sync::Arc;

use crate::{
    Answer, Arguments, Caller, Outcome, Pipeline, Prepared, Step, Tool, ToolResult,
    budget::reader,
    observe::Recorder,
    search::{self, inner_call},
};

impl Pipeline {
    pub(crate) fn read_result<A>(
        &self,
        tools: &[Tool],
        name: &str,
        arguments: &impl Arguments,
        caller: &Caller,
    ) -> Prepared<A> {
        let is_other_reader =
            |tool: &&Tool| reader::is_one(tool) && self.settings().allows(caller, tool.subject());
        let others = Vec::from_iter(tools.iter().filter(is_other_reader).cloned());
        let recorder = Recorder::start(&self.settings().observers, name);
        let (planner, store) = (Arc::clone(&self.planner), self.chosen_store());
        let (arguments, caller) = (arguments.decode(|_| true), caller.clone());
        Prepared::slow_answer(move || {
            let is_allowed =
                |tool: mcp_toolconfig::Tool<'_>| planner.settings.allows(&caller, tool);
            let answer = arguments.and_then(|it| reader::read(&*store, &it, &others, is_allowed));
            report(answer, recorder)
        })
    }

    pub(crate) fn find_tools(
        &self,
        tools: &[Tool],
        arguments: &impl Arguments,
        caller: &Caller,
    ) -> Answer {
        let settings = self.settings();
        let recorder = Recorder::start(&settings.observers, search::FIND);
        let find = || {
            let found = self.index.find(
                tools,
                &arguments.decode(|_| true)?,
                |tool| settings.allows(caller, tool.subject()),
                |tool| self.planner.plan(tool).advertised_tool(),
            )?;
            let mut answer = found.answer();
            if let Some(holder) = self.holder(settings.budget, tools) {
                holder.hold(&mut answer, &Vec::from_iter(&found.tools), 0);
            }
            Ok(answer)
        };
        report(find(), recorder)
    }

    /// Prepares the call inside a call to `call_tool` or `call_read_only_tool`.
    pub(crate) fn call_tool<A: Arguments>(
        &self,
        tools: &[Tool],
        outer_name: &str,
        outer: A,
        caller: &Caller,
    ) -> Prepared<A> {
        let settings = self.settings();
        let refuse = |name: &str, why| {
            let recorder = Recorder::start(&settings.observers, name);
            Step::Answer(report(Err(why), recorder)).into()
        };
        let inner =
            inner_call::name(&outer).and_then(|it| Ok((it, inner_call::arguments(&outer)?)));
        let (name, arguments) = match inner {
            Ok(inner) => inner,
            Err(why) => return refuse(outer_name, why),
        };
        let may_write =
            |tool: &Tool| !tool.is_read_only() && settings.allows(caller, tool.subject());
        let tool = tools.iter().find(|tool| tool.name == name);
        if outer_name == search::CALL_READ_ONLY && tool.is_some_and(may_write) {
            let why = format!("That tool is not marked read-only. Use {}.", search::CALL);
            return refuse(&name, why);
        }
        if tool.is_none() && name == search::FIND {
            return Step::Answer(self.find_tools(tools, &arguments, caller)).into();
        }
        self.prepare_named(tools, &name, arguments, caller)
            .with_not_found_as_result()
    }
}

/// All of an answer of ours is a cost, so it is reported as grown from nothing.
fn report(answer: Result<Answer, String>, mut recorder: Recorder) -> Answer {
    let answer = answer.unwrap_or_else(Answer::error);
    if recorder.is_observed() {
        recorder.measured(0, answer.size(), false);
    }
    recorder.end(if answer.is_error {
        Outcome::Refused
    } else {
        Outcome::Success
    });
    answer
}
