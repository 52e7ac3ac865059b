//! What the fuzz targets share.

mod dice;
pub mod schema;

use std::{path::Path, sync::LazyLock};

pub use dice::Dice;
use mcp_fields::Shape;
use tempfile::TempDir;

pub const SHAPES: [Shape; 3] = [Shape::Auto, Shape::Record, Shape::Collection];

/// The first line of an input, if it is text, and the bytes after it.
pub fn first_line(input: &[u8]) -> Option<(&str, &[u8])> {
    let end = input.iter().position(|&byte| byte == b'\n')?;
    Some((str::from_utf8(&input[..end]).ok()?, &input[end + 1..]))
}

/// A folder that lasts as long as the process.
pub fn scratch() -> &'static Path {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    FOLDER.path()
}

/// Whether a config's text could name a file to include, other than `token` and `vars` beside it.
/// The loader would read it, wherever on this machine it is.
pub fn may_read_other_files(text: &str) -> bool {
    let known = ["{file:token}", r#""envFile":"vars""#, "profile"];
    let rest = known
        .iter()
        .fold(text.to_owned(), |text, known| text.replace(known, " "));
    let ways_to_spell_file = ["file", "\0", r"\u00", r"\x", "\\\n", "\\\r"];
    let rest = rest.to_ascii_lowercase();
    ways_to_spell_file.iter().any(|way| rest.contains(way))
}

/// A message must not be able to drive a terminal or forge a line of a log.
#[track_caller]
pub fn assert_one_line(message: impl ToString) {
    let message = message.to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}

/// `0xFF`, which no UTF-8 holds, then a length and a count, repeats the bytes before it. This is
/// how a short input puts any token across the edge of a SIMD block or a chunk.
pub fn stretch(mut input: &[u8]) -> Vec<u8> {
    let mut output = Vec::new();
    loop {
        input = match input {
            [0xFF, length, high, low, rest @ ..] => {
                let start = output.len().saturating_sub(usize::from(length % 32) + 1);
                let (unit, count) = (start..output.len(), u16::from_be_bytes([high % 32, *low]));
                for _ in 0..count {
                    if output.len() < 20_000 {
                        output.extend_from_within(unit.clone());
                    }
                }
                rest
            }
            [byte, rest @ ..] => {
                output.push(*byte);
                rest
            }
            [] => return output,
        };
    }
}
