//! Steps through the members of an object, passing over those that cannot be selected.

use std::borrow::Cow;

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::{BLOCK, index::Index};
use crate::rules::KeyFilter;

pub(super) struct Members<'i, 'a, S: Simd> {
    index: &'i Index<'a, S>,
    /// How many containers lie around the members' values.
    depth: usize,
    filter: [u8x64<S>; 2],
    block: usize,
    /// The brackets and likely keys of `block`, from where the walk has come to.
    stops: u64,
}

pub(super) enum Stop {
    /// The opening quote of a key.
    Key(usize),
    /// The position after the object.
    End(usize),
}

impl<'i, 'a, S: Simd> Members<'i, 'a, S> {
    /// For the object at `open`, which has `depth` containers around it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(
        index: &'i Index<'a, S>,
        open: usize,
        depth: usize,
        filter: &KeyFilter,
    ) -> Self {
        // An escape can spell any key.
        let [first, second] = if index.has_escaped_keys {
            &KeyFilter::ANY
        } else {
            filter
        }
        .tables();
        let simd = index.text.simd;
        let filter = [
            u8x64::block_splat(u8x16::load_array_ref(simd, first)),
            u8x64::block_splat(u8x16::load_array_ref(simd, second)),
        ];
        let mut members = Self {
            index,
            depth: depth + 1,
            filter,
            block: 0,
            stops: 0,
        };
        members.load(open / BLOCK);
        members.stops &= !1 << (open % BLOCK);
        members
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn next(&mut self) -> Stop {
        loop {
            while self.stops == 0 {
                self.load(self.block + 1);
            }
            let at = self.block * BLOCK + self.stops.trailing_zeros() as usize;
            self.stops &= self.stops - 1;
            match self.index.text.byte(at) {
                b'"' => return Stop::Key(at),
                b'}' => return Stop::End(at + 1),
                _ => self.skip_to(self.index.container_end(at, self.depth)),
            }
        }
    }

    /// Goes on from `at`, the end of a member's value. This only saves finding that end again.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn skip_to(&mut self, at: usize) {
        if at / BLOCK != self.block {
            self.load(at / BLOCK);
        }
        self.stops &= u64::MAX << (at % BLOCK);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn load(&mut self, block: usize) {
        let text = &self.index.text;
        let bytes: &[u8; BLOCK + 2] = text.padded(block * BLOCK);
        let first = self.filter[0]
            .swizzle_dyn_within_blocks(u8x64::from_slice(text.simd, &bytes[1..=BLOCK]) & 0x0F);
        let second = self.filter[1]
            .swizzle_dyn_within_blocks(u8x64::from_slice(text.simd, &bytes[2..]) & 0x0F);
        let quotes = u8x64::from_slice(text.simd, &bytes[..BLOCK]).simd_eq(b'"');
        let unwanted_keys = quotes & (first & second).simd_eq(0);
        self.block = block;
        self.stops = self.index.marks[block] & !unwanted_keys.to_bitmask();
    }
}

/// The key at `start..end`, quotes included, with its escapes read. One with a lone surrogate is
/// not text, and is given as written.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn key<'a, S: Simd>(index: &Index<'a, S>, start: usize, end: usize) -> Cow<'a, str> {
    let written = &index.text.json[start + 1..end - 1];
    if index.has_escaped_keys && written.contains('\\') {
        return serde_json::from_str(&index.text.json[start..end])
            .map_or(Cow::Borrowed(written), Cow::Owned);
    }
    Cow::Borrowed(written)
}
