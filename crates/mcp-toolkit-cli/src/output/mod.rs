//! Data goes to stdout from here, and messages to stderr from [`messages`].

pub mod events;
pub mod messages;
pub mod progress;
pub mod table;
pub mod text;

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use serde_json::Value;

pub mod style {
    use anstyle::{AnsiColor, Style};

    pub const PLAIN: Style = Style::new();
    pub const HEADING: Style = Style::new().bold();
    pub const FAINT: Style = Style::new().dimmed();
    pub const GOOD: Style = AnsiColor::Green.on_default();
    pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
    pub const BAD: Style = AnsiColor::Red.on_default();
}

/// Prints bytes as they are.
pub fn bytes(data: &[u8]) -> Result<()> {
    print(io::stdout().lock(), data)
}

/// Prints text for people. Its styles are dropped where they are not wanted.
pub fn page(text: &str) -> Result<()> {
    print(anstream::stdout().lock(), text.as_bytes())
}

pub fn json(value: &Value) -> Result<()> {
    bytes(text::inert_json(&format!("{value:#}\n")).as_bytes())
}

/// A reader that has seen enough, as `head` does, is no failure.
fn print(mut stdout: impl Write, data: &[u8]) -> Result<()> {
    match stdout.write_all(data).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow!("cannot write to stdout: {error}"))
        }
        _ => Ok(()),
    }
}
