//! What people are told on stderr: one line each, and never able to drive the terminal.

use std::{fmt::Display, io::Write};

use anstyle::Style;

use super::{
    style::{BAD, DOUBTFUL, PLAIN},
    text::{inert, paint},
};

pub fn error(text: impl Display) {
    say(BAD, "error:", &text);
}

pub fn warning(text: impl Display) {
    say(DOUBTFUL, "warning:", &text);
}

pub fn note(text: impl Display) {
    say(PLAIN, "note:", &text);
}

fn say(style: Style, label: &str, text: &dyn Display) {
    let line = format!(
        "{} {}\n",
        paint(style.bold(), label),
        inert(&text.to_string())
    );
    let _ = anstream::stderr().write_all(line.as_bytes());
}
