//! What an entry says beside its transport: off switch, time-outs and tool filter.

use std::collections::HashSet;
use std::time::Duration;

use super::{Fault, Field, Reader, names, wrong_type};
use crate::load::syntax::Node;
use crate::load::{Client, WarningKind};
use crate::{Entry, ToolFilter};

pub(super) fn is_enabled(entry: &Node<'_>) -> Result<bool, Fault> {
    let (enabled, disabled) = (flag(entry, "enabled")?, flag(entry, "disabled")?);
    Ok(enabled != Some(false) && disabled != Some(true))
}

pub(super) fn flag(entry: &Node<'_>, key: &str) -> Result<Option<bool>, Fault> {
    let flag = entry.get(key).map(|flag| {
        flag.as_bool()
            .ok_or_else(|| wrong_type(key, "true or false, without quotes"))
    });
    flag.transpose()
}

impl Reader<'_> {
    pub(super) fn with_timeouts(&mut self, mut entry: Entry) -> Result<Entry, Fault> {
        let (mut startup, mut call) = (None, None);
        match self.client {
            Some(Client::Opencode) => startup = self.bare_timeout()?,
            _ => call = self.bare_timeout()?,
        }
        let explicit = |key, unit| {
            self.first(&[key])
                .map_or(Ok(None), |field| duration(field, unit))
        };
        if let Some(timeout) = explicit("startup_timeout_sec", 1.0)?
            .or(explicit("startup_timeout_ms", 0.001)?)
            .or(startup)
        {
            entry = entry.with_startup_timeout(timeout);
        }
        if let Some(timeout) = explicit("tool_timeout_sec", 1.0)?.or(call) {
            entry = entry.with_call_timeout(timeout);
        }
        Ok(entry)
    }

    fn bare_timeout(&mut self) -> Result<Option<Duration>, Fault> {
        let Some(field @ (key, value)) = self.first(&["timeout"]) else {
            return Ok(None);
        };
        let Some(unit) = self
            .client
            .and_then(Client::timeout_unit)
            .filter(|_| !value.is_map())
        else {
            self.warn(key, WarningKind::TimeoutUnitUnknown);
            return Ok(None);
        };
        let timeout = duration(field, unit)?;
        if self.client == Some(Client::ClaudeCode)
            && timeout.is_some_and(|timeout| timeout.as_secs() == 0)
        {
            self.warn(key, WarningKind::TimeoutTooShort);
            return Ok(None);
        }
        Ok(timeout)
    }

    /// Narrows the filter that the rest of the file gives this server.
    pub(super) fn tool_filter(&self, mut filter: ToolFilter) -> Result<ToolFilter, Fault> {
        let list = |key| self.first(&[key]).map(names).transpose();
        // Gemini CLI lets `name(arguments)` stand for `name`.
        let without_arguments = |names| {
            Vec::into_iter(names)
                .map(|name: &str| name.split('(').next().unwrap_or(name))
                .collect()
        };
        let allow_lists = [
            list("includeTools")?.map(without_arguments),
            list("enabled_tools")?,
            list("available_tools")?.filter(|names| !names.is_empty()),
            self.node
                .get("tools")
                .and_then(Node::as_names)
                .filter(|names| !names.contains(&"*")),
        ];
        for mut names in allow_lists.into_iter().flatten() {
            if let Some(earlier) = &filter.allow {
                let earlier: HashSet<_> = earlier.iter().map(String::as_str).collect();
                names.retain(|name| earlier.contains(name));
            }
            filter.allow = Some(names.into_iter().map(str::to_owned).collect());
        }
        for key in ["excludeTools", "disabled_tools", "disabledTools"] {
            filter
                .deny
                .extend(list(key)?.into_iter().flatten().map(str::to_owned));
        }
        Ok(filter)
    }
}

/// Zero sets no time-out. `unit` is in seconds.
fn duration((key, value): Field<'_>, unit: f64) -> Result<Option<Duration>, Fault> {
    // Ten years: far enough to mean "never", near enough to add to any clock.
    const LONGEST: f64 = 10.0 * 365.0 * 24.0 * 3600.0;

    let number = value
        .as_scalar()
        .and_then(|text| text.trim().parse::<f64>().ok());
    let number = number
        .filter(|number| *number >= 0.0)
        .ok_or_else(|| wrong_type(key, "a number that is not negative"))?;
    Ok((number > 0.0).then(|| Duration::from_secs_f64((number * unit).min(LONGEST))))
}
