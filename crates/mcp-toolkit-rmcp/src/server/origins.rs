//! How a wrapper learns which server each of a toolbox's tools comes from.
//!
//! rmcp's `Tool` has no place for that which a server could not forge. So a wrapper asks in the
//! extensions of its `tools/list` request, which reach a toolbox through any handlers in between.
//! Its policies travel the same way, for the toolbox to apply to its servers' prompts and resources.

use std::sync::{Arc, OnceLock};

use mcp_toolkit_pipeline::{Origin, Tool};

use super::{Context, Toolkit, convert};

/// What a toolbox knows of its tools beyond their list.
pub(crate) trait Inventory: Send + Sync {
    fn origin(&self, name: &str) -> Option<Arc<Origin>>;

    /// Every tool, with those that the toolbox itself hides.
    fn definitions(&self) -> Vec<Tool>;
}

/// One wrapper's way to find origins. It stays empty unless there is a toolbox inside.
#[derive(Clone, Default)]
pub(super) struct Origins(Arc<OnceLock<Arc<dyn Inventory>>>);

/// The wrappers that a request has passed.
#[derive(Clone, Default)]
struct OuterWrappers(Vec<Origins>);

impl Origins {
    pub fn ask(&self, context: &mut Context) {
        let wrappers = context.extensions.get_or_insert_default::<OuterWrappers>();
        wrappers.0.push(self.clone());
    }

    pub fn has_toolbox(&self) -> bool {
        self.0.get().is_some()
    }

    /// The tools that rules may name, given those that were listed.
    pub fn with_hidden(&self, listed: &[Tool]) -> Vec<Tool> {
        let Some(toolbox) = self.0.get() else {
            return listed.to_vec();
        };
        let others = listed.iter().filter(|tool| tool.origin.is_none()).cloned();
        others.chain(toolbox.definitions()).collect()
    }

    /// The tool for the pipeline, with its origin.
    pub fn convert(&self, tool: &rmcp::model::Tool) -> Tool {
        Tool {
            origin: self.0.get().and_then(|toolbox| toolbox.origin(&tool.name)),
            ..convert::to_pipeline(tool)
        }
    }
}

/// Gives the wrappers around a handler the origin of each of its listed names.
#[cfg(feature = "client")]
pub(crate) fn offer(context: &Context, toolbox: Arc<dyn Inventory>) {
    let wrappers = context.extensions.get::<OuterWrappers>();
    for origins in wrappers.into_iter().flat_map(|wrappers| &wrappers.0) {
        origins.0.get_or_init(|| Arc::clone(&toolbox));
    }
}

/// The toolkits of the wrappers that a request has passed.
#[derive(Clone, Default)]
struct Toolkits(Vec<Toolkit>);

pub(super) fn with_toolkit(mut context: Context, toolkit: &Toolkit) -> Context {
    if cfg!(feature = "client") {
        let toolkits = context.extensions.get_or_insert_default::<Toolkits>();
        toolkits.0.push(toolkit.clone());
    }
    context
}

tokio::task_local! {
    /// rmcp lets no wrapper add to the context of a subscription, so its task carries these.
    static AROUND_SUBSCRIPTION: Toolkits;
}

pub(super) async fn listen_with_toolkit<T>(
    toolkit: &Toolkit,
    listen: impl Future<Output = T>,
) -> T {
    let mut toolkits = AROUND_SUBSCRIPTION
        .try_with(Clone::clone)
        .unwrap_or_default();
    toolkits.0.push(toolkit.clone());
    AROUND_SUBSCRIPTION.scope(toolkits, listen).await
}

/// The policies that the wrappers around a handler hold this request to.
#[cfg(feature = "client")]
pub(crate) fn policies(context: &Context) -> impl Iterator<Item = mcp_toolconfig::Policy> {
    let in_context = context.extensions.get::<Toolkits>().cloned();
    let in_task = AROUND_SUBSCRIPTION.try_with(Clone::clone).ok();
    let toolkits = in_context.into_iter().chain(in_task);
    toolkits
        .flat_map(|toolkits| toolkits.0)
        .flat_map(|toolkit| {
            let fixed = toolkit.pipeline().policies().iter().cloned();
            Vec::from_iter(fixed.chain(toolkit.chosen_policies(Some(context))))
        })
}
