//! Windows path syntax as plain text, so that every platform can use and test it.

use std::fmt;

pub(crate) const SEPARATORS: [char; 2] = ['\\', '/'];

/// Where an absolute path starts.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor<'a> {
    Drive(char),
    Share { host: &'a str, share: &'a str },
}

impl fmt::Display for Anchor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drive(letter) => write!(f, r"{letter}:\"),
            Self::Share { host, share } => write!(f, r"\\{host}\{share}\"),
        }
    }
}

/// Splits a path into its anchor, if it is absolute, and the relative rest.
pub(crate) fn split(path: &str) -> Result<(Option<Anchor<'_>>, &str), &'static str> {
    let (anchor, rest) = if let Some(rest) = path.strip_prefix(r"\\?\UNC\") {
        share(rest)?
    } else if let Some(rest) = path.strip_prefix(r"\\?\") {
        drive(rest).ok_or("it names a device")?
    } else if let Some(rest) = path.strip_prefix(SEPARATORS) {
        let rest = rest.strip_prefix(SEPARATORS);
        share(rest.ok_or("it needs a drive letter")?)?
    } else {
        drive(path).unwrap_or((None, path))
    };
    rest.split(SEPARATORS).try_for_each(check_name)?;
    Ok((anchor, rest.trim_start_matches(SEPARATORS)))
}

fn drive(path: &str) -> Option<(Option<Anchor<'_>>, &str)> {
    match path.as_bytes() {
        [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic() => {
            let letter = char::from(letter.to_ascii_uppercase());
            Some((Some(Anchor::Drive(letter)), &path[3..]))
        }
        _ => None,
    }
}

fn share(path: &str) -> Result<(Option<Anchor<'_>>, &str), &'static str> {
    let mut parts = path.splitn(3, SEPARATORS);
    let mut next = || parts.next().unwrap_or_default();
    let (host, share, rest) = (next(), next(), next());
    if !is_host(host) || matches!(share, "" | "." | "..") {
        return Err(r"a network path must start with \\host\share");
    }
    check_name(share)?;
    Ok((Some(Anchor::Share { host, share }), rest))
}

/// Whether `host` is a plain machine name, with no user or port.
pub(crate) fn is_host(host: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-._$".contains(c);
    host.starts_with(|c: char| c.is_ascii_alphanumeric()) && host.chars().all(allowed)
}

/// Refuses the names that Windows would open as something else.
fn check_name(name: &str) -> Result<(), &'static str> {
    if matches!(name, "" | "." | "..") {
        Ok(())
    } else if name.contains(|c: char| c < ' ' || r#"<>:"|?*"#.contains(c)) {
        Err("a name has a character that Windows reserves")
    } else if name.ends_with(['.', ' ']) {
        Err("a name ends with a dot or a space, which Windows drops")
    } else if is_device(name) {
        Err("it names a device")
    } else {
        Ok(())
    }
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let stem = stem.trim_end_matches(' ').to_ascii_uppercase();
    match stem.strip_suffix(|c: char| c.is_ascii_digit() || "¹²³".contains(c)) {
        Some(port) => matches!(port, "COM" | "LPT"),
        None => matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$"),
    }
}
