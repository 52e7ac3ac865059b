use std::{mem, time::Duration};

use bytes::{Bytes, BytesMut};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::timeout,
};

const READ_SIZE: usize = 16 << 10;
const SKIP_SIZE: usize = 512 << 10;
const MIN_READ_SIZE: usize = 4 << 10;
/// A buffer that grew past this is given back after its line.
const MAX_KEPT_BUFFER: usize = 4 << 20;

pub(crate) enum Line {
    /// A line that is not blank, trimmed.
    Whole(Bytes),
    /// The beginning of a line over the limit. The rest is skipped.
    TooLong(Bytes),
}

pub(crate) struct LineReader<R> {
    input: R,
    limit: usize,
    buffer: BytesMut,
    /// How much of the buffer is known to hold no line end.
    searched: usize,
    skipping: bool,
    /// The next line is likely to be as long, and a buffer that grows is copied.
    last_length: usize,
}

impl<R: AsyncRead + Unpin> LineReader<R> {
    pub fn new(input: R, limit: usize) -> Self {
        Self {
            input,
            limit,
            buffer: BytesMut::new(),
            searched: 0,
            skipping: false,
            last_length: 0,
        }
    }

    /// The next line, or `None` once the input has ended or failed. Safe to cancel.
    pub async fn next(&mut self) -> Option<Line> {
        loop {
            // A flood of short lines must not starve other tasks.
            tokio::task::coop::consume_budget().await;
            let line = if let Some(end) = memchr::memchr(b'\n', &self.buffer[self.searched..]) {
                self.take(self.searched + end + 1, true)
            } else if self.buffer.len() > self.limit || (self.skipping && !self.buffer.is_empty()) {
                self.take(self.buffer.len(), false)
            } else {
                self.searched = self.buffer.len();
                // Lines share the buffer, so making room usually means allocating another.
                let expected = self.last_length.saturating_sub(self.buffer.len());
                if self.buffer.capacity() - self.buffer.len() < MIN_READ_SIZE + expected {
                    self.buffer.reserve(READ_SIZE + expected);
                }
                match self.input.read_buf(&mut self.buffer).await {
                    Ok(1..) => None,
                    _ if self.buffer.is_empty() => return None,
                    _ => self.take(self.buffer.len(), true),
                }
            };
            if line.is_some() {
                return line;
            }
        }
    }

    /// Passes over what is left of a line that was too long. Returns false if the input is silent
    /// for `silence` before the line ends.
    pub async fn finish_skipping(&mut self, silence: Duration) -> bool {
        while self.skipping {
            let end = memchr::memchr(b'\n', &self.buffer);
            self.take(end.map_or(self.buffer.len(), |end| end + 1), end.is_some());
            if self.skipping {
                self.buffer.reserve(SKIP_SIZE);
                match timeout(silence, self.input.read_buf(&mut self.buffer)).await {
                    Ok(Ok(1..)) => {}
                    Ok(_) => break,
                    Err(_) => return false,
                }
            }
        }
        true
    }

    fn take(&mut self, length: usize, ends_line: bool) -> Option<Line> {
        let taken = self.buffer.split_to(length).freeze();
        (self.searched, self.last_length) = (0, length);
        if length > MAX_KEPT_BUFFER {
            self.last_length = 0;
            self.buffer = BytesMut::from(&self.buffer[..]);
        }
        let line = taken.slice_ref(taken.trim_ascii());
        if mem::replace(&mut self.skipping, !ends_line) || line.is_empty() {
            None
        } else if !ends_line || line.len() > self.limit {
            Some(Line::TooLong(line))
        } else {
            Some(Line::Whole(line))
        }
    }
}

/// Lets a large message cross a pipe in one piece, where the system allows that.
#[cfg(target_os = "linux")]
pub(crate) fn widen_pipe(pipe: &impl std::os::fd::AsFd) {
    let _ = nix::fcntl::fcntl(pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(1 << 19));
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn widen_pipe<T>(_pipe: &T) {}
