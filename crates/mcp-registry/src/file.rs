//! Reading a settings file as people save it: with a BOM or as UTF-16, and within a size limit.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use crate::secret::printable;

/// The most that a file may hold, also once its aliases and variables are expanded: 64 MiB.
pub const MAX_BYTES: usize = 64 << 20;

/// Why a file could not be read or written. It names a place in the file and never quotes a line.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", printable(&path.to_string_lossy()))]
pub struct FileError {
    path: PathBuf,
    kind: FileErrorKind,
}

impl FileError {
    pub(crate) fn new(path: &Path, kind: FileErrorKind) -> Self {
        Self {
            path: path.to_owned(),
            kind,
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What went wrong.
    pub fn kind(&self) -> &FileErrorKind {
        &self.kind
    }
}

/// What went wrong with a file. Lines and columns count characters, from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum FileErrorKind {
    #[error("cannot be read: {0}")]
    Read(io::Error),
    #[error("cannot be written: {0}")]
    Write(io::Error),
    #[error("is a folder; name a file in it")]
    Folder,
    #[error("is a pipe or a device; save its contents to a regular file")]
    NotRegular,
    #[error("is over the limit of 64 MiB")]
    TooLarge,
    #[error("is over the limit of 64 MiB once its aliases and variables are expanded")]
    ExpandsTooFar,
    #[error("line {line}: not UTF-8, nor UTF-16 with a byte order mark; save the file as UTF-8")]
    Encoding { line: usize },
    #[error("line {line}, column {column}: {message}")]
    Syntax {
        line: usize,
        column: usize,
        message: String,
    },
    #[error("{place} must be {expected}")]
    Shape {
        place: String,
        expected: &'static str,
    },
    #[error("reading this format needs the `{feature}` feature of mcp-registry")]
    FormatDisabled { feature: &'static str },
    #[error(
        "line {line}: not a lock file, which holds only `version` and `servers` with their tools' digests; name another file, or delete this one and pin again"
    )]
    NotALock { line: usize },
    #[error("is a lock file of format {version}, written by a newer version; upgrade to use it")]
    NewerLock { version: u64 },
}

/// Reads a regular file of at most [`MAX_BYTES`], in UTF-8 or in the encoding that its BOM names.
pub fn read_text(path: impl AsRef<Path>) -> Result<String, FileError> {
    let path = path.as_ref();
    read_bytes(path)
        .and_then(|bytes| Ok(decode(&bytes)?.into_owned()))
        .map_err(|kind| FileError::new(path, kind))
}

/// Reads a TOML file as [`read_text`] does, into any type. An error gives line and column.
///
/// What `T`'s own `Deserialize` says is passed on, and that may quote a value of the wrong type.
#[cfg(feature = "toml")]
pub fn read_toml<T: serde::de::DeserializeOwned>(path: impl AsRef<Path>) -> Result<T, FileError> {
    let text = read_text(&path)?;
    toml::from_str(&text).map_err(|error| FileError::new(path.as_ref(), toml_syntax(&error, &text)))
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, FileErrorKind> {
    // Asked before opening, which blocks on a pipe.
    let metadata = fs::metadata(path).map_err(FileErrorKind::Read)?;
    if metadata.is_dir() {
        return Err(FileErrorKind::Folder);
    } else if !metadata.is_file() {
        return Err(FileErrorKind::NotRegular);
    } else if metadata.len() > MAX_BYTES as u64 {
        return Err(FileErrorKind::TooLarge);
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(FileErrorKind::Read)?;
    if bytes.len() > MAX_BYTES {
        return Err(FileErrorKind::TooLarge);
    }
    Ok(bytes)
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FileErrorKind> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let before = text
            .split(char::REPLACEMENT_CHARACTER)
            .next()
            .unwrap_or_default();
        return Err(FileErrorKind::Encoding {
            line: before.split('\n').count(),
        });
    }
    Ok(text)
}

/// A syntax error at a byte offset.
pub(crate) fn syntax(text: &str, offset: usize, message: &str) -> FileErrorKind {
    let boundary = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at));
    let (before, after) = text.split_at(boundary.unwrap_or(0));
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let hint = match after.chars().next() {
        _ if text[line_start..].starts_with("```") => "; remove the Markdown fence",
        Some('“' | '”' | '‘' | '’') => "; replace the curly quotes with straight ones",
        Some('\u{a0}' | '\u{200b}' | '\u{feff}') => "; remove the invisible character there",
        _ => "",
    };
    FileErrorKind::Syntax {
        line: before.split('\n').count(),
        column: before[line_start..].chars().count() + 1,
        message: printable(message) + hint,
    }
}

/// `parsed` is `original` with any comments blanked out, line breaks in them included.
pub(crate) fn json_syntax(
    error: &serde_json::Error,
    parsed: &str,
    original: &str,
) -> FileErrorKind {
    let earlier_lines = parsed
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column();
    let message = error.to_string();
    let message = match message.split(" at line ").next().unwrap_or_default() {
        "invalid escape" => "invalid escape; write each backslash twice",
        message => message,
    };
    syntax(
        original,
        offset.saturating_sub(usize::from(!error.is_eof())),
        message,
    )
}

#[cfg(feature = "toml")]
pub(crate) fn toml_syntax(error: &toml::de::Error, text: &str) -> FileErrorKind {
    let span = error.span().unwrap_or_default();
    let message = match (error.message(), text.get(span.clone())) {
        ("duplicate key", Some(key)) => format!("duplicate key {key}"),
        (message, _) => message.to_owned(),
    };
    syntax(text, span.start, &message)
}
