//! Text from a file or from stdin.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Read},
    path::Path,
};

use anyhow::{Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::output::messages;

/// A file, or stdin if there is none. It displays as its name.
#[derive(Clone, Copy)]
pub struct Input<'a>(Option<&'a Path>);

impl<'a> Input<'a> {
    /// `-` is stdin too.
    pub fn new(file: Option<&'a Path>) -> Self {
        Self(file.filter(|file| file.as_os_str() != "-"))
    }

    pub fn read(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open()?.read_to_end(&mut bytes);
        read.map_err(|error| self.unreadable(&error))?;
        Ok(bytes)
    }

    /// Reads UTF-8, or what a byte order mark says. Other bytes become U+FFFD.
    pub fn lines(self) -> Result<impl Iterator<Item = Result<String>>> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(self.open()?);
        let lines = BufReader::new(text).lines();
        Ok(lines.map(move |line| line.map_err(|error| self.unreadable(&error))))
    }

    fn open(self) -> Result<Box<dyn Read>> {
        if let Some(file) = self.0 {
            let file = File::open(file).map_err(|error| self.unreadable(&error))?;
            return Ok(Box::new(file));
        }
        if io::stdin().is_terminal() {
            messages::note("reading from the keyboard; name a FILE, or pipe one in");
        }
        Ok(Box::new(io::stdin()))
    }

    fn unreadable(self, error: &io::Error) -> anyhow::Error {
        anyhow!("{self}: cannot be read: {error}")
    }
}

impl fmt::Display for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.unwrap_or(Path::new("stdin")).display().fmt(f)
    }
}
