//! Reads single tokens of a checked document.

use fearless_simd::{prelude::*, u8x32, u8x64};

use super::BLOCK;

/// How many bytes one look at a token takes in. Most are shorter.
pub(super) const GLANCE: usize = 32;

pub(super) struct Text<'a, S: Simd> {
    pub(super) simd: S,
    pub(super) json: &'a str,
    /// The end of the text, from `tail_start` on, and then spaces, so that a read may overshoot.
    tail: [u8; 3 * BLOCK],
    tail_start: usize,
}

impl<'a, S: Simd> Text<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, json: &'a str) -> Self {
        let tail_start = json.len().saturating_sub(BLOCK);
        let mut tail = [b' '; 3 * BLOCK];
        tail[..json.len() - tail_start].copy_from_slice(&json.as_bytes()[tail_start..]);
        Self { simd, json, tail, tail_start }
    }

    #[inline(always)]
    pub(super) fn byte(&self, at: usize) -> u8 {
        self.json.as_bytes()[at]
    }

    /// Up to a block of bytes from `at`, which may be up to a block past the end.
    #[inline(always)]
    pub(super) fn padded<const N: usize>(&self, at: usize) -> &[u8; N] {
        let bytes = self.json.as_bytes();
        let rest = if at + N <= bytes.len() { &bytes[at..] } else { &self.tail[at - self.tail_start..] };
        rest.first_chunk().expect("the tail is padded")
    }

    #[inline(always)]
    pub(super) fn window(&self, at: usize) -> u8x64<S> {
        u8x64::load_array_ref(self.simd, self.padded(at))
    }

    #[inline(always)]
    fn glance(&self, at: usize) -> u8x32<S> {
        u8x32::load_array_ref(self.simd, self.padded(at))
    }

    /// The position after the string, number, `true`, `false` or `null` at `start`.
    #[inline(always)]
    pub(super) fn scalar_end(&self, start: usize) -> usize {
        if self.byte(start) == b'"' { self.string_end(start) } else { self.atom_end(start) }
    }

    /// The position after the string that opens at `start`.
    #[inline(always)]
    pub(super) fn string_end(&self, start: usize) -> usize {
        let bytes = self.glance(start + 1);
        let first = (bytes.simd_eq(b'"') | bytes.simd_eq(b'\\')).to_bitmask();
        let end = start + 1 + first.trailing_zeros() as usize;
        if first != 0 && self.byte(end) == b'"' {
            return end + 1;
        }
        let (mut at, mut quotes) = (start + 1, Quotes::default());
        loop {
            match quotes.next(self.window(at)) {
                0 => at += BLOCK,
                found => return at + found.trailing_zeros() as usize + 1,
            }
        }
    }

    #[inline(always)]
    fn atom_end(&self, mut at: usize) -> usize {
        loop {
            let bytes = self.glance(at);
            match (bytes.simd_le(b' ') | bytes.simd_eq(b',') | (bytes | 0x20).simd_eq(b'}')).to_bitmask() {
                0 => at += GLANCE,
                found => return at + found.trailing_zeros() as usize,
            }
        }
    }

    /// The start of the next token from `at` on. There must be one.
    #[inline(always)]
    pub(super) fn token_start(&self, mut at: usize) -> usize {
        while self.byte(at) <= b' ' {
            at += 1;
        }
        at
    }

    /// Where the value starts, given the position after its key.
    #[inline(always)]
    pub(super) fn value_start(&self, mut key_end: usize) -> usize {
        loop {
            let bytes = self.glance(key_end);
            match (bytes.simd_gt(b' ') & !bytes.simd_eq(b':')).to_bitmask() {
                0 => key_end += GLANCE,
                found => return key_end + found.trailing_zeros() as usize,
            }
        }
    }
}

/// Finds the quotes that are not escaped, in one window after another.
#[derive(Default)]
pub(super) struct Quotes {
    first_is_escaped: bool,
}

impl Quotes {
    #[inline(always)]
    pub(super) fn next<S: Simd>(&mut self, window: u8x64<S>) -> u64 {
        const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
        let carried = u64::from(self.first_is_escaped);
        let backslashes = window.simd_eq(b'\\').to_bitmask() & !carried;
        // Along a run of backslashes, the subtraction flips every other bit, counted from its start.
        let alternating = (backslashes << 1 | ODD).wrapping_sub(backslashes) ^ ODD;
        self.first_is_escaped = (alternating & backslashes) >> 63 == 1;
        window.simd_eq(b'"').to_bitmask() & !((alternating ^ backslashes) | carried)
    }
}
