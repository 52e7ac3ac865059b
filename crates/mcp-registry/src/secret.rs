use std::fmt;

/// What stands in for hidden text.
pub(crate) const HIDDEN: &str = "***";

/// Text that may hold a credential: an argument, a variable's value, a header's value or a URL.
///
/// It has no `Display` or `Serialize`, and its `Debug` is `***`.
// Not secrecy's `SecretString`, which has no `Eq`; entries are compared.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub(crate) fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The text itself.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(HIDDEN)
    }
}

/// The start of a name, for messages. People paste `NAME=value` or `Name: value` where a name goes.
pub(crate) fn name_only(text: &str) -> String {
    match text.find(|c: char| !(c.is_alphanumeric() || "_-.".contains(c))) {
        Some(end) => format!("{}{HIDDEN}", &text[..end]),
        None => text.to_owned(),
    }
}

/// Text with its control characters escaped, so that it cannot drive a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            escaped.extend(c.escape_debug());
        } else {
            escaped.push(c);
        }
    }
    escaped
}
