//! Finds the keys that may be selected, so that the index need not mark the others.

use fearless_simd::{prelude::*, u8x16, u8x64};

use crate::{json::BLOCK, rules::KeyFilter};

/// Sets a bit in `passes` for each byte of `text` that, if it opens a key, opens one that passes.
/// The last block is let through unseen unless two more bytes follow it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn apply<S: Simd>(filter: &KeyFilter, simd: S, text: &[u8], passes: &mut [u64]) {
    let first_table = u8x64::block_splat(u8x16::load_array_ref(simd, &filter.tables()[0]));
    let second_table = u8x64::block_splat(u8x16::load_array_ref(simd, &filter.tables()[1]));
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
