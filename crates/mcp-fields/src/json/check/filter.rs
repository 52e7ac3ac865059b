//! Rules out most keys by their first two bytes, so that the index need not mark them.

use fearless_simd::{prelude::*, u8x16, u8x64};

use crate::{
    json::BLOCK,
    rules::{LINKS, Paths},
};

/// Each name has one of eight bits. A key passes if some bit is set both in the first table, at
/// the low half of its first byte, and in the second, at that of its second. A key too short for
/// that is read with its closing quote.
pub(super) struct KeyFilter {
    tables: [[u8; 16]; 2],
    names: u32,
}

impl KeyFilter {
    /// Passes every key without escapes that could take a step along `paths`, from anywhere.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(paths: &Paths) -> Self {
        let mut filter = Self {
            tables: [[0; 16]; 2],
            names: 0,
        };
        filter.admit(LINKS.as_bytes());
        for name in paths.step_names() {
            if name == b"*" {
                filter.tables = [[u8::MAX; 16]; 2];
                break;
            }
            filter.admit(name);
        }
        filter
    }

    /// Lets through the key `name`, and dotted keys that start with it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn admit(&mut self, name: &[u8]) {
        let bit = 1_u8.rotate_left(self.names);
        self.names += 1;
        for (at, table) in self.tables.iter_mut().enumerate() {
            let mut set = |byte: u8| table[usize::from(byte % 16)] |= bit;
            match name.get(at) {
                Some(&byte) => set(byte),
                None if at == name.len() => [b'"', b'.'].into_iter().for_each(set),
                None => (0..16).for_each(set),
            }
        }
    }

    /// Lets through the keys with a backslash in their first two bytes, which could spell anything.
    pub(super) fn admit_escapes(&mut self) {
        for (table, bit) in [(0, 1 << 6), (1, 1 << 7)] {
            self.tables[table][usize::from(b'\\' % 16)] |= bit;
            self.tables[1 - table]
                .iter_mut()
                .for_each(|entry| *entry |= bit);
        }
    }

    /// Sets a bit in `passes` for each byte of `text` that, if it opens a key, opens one that passes.
    /// The last block is let through unseen unless two more bytes follow it.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn apply<S: Simd>(&self, simd: S, text: &[u8], passes: &mut [u64]) {
        let first_table = u8x64::block_splat(u8x16::load_array_ref(simd, &self.tables[0]));
        let second_table = u8x64::block_splat(u8x16::load_array_ref(simd, &self.tables[1]));
        let (firsts, _) = text.get(1..).unwrap_or_default().as_chunks::<BLOCK>();
        let (seconds, _) = text.get(2..).unwrap_or_default().as_chunks::<BLOCK>();
        for ((first, second), passes) in firsts.iter().zip(seconds).zip(&mut *passes) {
            let first =
                first_table.swizzle_dyn_within_blocks(u8x64::load_array_ref(simd, first) & 0x0F);
            let second =
                second_table.swizzle_dyn_within_blocks(u8x64::load_array_ref(simd, second) & 0x0F);
            *passes = (!(first & second).simd_eq(0)).to_bitmask();
        }
        passes
            .iter_mut()
            .skip(seconds.len())
            .for_each(|passes| *passes = u64::MAX);
    }
}
