//! Brings the libraries' `tracing` events to stderr.

use std::fmt::{self, Write};

use tracing::{
    Event, Level, Subscriber,
    field::{Field, Visit},
};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    layer::{Context, SubscriberExt},
    util::SubscriberInitExt,
};

use super::messages;

const SERVERS_STDERR: &str = "mcp_toolkit_rmcp::client::stderr";

/// Shows our libraries' warnings.
pub fn show_warnings() {
    show(warnings());
}

/// Shows those, and what the servers write to their own stderr.
pub fn show_warnings_and_servers() {
    show(warnings().with_target(SERVERS_STDERR, Level::INFO));
}

/// Other crates may log a call's arguments. The wrapper's event for each call is at the info level,
/// and while that is off it measures nothing.
fn warnings() -> Targets {
    Targets::new().with_target("mcp_", Level::WARN)
}

fn show(targets: Targets) {
    tracing_subscriber::registry()
        .with(Messages)
        .with(targets)
        .init();
}

struct Messages;

impl<S: Subscriber> Layer<S> for Messages {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut text = Text::default();
        event.record(&mut text);
        match *event.metadata().level() {
            Level::ERROR => messages::error(text.0),
            Level::WARN => messages::warning(text.0),
            _ => messages::plain(&text.0),
        }
    }
}

#[derive(Default)]
struct Text(String);

impl Visit for Text {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        let _ = match field.name() {
            "message" => write!(self.0, "{value:?}"),
            name => write!(self.0, " {name}={value:?}"),
        };
    }
}
