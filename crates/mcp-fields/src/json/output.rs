//! Copies stretches of a checked document, less the white space between tokens.

use fearless_simd::{mask8x64, prelude::*};

use super::{
    BLOCK,
    index::Index,
    text::{Quotes, Text},
};

pub(super) struct Output {
    pub(super) bytes: Vec<u8>,
    /// The most that room is added at once. Doubling could leave as much unused as the input is long.
    growth: usize,
}

impl Output {
    pub(super) fn for_input(len: usize) -> Self {
        Self { bytes: Vec::with_capacity((len / 32).max(512)), growth: (len / 32).max(16 * 1024) }
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, byte: u8) {
        self.reserve(1);
        self.bytes.push(byte);
    }

    /// Closes an object, each of whose members was written with a comma after it.
    #[inline(always)]
    pub(super) fn close_object(&mut self) {
        match self.bytes.last_mut() {
            Some(last @ b',') => *last = b'}',
            _ => self.push(b'}'),
        }
    }

    /// Copies `start..end` as it is.
    #[inline(always)]
    pub(super) fn copy<S: Simd>(&mut self, text: &Text<'_, S>, start: usize, end: usize) {
        if end - start <= BLOCK {
            self.push_first(text.padded(start), end - start);
        } else {
            self.reserve(end - start);
            self.bytes.extend_from_slice(&text.json.as_bytes()[start..end]);
        }
    }

    /// Copies `start..end`, which starts outside a string, without its white space.
    #[inline(always)]
    pub(super) fn copy_compact<S: Simd>(&mut self, index: &Index<'_, S>, start: usize, end: usize) {
        if !index.has_spaces {
            return self.copy(&index.text, start, end);
        }
        let (mut at, mut quotes, mut starts_in_string) = (start, Quotes::default(), 0);
        while at < end {
            let window = index.text.window(at);
            let mut in_string = quotes.next(window);
            for distance in [1, 2, 4, 8, 16, 32] {
                in_string ^= in_string << distance;
            }
            in_string ^= starts_in_string;
            starts_in_string = (in_string >> 63).wrapping_neg();

            let in_range = u64::MAX >> BLOCK.saturating_sub(end - at);
            let kept = (window.simd_gt(b' ').to_bitmask() | in_string) & in_range;
            let packed = window.compress(mask8x64::from_bitmask(index.text.simd, kept));
            self.push_first(packed.as_array(), kept.count_ones() as usize);
            at += BLOCK;
        }
    }

    /// Like [`Self::copy_compact`], for what stands between the objects of an array: mostly a comma
    /// or a bracket, and then the bracket that `start..end` always ends with.
    #[inline(always)]
    pub(super) fn copy_between<S: Simd>(&mut self, index: &Index<'_, S>, start: usize, end: usize) {
        if end - start <= BLOCK {
            let in_range = u64::MAX >> (BLOCK - (end - start));
            let tokens = index.text.window(start).simd_gt(b' ').to_bitmask() & in_range;
            if tokens.count_ones() <= 2 {
                if tokens.count_ones() == 2 {
                    self.push(index.text.byte(start + tokens.trailing_zeros() as usize));
                }
                return self.push(index.text.byte(end - 1));
            }
        }
        self.copy_compact(index, start, end);
    }

    /// Copying a whole block and taking some back is quicker than a copy of unknown length.
    #[inline(always)]
    fn push_first(&mut self, block: &[u8; BLOCK], count: usize) {
        self.reserve(BLOCK);
        let len = self.bytes.len();
        self.bytes.extend_from_slice(block);
        self.bytes.truncate(len + count);
    }

    #[inline(always)]
    fn reserve(&mut self, count: usize) {
        if self.bytes.capacity() - self.bytes.len() < count {
            self.grow(count);
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.bytes.reserve_exact(count + self.growth.min(self.bytes.len()));
    }
}
