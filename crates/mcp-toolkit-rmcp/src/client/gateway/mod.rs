//! A toolbox inside a toolkit, served to one client over lines of JSON.

pub(super) mod legacy_tasks;
mod signals;
mod stdio;
mod transport;

use std::{
    collections::{HashMap, VecDeque},
    fmt,
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::{ServiceExt, model::InitializeRequestParams, service::ServerInitializeError};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    sync::mpsc,
    time::timeout,
};

pub use self::signals::termination;
use self::{legacy_tasks::WithLegacyTasks, transport::Downstream};
use super::{
    Error, Toolbox, ToolboxBuilder,
    hub::own_name,
    wire::{Line, LineReader, MAX_MESSAGE, Message, era, write_lines},
};
use crate::server::Toolkit;

/// How long to wait for the client to introduce itself before starting the servers anyway.
const FIRST_WORD: Duration = Duration::from_secs(2);
/// How long a lone server may go on starting after the input has ended.
const ABANDONED: Duration = Duration::from_secs(8);
const READ_AHEAD: usize = 64;
/// How long the client has to read the last replies.
const FLUSH: Duration = Duration::from_secs(5);

type Input = Box<dyn AsyncRead + Send + Sync + Unpin>;
type Output = Box<dyn AsyncWrite + Send + Unpin>;

/// Serves a toolbox to one client, on stdio or any pair of byte streams.
///
/// Any rmcp transport can serve a [`Toolbox`]. This one introduces the real client to the servers,
/// and passes on their messages as the bytes they sent, so it is faster and drops nothing.
///
/// ```no_run
/// use mcp_registry::Entry;
/// use mcp_toolkit_rmcp::{client::{Gateway, Toolbox}, server::Toolkit};
///
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let servers = Toolbox::lone(Entry::stdio("git", ["uvx", "mcp-server-git"])?);
/// Gateway::stdio(servers).await?.serve(Toolkit::new().fields()).await?;
/// # Ok(())
/// # }
/// ```
pub struct Gateway {
    toolbox: Toolbox,
    read_ahead: VecDeque<Line>,
    input: LineReader<Input>,
    output: Output,
    stop: BoxFuture<'static, ()>,
}

impl Gateway {
    /// Reads the client's first message from stdin and starts the servers.
    ///
    /// A lone server is waited for, so its status and tools can be checked before serving.
    /// Several are not, so that a slow one holds nobody up; see [`Toolbox::settled`].
    ///
    /// # Errors
    ///
    /// For a setting that cannot work, and [`Error::Interrupted`] on a [`termination`] signal or
    /// when the client has long gone.
    pub async fn stdio(builder: ToolboxBuilder) -> Result<Self, Error> {
        Self::open(
            builder,
            stdio::input(),
            stdio::output(),
            termination()?.boxed(),
        )
        .await
    }

    /// Like [`stdio`](Self::stdio), on other streams and with no regard for signals.
    pub async fn over(
        builder: ToolboxBuilder,
        input: impl AsyncRead + Send + Sync + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<Self, Error> {
        Self::open(
            builder,
            Box::new(input),
            Box::new(output),
            std::future::pending().boxed(),
        )
        .await
    }

    async fn open(
        mut builder: ToolboxBuilder,
        input: Input,
        output: Output,
        mut stop: BoxFuture<'static, ()>,
    ) -> Result<Self, Error> {
        let mut input = LineReader::new(input, MAX_MESSAGE);
        let first = tokio::select! {
            first = timeout(FIRST_WORD, input.next()) => first.ok().flatten(),
            () = &mut stop => return Err(Error::Interrupted),
        };
        builder.client = builder.client.or_else(|| introduction(first.as_ref()?));
        builder.is_gateway = true;
        let toolbox = builder.start()?;
        let mut read_ahead = VecDeque::from_iter(first);
        let is_interrupted = toolbox.lone_server().is_some()
            && tokio::select! {
                () = toolbox.settled() => false,
                () = &mut stop => true,
                () = abandoned(&mut input, &mut read_ahead) => true,
            };
        if is_interrupted {
            toolbox.shutdown().await;
            return Err(Error::Interrupted);
        }
        Ok(Self {
            toolbox,
            read_ahead,
            input,
            output,
            stop,
        })
    }

    /// The servers.
    pub fn toolbox(&self) -> &Toolbox {
        &self.toolbox
    }

    /// Serves `toolkit.wrap(toolbox)` until the input ends, the output closes or a signal arrives,
    /// and then stops every server. After the input ends, requests in flight have five seconds.
    ///
    /// # Errors
    ///
    /// If the client's handshake fails.
    pub async fn serve(self, toolkit: Toolkit) -> Result<(), Error> {
        let Self {
            toolbox,
            read_ahead,
            input,
            output,
            stop,
        } = self;
        let (lines, unwritten) = mpsc::unbounded_channel();
        let transport = Downstream {
            toolbox: toolbox.clone(),
            read_ahead,
            input,
            output: lines,
            relays: HashMap::new(),
            asked: HashMap::new(),
        };
        let mut writer =
            tokio_util::task::AbortOnDropHandle::new(tokio::spawn(write_lines(output, unwritten)));
        let serving = async {
            let outcome = match WithLegacyTasks(toolkit.wrap(toolbox.clone()))
                .serve(transport)
                .await
            {
                Ok(running) => running
                    .waiting()
                    .await
                    .map(drop)
                    .map_err(|error| error.to_string()),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(error.to_string()),
            };
            outcome.map_err(|reason| Error::Client { reason })
        };
        let mut stop = stop.fuse();
        let (outcome, flushes) = tokio::select! {
            biased;
            outcome = serving => (outcome, true),
            _ = &mut writer => (Ok(()), false),
            () = &mut stop => (Ok(()), false),
        };
        let flushed = async {
            if flushes {
                tokio::select! {
                    _ = timeout(FLUSH, writer) => {}
                    () = stop => {}
                }
            }
        };
        tokio::join!(toolbox.shutdown(), flushed);
        outcome
    }
}

/// Resolves some time after the input has ended. Requests that were piped in may still want answers.
async fn abandoned(input: &mut LineReader<Input>, lines: &mut VecDeque<Line>) {
    while lines.len() < READ_AHEAD {
        match input.next().await {
            Some(line) => lines.push_back(line),
            None => return tokio::time::sleep(ABANDONED).await,
        }
    }
    std::future::pending().await
}

/// Who the client is, according to its first message.
fn introduction(line: &Line) -> Option<InitializeRequestParams> {
    let Line::Whole(text) = line else {
        return None;
    };
    let Ok(Message::Request { method, params, .. }) = Message::parse(text.clone()) else {
        return None;
    };
    if method == "initialize" {
        let mut client: InitializeRequestParams = params.decode().ok()?;
        if !client.protocol_version.has_initialize() {
            client.protocol_version = rmcp::model::ProtocolVersion::LATEST_WITH_INITIALIZE;
        }
        return Some(client);
    }
    let meta = params.meta();
    let client = InitializeRequestParams::new(
        meta.read(era::CLIENT_CAPABILITIES)?,
        meta.read(era::CLIENT_INFO).unwrap_or_else(own_name),
    );
    Some(client.with_protocol_version(meta.read(era::PROTOCOL_VERSION)?))
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway")
            .field("toolbox", &self.toolbox)
            .finish_non_exhaustive()
    }
}
