//! Passes over long stretches of JSON text, 64 bytes at a time.
//!
//! A tool's result is often JSON inside a string, with an escape every few bytes. Stopping at each
//! of them would cost more than the rest of a call. In a mask, bit `n` stands for a block's byte `n`.

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x64};

const BLOCK: usize = 64;
const EVEN_BITS: u64 = u64::MAX / 3;

/// Reads a text block by block, and follows its escapes from one to the next.
struct Blocks<'a, S> {
    simd: S,
    text: &'a [u8],
    next: usize,
    /// Whether the last block ended with the backslash of an escape.
    is_in_escape: bool,
}

struct Block<S: Simd> {
    start: usize,
    bytes: u8x64<S>,
    /// The backslashes that begin an escape.
    escapes: u64,
    /// The bytes that follow those.
    escaped: u64,
    /// The quotes that are not escaped.
    quotes: u64,
}

impl<'a, S: Simd> Blocks<'a, S> {
    fn new(simd: S, text: &'a [u8], start: usize) -> Self {
        Self {
            simd,
            text,
            next: start,
            is_in_escape: false,
        }
    }

    // Only code that is inlined into `dispatch!` is compiled for the processor's widest vectors.
    #[inline(always)]
    fn next(&mut self) -> Option<Block<S>> {
        let start = self.next;
        let rest = self.text.get(start..).filter(|rest| !rest.is_empty())?;
        let bytes = match rest.first_chunk() {
            Some(whole) => u8x64::load_array_ref(self.simd, whole),
            None => {
                let mut padded = [b' '; BLOCK];
                padded[..rest.len()].copy_from_slice(rest);
                u8x64::load_array_ref(self.simd, &padded)
            }
        };
        let carried = u64::from(self.is_in_escape);
        let escapes = every_other(bytes.simd_eq(b'\\').to_bitmask() & !carried);
        self.is_in_escape = escapes >> 63 == 1;
        let escaped = escapes << 1 | carried;
        self.next += BLOCK;
        Some(Block {
            start,
            bytes,
            escapes,
            escaped,
            quotes: bytes.simd_eq(b'"').to_bitmask() & !escaped,
        })
    }
}

/// The first, third and so on of each run of bits.
fn every_other(bits: u64) -> u64 {
    let firsts = bits & !(bits << 1);
    // Adding its first bit clears a run.
    let from_even = bits & !bits.wrapping_add(firsts & EVEN_BITS);
    bits & !(from_even ^ EVEN_BITS)
}

/// The bits from each opening quote up to its closing one.
fn between(quotes: u64) -> u64 {
    let shifts = [1, 2, 4, 8, 16, 32].into_iter();
    shifts.fold(quotes, |bits, shift| bits ^ (bits << shift))
}

fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// Where the string whose contents begin at `start` ends, closing quote included.
pub(super) fn end_of_string(text: &[u8], start: usize) -> Option<usize> {
    // Most strings are keys, and end at once.
    let mut head = text.get(start..)?.iter().take(BLOCK / 4);
    match head.position(|byte| matches!(byte, b'"' | b'\\')) {
        Some(length) if text[start + length] == b'"' => Some(start + length + 1),
        _ => dispatch!(Level::new(), simd => find_quote(Blocks::new(simd, text, start))),
    }
}

#[inline(always)]
fn find_quote<S: Simd>(mut blocks: Blocks<'_, S>) -> Option<usize> {
    loop {
        let block = blocks.next()?;
        if let Some(position) = positions(block.quotes).next() {
            return Some(block.start + position + 1);
        }
    }
}

/// Where the array or object that opens at `start` ends, and how deeply it is nested.
pub(super) fn end_of_container(text: &[u8], start: usize) -> Option<(usize, usize)> {
    dispatch!(Level::new(), simd => match_brackets(Blocks::new(simd, text, start)))
}

#[inline(always)]
fn match_brackets<S: Simd>(mut blocks: Blocks<'_, S>) -> Option<(usize, usize)> {
    let (mut depth, mut deepest, mut is_in_string) = (0, 0, false);
    loop {
        let block = blocks.next()?;
        let strings = between(block.quotes ^ u64::from(is_in_string));
        is_in_string = strings >> 63 == 1;
        // A square bracket differs from a curly one in this bit alone.
        let curly = block.bytes | 0x20;
        let opening = curly.simd_eq(b'{').to_bitmask();
        let closing = curly.simd_eq(b'}').to_bitmask();
        for position in positions((opening | closing) & !strings) {
            depth = depth + 2 * usize::from(opening >> position & 1 == 1) - 1;
            deepest = deepest.max(depth);
            if depth == 0 {
                return Some((block.start + position + 1, deepest));
            }
        }
    }
}

/// The text that stands between the quotes of a valid JSON string.
pub(super) fn unescape(contents: &[u8]) -> Option<String> {
    let text = dispatch!(Level::new(), simd => copy_unescaped(Blocks::new(simd, contents, 0)))?;
    String::from_utf8(text).ok()
}

/// Works on a copy. Each escape's meaning is written over its letter, and the rest is squeezed out.
#[inline(always)]
fn copy_unescaped<S: Simd>(mut blocks: Blocks<'_, S>) -> Option<Vec<u8>> {
    let (simd, from) = (blocks.simd, blocks.text);
    let mut text = [from, &[0; BLOCK]].concat();
    // A `\u` escape may reach into the next block, so `dropped` has bits for two.
    let (mut written, mut dropped) = (0, 0_u128);
    while let Some(block) = blocks.next() {
        dropped |= u128::from(block.escapes);
        let stand_for_themselves =
            (block.bytes.simd_eq(b'"') | block.bytes.simd_eq(b'\\')).to_bitmask();
        for position in positions(block.escaped & !stand_for_themselves) {
            let at = block.start + position;
            match ESCAPED[usize::from(*from.get(at)?)] {
                // The second half of a surrogate pair.
                0 if dropped >> position & 1 == 1 => {}
                0 => {
                    let (char, length) = unicode_escape(&from[at - 1..])?;
                    let kept = char.encode_utf8(&mut text[at..]).len();
                    dropped |= ((1 << (length - 1)) - (1 << kept)) << position;
                }
                byte => text[at] = byte,
            }
        }
        let kept = !(dropped as u64);
        let bytes = u8x64::from_slice(simd, &text[block.start..][..BLOCK]);
        let bytes = bytes.compress(mask8x64::from_bitmask(simd, kept));
        bytes.store_slice(&mut text[written..][..BLOCK]);
        written += kept.count_ones() as usize;
        dropped >>= BLOCK;
    }
    let padding = blocks.next - from.len();
    text.truncate(written - padding);
    (!blocks.is_in_escape).then_some(text)
}

/// What a backslash and one more byte stand for, by that byte. Zero if they stand for nothing.
const ESCAPED: [u8; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    let (letters, meanings) = (br#""\/bfnrt"#, b"\"\\/\x08\x0c\n\r\t");
    while index < letters.len() {
        table[letters[index] as usize] = meanings[index];
        index += 1;
    }
    table
};

/// The character that the text begins with as one `\uXXXX` or two, and their length.
fn unicode_escape(text: &[u8]) -> Option<(char, usize)> {
    let unit = |escape: &[u8]| {
        let digits = str::from_utf8(escape.strip_prefix(br"\u")?).ok()?;
        u16::from_str_radix(digits, 16).ok()
    };
    let units = text.chunks_exact(br"\u0000".len()).map_while(unit);
    let char = char::decode_utf16(units).next()?.ok()?;
    Some((char, char.len_utf16() * br"\u0000".len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every three of these, at every place in a block.
    fn strings() -> impl Iterator<Item = String> {
        let pieces = [
            r#"\""#,
            r"\\",
            r"\/\b\f\n\r\t",
            r"\u00e9",
            r"\uD83D\ude00",
            "é",
            "]}",
            "[{",
        ];
        (0..pieces.len().pow(3)).flat_map(move |choice| {
            let middle = [choice / 64, choice / 8 % 8, choice % 8].map(|index| pieces[index]);
            (0..=BLOCK).map(move |offset| {
                let (before, after) = ("a".repeat(offset), "z".repeat(choice % 3 * BLOCK));
                format!("{before}{}{after}", middle.concat())
            })
        })
    }

    #[test]
    fn strings_are_read_as_serde_json_reads_them_wherever_a_block_ends() {
        for contents in strings() {
            let string = format!(r#""{contents}""#);
            assert_eq!(
                unescape(contents.as_bytes()),
                serde_json::from_str(&string).ok()
            );
            let array = format!(r#"[{string},{{"a":[]}}]"#);
            let text = format!(r#"{array},"]""#).into_bytes();
            assert_eq!(end_of_string(&text, 2), Some(string.len() + 1), "{string}");
            assert_eq!(
                end_of_container(&text, 0),
                Some((array.len(), 3)),
                "{array}"
            );
        }
    }

    #[test]
    fn text_that_is_cut_short_has_no_end() {
        assert_eq!(end_of_string(br#""a\""#, 1), None);
        assert_eq!(end_of_container(br#"[[],"]"#, 0), None);
        for broken in [r"\", r"\x", r"\u12", r"\ud83d", r"\ud83d\u0041"] {
            for offset in 0..=BLOCK {
                let text = "a".repeat(offset) + broken;
                assert_eq!(unescape(text.as_bytes()), None, "{text}");
            }
        }
    }
}
