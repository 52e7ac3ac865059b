//! The wrapped server. It changes four methods and forwards the rest.

use std::{borrow::Cow, fmt};

use rmcp::model::*;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    service::{MaybeSendFuture, NotificationContext, SubscriptionContext},
};

use super::{Context, Toolkit, definitions::Definitions, origins};

type Notified = NotificationContext<RoleServer>;

/// A server with a [`Toolkit`] on it. Serve it like any other [`ServerHandler`].
pub struct Wrapped<H> {
    pub(super) toolkit: Toolkit,
    pub(super) definitions: Definitions,
    pub(super) inner: H,
}

impl<H> Wrapped<H> {
    pub(super) fn new(toolkit: Toolkit, inner: H) -> Self {
        Self {
            toolkit,
            definitions: Definitions::default(),
            inner,
        }
    }

    /// The server inside. Calling it directly goes around every check.
    pub fn inner(&self) -> &H {
        &self.inner
    }
}

/// A clone may serve another caller, so it remembers nothing of this one's tool list.
impl<H: Clone> Clone for Wrapped<H> {
    fn clone(&self) -> Self {
        Self::new(self.toolkit.clone(), self.inner.clone())
    }
}

impl<H: fmt::Debug> fmt::Debug for Wrapped<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wrapped")
            .field("inner", &self.inner)
            .finish_non_exhaustive()
    }
}

macro_rules! forward {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> $output {
            self.inner.$name($($argument),*)
        }
    )*};
}

macro_rules! forward_async {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        forward! {$(
            fn $name($($argument: $type),*) -> impl Future<Output = $output> + MaybeSendFuture + '_;
        )*}
    };
}

/// Each method takes a [`Context`] after these arguments.
macro_rules! forward_with_policies {
    ($(fn $name:ident($($argument:ident: $type:ty)?) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type,)? context: Context) -> impl Future<Output = $output> + MaybeSendFuture + '_ {
            self.inner.$name($($argument,)? origins::with_toolkit(context, &self.toolkit))
        }
    )*};
}

// Every method has a default, so a forgotten one would compile and switch a feature off.
#[deny(clippy::missing_trait_methods)]
#[expect(deprecated, reason = "a server's legacy methods must keep working")]
impl<H: ServerHandler> ServerHandler for Wrapped<H> {
    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Box::pin(self.list(request, context)).await
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.describe(name)
    }

    fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> impl Future<Output = Result<CallToolResponse, ErrorData>> + MaybeSendFuture + '_ {
        // rmcp copies the largest of a handler's futures several times for every request.
        Box::pin(self.call(request, context))
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        context: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        let mut answer = self.inner.get_task(request, context).await?;
        self.follow_task(&mut answer.task);
        Ok(answer)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        origins::listen_with_toolkit(&self.toolkit, self.inner.listen(context)).await
    }

    forward! {
        fn negotiate_initialize(request: &InitializeRequestParams) -> Result<InitializeResult, ErrorData>;
        fn supported_protocol_versions() -> Cow<'static, [ProtocolVersion]>;
        fn accepted_subscription_filter(requested: &SubscriptionFilter) -> Option<SubscriptionFilter>;
        fn get_info() -> ServerConfig;
    }

    forward_with_policies! {
        fn initialize(request: InitializeRequestParams) -> Result<InitializeResult, ErrorData>;
        fn discover() -> Result<DiscoverResult, ErrorData>;
        fn complete(request: CompleteRequestParams) -> Result<CompleteResult, ErrorData>;
        fn set_level(request: SetLevelRequestParams) -> Result<(), ErrorData>;
        fn get_prompt(request: GetPromptRequestParams) -> Result<GetPromptResponse, ErrorData>;
        fn list_prompts(request: Option<PaginatedRequestParams>) -> Result<ListPromptsResult, ErrorData>;
        fn list_resources(request: Option<PaginatedRequestParams>) -> Result<ListResourcesResult, ErrorData>;
        fn list_resource_templates(request: Option<PaginatedRequestParams>) -> Result<ListResourceTemplatesResult, ErrorData>;
        fn read_resource(request: ReadResourceRequestParams) -> Result<ReadResourceResponse, ErrorData>;
        fn subscribe(request: SubscribeRequestParams) -> Result<(), ErrorData>;
        fn on_custom_request(request: CustomRequest) -> Result<CustomResult, ErrorData>;
        fn list_skills(request: Option<PaginatedRequestParams>) -> Result<ListSkillsResult, ErrorData>;
        fn get_skill(request: GetSkillRequestParams) -> Result<GetSkillResult, ErrorData>;
        fn read_resource_directory(request: ReadResourceDirectoryRequestParams) -> Result<ReadResourceDirectoryResult, ErrorData>;
    }

    forward_async! {
        fn ping(context: Context) -> Result<(), ErrorData>;
        fn unsubscribe(request: UnsubscribeRequestParams, context: Context) -> Result<(), ErrorData>;
        fn on_cancelled(notification: CancelledNotificationParam, context: Notified) -> ();
        fn on_progress(notification: ProgressNotificationParam, context: Notified) -> ();
        fn on_initialized(context: Notified) -> ();
        fn on_roots_list_changed(context: Notified) -> ();
        fn on_custom_notification(notification: CustomNotification, context: Notified) -> ();
        fn update_task(request: UpdateTaskParams, context: Context) -> Result<(), ErrorData>;
        fn cancel_task(request: CancelTaskParams, context: Context) -> Result<(), ErrorData>;
    }
}
