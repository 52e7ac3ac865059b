//! The `fields` parameter: where it is offered, and how a handler reads it.

use std::{ops::Deref, sync::Arc};

use mcp_fields::Selection;
use mcp_schema_mutation::Parameter;
use mcp_toolconfig::Patterns;
use rmcp::{
    ErrorData, RoleServer,
    handler::server::common::{AsRequestContext, FromContextPart},
    model::Tool,
    service::RequestContext,
};

use super::origin::Origin;

pub(super) const NAME: &str = "fields";

/// Every tool repeats this to the model, so each word costs.
const DESCRIPTION: &str = "Return only these fields of a JSON result, comma-separated. \
    Dots step into objects and lists, e.g. id,owner.name. Omit for all.";

pub(super) fn parameter() -> Parameter {
    Parameter::string(NAME, DESCRIPTION).expect("the name is not blank")
}

#[derive(Clone, Debug, Default)]
pub(super) enum Offer {
    #[default]
    Nowhere,
    Everywhere,
    Matching(Patterns),
}

impl Offer {
    pub fn includes(&self, tool: &Tool) -> bool {
        match self {
            Self::Nowhere => false,
            Self::Everywhere => true,
            Self::Matching(patterns) => {
                patterns.matches(&tool.name)
                    || Origin::of(tool).is_some_and(|origin| patterns.matches(origin.name))
            }
        }
    }
}

/// The caller's [`Selection`], for a tool that can save work by knowing it.
///
/// Take it as an argument of a `#[tool]` method, or call [`Fields::of`]. It selects everything when
/// the caller named nothing. The wrapper still prunes whatever the tool returns.
///
/// ```
/// use mcp_toolkit_rmcp::server::Fields;
/// use rmcp::{tool, tool_router};
///
/// struct Reports;
///
/// #[tool_router]
/// impl Reports {
///     #[tool(description = "The latest report")]
///     fn latest(&self, fields: Fields) -> String {
///         let history = fields.wants("history").then(|| ["slow", "to", "fetch"]);
///         serde_json::json!({ "id": 7, "history": history }).to_string()
///     }
/// }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fields(pub(super) Arc<Selection>);

impl Fields {
    /// The selection that came with a request.
    pub fn of(request: &RequestContext<RoleServer>) -> Self {
        request.extensions.get().cloned().unwrap_or_default()
    }
}

impl Deref for Fields {
    type Target = Selection;

    fn deref(&self) -> &Selection {
        &self.0
    }
}

impl<C: AsRequestContext> FromContextPart<C> for Fields {
    fn from_context_part(context: &mut C) -> Result<Self, ErrorData> {
        Ok(Self::of(context.as_request_context()))
    }
}
