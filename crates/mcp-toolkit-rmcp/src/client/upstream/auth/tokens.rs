//! Gives a server's requests their token, and refreshes it.

use std::{
    collections::VecDeque,
    path::Path,
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use mcp_registry::Entry;
use rmcp::transport::auth::WWWAuthenticateParams;
use tokio::time::{Instant, sleep};
use url::Url;

use super::{
    Credentials, TokenStore,
    credentials::hide,
    provider::{Provider, remote_of},
    store::Slot,
};
use crate::client::{
    sync::locked,
    upstream::{
        Failure,
        http::{Authorizer, endpoint::without_credentials},
        text::printable,
    },
};

/// How long a failed refresh stands for those that would follow it.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(5);
/// How long a fresh token that the server refused is not refreshed again.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(60);
/// How often the store is read while a server waits for a sign-in.
const SIGN_IN_POLL: Duration = Duration::from_secs(1);
/// How many recent secrets are hidden in messages.
const REMEMBERED_SECRETS: usize = 16;
const MAX_SCOPES: usize = 100;

/// `None` for an entry that has no sign-in.
pub(crate) fn authorizer(
    entry: &Entry,
    store: Arc<dyn TokenStore>,
    config_file: Option<&Path>,
) -> Option<Arc<dyn Authorizer>> {
    Provider::settings_of(entry).ok()?;
    let url = without_credentials(remote_of(entry).ok()?.url().reveal().parse().ok()?);
    Some(Arc::new(Tokens(Arc::new(Shared {
        entry: entry.clone(),
        slot: Slot::new(store, &url),
        url,
        command: login_command(entry.id(), config_file),
        state: Mutex::default(),
        refreshing: tokio::sync::Mutex::default(),
    }))))
}

struct Tokens(Arc<Shared>);

struct Shared {
    entry: Entry,
    url: Url,
    slot: Slot,
    command: String,
    state: Mutex<State>,
    refreshing: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    /// What the store held when it was last read, or what could not be saved in it.
    current: Option<Credentials>,
    /// Whether the store has been read and had nothing. It is then read again only after a 401.
    is_anonymous: bool,
    /// The outdated access token in the store, if saving its successor failed.
    superseded: Option<String>,
    /// An access token that is not to be refreshed for now.
    pause: Option<RefreshBackoff>,
    secrets: VecDeque<String>,
}

struct RefreshBackoff {
    token: String,
    until: Instant,
    failure: Option<Failure>,
}

impl State {
    fn set(&mut self, credentials: Option<Credentials>) {
        for secret in credentials.iter().flat_map(Credentials::secrets) {
            if !self.secrets.contains(secret) {
                self.secrets.push_front(secret.clone());
            }
        }
        self.secrets.truncate(REMEMBERED_SECRETS);
        self.is_anonymous = credentials.is_none();
        self.current = credentials;
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    fn needs_sign_in(&self, reason: impl ToString) -> Failure {
        Failure::SignIn {
            reason: reason.to_string(),
            command: self.command.clone(),
        }
    }

    /// Reads the store, where another process may have signed in, refreshed or signed out.
    async fn load(&self) -> Result<Option<Credentials>, Failure> {
        let loaded = self.slot.load().await;
        let mut state = self.state();
        match loaded {
            Ok(Some(stored)) if state.superseded.as_ref() == Some(&stored.access_token) => {}
            Ok(stored) => state.set(stored),
            Err(_) if state.current.is_some() => {}
            Err(error) => return Err(self.needs_sign_in(printable(&error.to_string()))),
        }
        Ok(state.current.clone())
    }

    /// A token other than `old`, if one can be had.
    async fn renew(self: &Arc<Self>, old: String) -> Result<Option<String>, Failure> {
        // A task of its own, since a refresh that is cancelled halfway loses the new token.
        let shared = self.clone();
        let task = tokio::spawn(async move { shared.refresh(old).await });
        task.await.unwrap_or(Err(Failure::Stopped))
    }

    async fn refresh(&self, old: String) -> Result<Option<String>, Failure> {
        let _one_at_a_time = self.refreshing.lock().await;
        if let Some(pause) = &self.state().pause
            && pause.token == old
            && Instant::now() < pause.until
        {
            return pause.failure.clone().map_or(Ok(None), Err);
        }
        let outcome = self.refresh_in_store(&old).await;
        if let Err(failure) = &outcome {
            self.state().pause = Some(RefreshBackoff {
                token: old,
                until: Instant::now() + PAUSE_AFTER_FAILURE,
                failure: Some(failure.clone()),
            });
        }
        outcome
    }

    async fn refresh_in_store(&self, old: &str) -> Result<Option<String>, Failure> {
        let not_renewed =
            |cause: &str| self.needs_sign_in(format!("its token could not be renewed ({cause})"));
        let lock = self.slot.lock().await;
        let _lock = lock.map_err(|error| not_renewed(&printable(&error.to_string())))?;
        let Some(mut credentials) = self.load().await? else {
            return Ok(None);
        };
        if credentials.access_token != old {
            return Ok(Some(credentials.access_token));
        } else if credentials.refresh_token.is_none() {
            return Ok(None);
        }
        let provider =
            Provider::new(&self.entry).map_err(|error| not_renewed(&error.to_string()))?;
        match provider.refresh(&mut credentials).await {
            Ok(()) => {
                let token = credentials.access_token.clone();
                self.save(old, credentials).await;
                Ok(Some(token))
            }
            Err(error) => {
                if error.is_final {
                    credentials.refresh_token = None;
                    self.save(old, credentials).await;
                }
                Err(not_renewed(&error.reason))
            }
        }
    }

    /// The caller holds the store's lock.
    async fn save(&self, old_token: &str, credentials: Credentials) {
        let saved = self.slot.save(credentials.clone()).await;
        let mut state = self.state();
        state.set(Some(credentials));
        match saved {
            Ok(()) => state.superseded = None,
            Err(error) => {
                state.superseded.get_or_insert_with(|| old_token.to_owned());
                let (id, cause) = (self.entry.id(), printable(&error.to_string()));
                tracing::warn!("the sign-in to server {id:?} will end with this program: {cause}");
            }
        }
    }

    /// Makes the next sign-in ask for these scopes too.
    async fn want_scopes(&self, scopes: &str) -> Option<()> {
        let _lock = self.slot.lock().await.ok()?;
        let mut credentials = self.load().await.ok()??;
        for scope in scopes.split_whitespace().map(str::to_owned) {
            if !credentials.scopes.contains(&scope) && credentials.scopes.len() < MAX_SCOPES {
                credentials.scopes.push(scope);
            }
        }
        let token = credentials.access_token.clone();
        self.save(&token, credentials).await;
        Some(())
    }

    async fn explain_forbidden(&self, challenge: &str, answer: &str) -> Option<Failure> {
        let challenge = WWWAuthenticateParams::parse(challenge, &self.url);
        if !challenge.is_insufficient_scope() {
            return None;
        }
        let Some(scopes) = challenge.scope else {
            return Some(self.needs_sign_in(format!("it wants more access, and {answer}")));
        };
        self.want_scopes(&scopes).await;
        let scopes = printable(&hide(&self.state().secrets, &scopes));
        let has_own = Provider::settings_of(&self.entry).is_ok_and(|it| !it.scopes().is_empty());
        let advice = if has_own {
            ", which the entry's own `scopes` must include"
        } else {
            ""
        };
        Some(self.needs_sign_in(format!("it wants the scope \"{scopes}\"{advice}")))
    }
}

impl Authorizer for Tokens {
    fn token(&self) -> BoxFuture<'_, Result<Option<String>, Failure>> {
        Box::pin(async {
            if self.0.state().is_anonymous {
                return Ok(None);
            }
            let Some(credentials) = self.0.load().await? else {
                return Ok(None);
            };
            // If this fails the old token may still work. If it does not, the 401 brings the cause.
            if credentials.is_due_for_refresh()
                && let Ok(Some(token)) = self.0.renew(credentials.access_token.clone()).await
            {
                return Ok(Some(token));
            }
            Ok(Some(credentials.access_token))
        })
    }

    fn replace(&self, sent: Option<String>) -> BoxFuture<'_, Result<Option<String>, Failure>> {
        Box::pin(async move {
            match sent {
                Some(sent) => self.0.renew(sent).await,
                None => {
                    self.0.state().is_anonymous = false;
                    self.token().await
                }
            }
        })
    }

    fn note_refused(&self, token: &str) {
        self.0.state().pause = Some(RefreshBackoff {
            token: token.to_owned(),
            until: Instant::now() + PAUSE_AFTER_REFUSAL,
            failure: None,
        });
    }

    fn explain<'a>(
        &'a self,
        is_forbidden: bool,
        challenge: &'a str,
        answer: &'a str,
    ) -> BoxFuture<'a, Option<Failure>> {
        Box::pin(async move {
            if is_forbidden {
                return self.0.explain_forbidden(challenge, answer).await;
            }
            let reason = match self.0.state().current {
                Some(_) => format!("it refused the stored token, and {answer}"),
                None => format!("it {answer}"),
            };
            Some(self.0.needs_sign_in(reason))
        })
    }

    fn signed_in(&self) -> BoxFuture<'_, ()> {
        let known = self.0.state().current.clone();
        Box::pin(async move {
            // Two gateways that a server refuses would wake each other with their refreshes.
            if known.as_ref().is_some_and(|it| it.refresh_token.is_some()) {
                return std::future::pending().await;
            }
            let known = known.map(|credentials| credentials.access_token);
            loop {
                sleep(SIGN_IN_POLL).await;
                if let Ok(Some(stored)) = self.0.slot.load().await
                    && Some(stored.access_token) != known
                {
                    return;
                }
            }
        })
    }

    fn redact(&self, text: &str) -> String {
        hide(&self.0.state().secrets, text)
    }

    fn settled(&self) -> BoxFuture<'_, ()> {
        self.0.refreshing.lock().map(drop).boxed()
    }
}

fn login_command(id: &str, config_file: Option<&Path>) -> String {
    let file = config_file.map(|file| std::path::absolute(file).unwrap_or(file.to_owned()));
    let file = file.map_or("FILE".to_owned(), |file| {
        shell_word(&file.to_string_lossy())
    });
    let end_of_flags = if id.starts_with('-') { "-- " } else { "" };
    let id = shell_word(id);
    format!("mcp-toolkit login --config {file} {end_of_flags}{id}")
}

/// The text as one word of a command, for a POSIX shell or, on Windows, for PowerShell.
fn shell_word(text: &str) -> String {
    let is_plain =
        |c: char| c.is_alphanumeric() || "-_./:".contains(c) || (cfg!(windows) && c == '\\');
    let quote = if cfg!(windows) { "''" } else { r"'\''" };
    if text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", printable(text).replace('\'', quote))
    }
}
