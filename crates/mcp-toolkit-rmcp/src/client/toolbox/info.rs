//! How a toolbox introduces itself to a client.

use rmcp::model::{InitializeResult, ServerCapabilities};

use super::{Toolbox, own_name, view::View};

impl Toolbox {
    /// What the servers tell the model about their tools, as one text for a system prompt.
    ///
    /// With several servers, each one's part stands under a heading. A server that a policy leaves
    /// out has no part. [`servers`](Self::servers) has the parts one by one.
    pub fn instructions(&self) -> Option<String> {
        let view = self.view();
        if let Some(member) = view.only_server() {
            return member.instructions();
        }
        let parts = view.served.iter().filter_map(|member| {
            let text = member
                .instructions()
                .filter(|text| !text.trim().is_empty())?;
            Some(format!(
                "# {} tools\n\n{}",
                member.exposure.patterns(&member.catalog())?,
                text.trim()
            ))
        });
        Some(Vec::from_iter(parts).join("\n\n")).filter(|text| !text.is_empty())
    }

    /// Waits for the servers whose capabilities and instructions a client is about to be told.
    pub(in crate::client) async fn wait_for_info(&self) {
        self.view().wait_for_slow_servers().await;
    }

    pub(in crate::client) fn has_one_server(&self) -> bool {
        self.view().only_server().is_some()
    }

    pub(in crate::client) fn info(&self) -> InitializeResult {
        let view = self.view();
        let only = view
            .only_server()
            .and_then(|member| Some((member, member.info()?)));
        let mut info = match &only {
            Some((_, info)) => InitializeResult::clone(info),
            None => InitializeResult::new(merged_capabilities(&view)).with_server_info(own_name()),
        };
        info.instructions = self.instructions();
        if info.capabilities.tools.is_some()
            || only.is_some_and(|(member, _)| !member.catalog().tools.is_empty())
        {
            // A restart or new rules can change the tools of a server that never does so itself.
            info.capabilities.tools.get_or_insert_default().list_changed = Some(true);
        }
        info
    }
}

fn merged_capabilities(view: &View) -> ServerCapabilities {
    let mut merged = ServerCapabilities::builder().enable_tools().build();
    for member in &view.served {
        // Capabilities cannot be added later, so a server that is not up yet counts as having all.
        let info = member.info();
        let offers = |has: fn(&ServerCapabilities) -> bool| {
            info.as_ref().is_none_or(|info| has(&info.capabilities))
        };
        if offers(|its| its.prompts.is_some()) {
            merged.prompts.get_or_insert_default().list_changed = Some(true);
        }
        if offers(|its| its.resources.is_some()) {
            merged.resources.get_or_insert_default().list_changed = Some(true);
        }
        if offers(|its| {
            its.resources
                .as_ref()
                .is_some_and(|resources| resources.subscribe == Some(true))
        }) {
            merged.resources.get_or_insert_default().subscribe = Some(true);
        }
        if offers(|its| its.completions.is_some()) {
            merged.completions.get_or_insert_default();
        }
        if offers(|its| its.logging.is_some()) {
            merged.logging.get_or_insert_default();
        }
    }
    merged
}
