//! Everything but tools, which only a lone server is asked for.

use rmcp::{ErrorData, model::ErrorCode};
use serde::{Serialize, de::DeserializeOwned};
use tokio::time::Instant;

use super::{
    Failure, Toolbox,
    caller::Context,
    exchange::Route,
    upstream::{Request, Session},
    wire::Object,
};

pub(super) fn method_not_found(method: &str) -> ErrorData {
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, method.to_owned(), None)
}

/// rmcp moves a request's `_meta` into its context.
pub(super) fn params_with_meta(params: &impl Serialize, context: &Context) -> Object {
    let mut params = Object::of(params);
    params.set_meta(&Object::of(&context.meta));
    params
}

impl Toolbox {
    fn route<'a>(&'a self, method: &str, context: &'a Context) -> Result<Route<'a>, ErrorData> {
        let server = self.lone_server().ok_or_else(|| method_not_found(method))?;
        Ok(Route {
            hub: &self.shared.hub,
            server,
            context: Some(context),
            runs_task: false,
        })
    }

    pub(super) async fn pass_raw(
        &self,
        method: &str,
        params: Object,
        context: &Context,
    ) -> Result<Object, ErrorData> {
        // Whatever rmcp could not decode arrives here too, and must not get round the rules for tools.
        let lowercase = method.trim().to_ascii_lowercase();
        if lowercase.starts_with("tools/")
            || matches!(
                lowercase.as_str(),
                "initialize" | "server/discover" | "subscriptions/listen"
            )
        {
            return Err(method_not_found(method));
        }
        let route = self.route(method, context)?;
        route.hub.roots.check(&params)?;
        let outcome = async {
            route
                .forward(route.session().await?, Request::new(method, params))
                .await
        };
        let mut result = outcome
            .await
            .map_err(|failure| failure.of(route.server.id()))?;
        route.hub.roots.filter(&mut result);
        Ok(result)
    }

    pub(super) async fn pass<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        context: Context,
    ) -> Result<T, ErrorData> {
        let result = self
            .pass_raw(method, params_with_meta(&params, &context), &context)
            .await?;
        self.decoded(&result)
    }

    pub(super) fn decoded<T: DeserializeOwned>(&self, result: &Object) -> Result<T, ErrorData> {
        let id = self.lone_server().map_or("", |server| server.id());
        result
            .decode()
            .map_err(|error| Failure::bad_reply(error).of(id).into())
    }

    /// Does something with the lone server's session, within the time of a call.
    pub(super) async fn with_session<F>(
        &self,
        method: &str,
        context: &Context,
        work: impl FnOnce(std::sync::Arc<Session>) -> F,
    ) -> Result<(), ErrorData>
    where
        F: Future<Output = Result<(), Failure>>,
    {
        let route = self.route(method, context)?;
        let outcome = async {
            let session = route.session().await?;
            route
                .within(Instant::now() + route.server.timeouts.call, work(session))
                .await
        };
        outcome
            .await
            .map_err(|failure| failure.of(route.server.id()).into())
    }
}
