//! Keeps text from servers and files from driving the terminal.

use std::fmt::Write;

use anstyle::Style;

/// Whether a character can start an escape sequence, break or reorder a line, or hide in one.
fn is_active(char: char) -> bool {
    char.is_control()
        || matches!(
            char,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}'
        )
}

/// The text on one line, with its active characters escaped.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for char in text.chars() {
        if is_active(char) {
            safe.extend(char.escape_default());
        } else {
            safe.push(char);
        }
    }
    safe
}

/// The same JSON, with the active characters that JSON admits in strings escaped as well.
pub fn inert_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for char in json.chars() {
        if char >= ' ' && is_active(char) {
            for unit in char.encode_utf16(&mut [0; 2]) {
                let _ = write!(safe, "\\u{unit:04x}");
            }
        } else {
            safe.push(char);
        }
    }
    safe
}

/// [`inert`] text in a style.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", inert(text))
}

/// Such as `1 tool` or `2 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    items
        .iter()
        .map(AsRef::as_ref)
        .collect::<Vec<_>>()
        .join(", ")
}

/// A command for people to read, with quotes around any word that would not read as one.
pub fn command_line(words: &[String]) -> String {
    let words = words.iter().map(|word| {
        if word.is_empty() || word.contains(char::is_whitespace) {
            format!("\"{word}\"")
        } else {
            word.clone()
        }
    });
    Vec::from_iter(words).join(" ")
}
