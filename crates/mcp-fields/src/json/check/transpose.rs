//! Gathers each of the eight bits of every byte in a span into a stream of its own.

use fearless_simd::{prelude::*, u8x16, u8x32};

use super::bits::{Bits, none};

/// The streams of bits 0 to 7 of `text`, which is eight vectors long.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn bit_streams<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let mut rows = match S::u8s::LEN {
        32 => deal_by_halves(simd, text),
        _ => deal(simd, text),
    };
    // The bytes at one position of the eight rows are a square of bits, and this turns it over.
    exchange::<S>(&mut rows, 1, 0x55);
    exchange::<S>(&mut rows, 2, 0x33);
    exchange::<S>(&mut rows, 4, 0x0F);
    if cfg!(target_endian = "big") {
        rows = rows.map(SimdInt::swap_bytes);
    }
    rows
}

/// Deals the bytes out to eight rows in turn, as one deals cards.
#[cfg_attr(not(debug_assertions), inline(always))]
fn deal<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let mut rows = [none(simd); 8];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = S::u8s::from_slice(simd, &text[at * S::u8s::LEN..][..S::u8s::LEN]).bitcast();
    }
    for _ in 0..3 {
        let old = rows;
        for at in 0..4 {
            let (a, b): (S::u8s, S::u8s) = (old[2 * at].bitcast(), old[2 * at + 1].bitcast());
            let (even, odd) = a.deinterleave(b);
            (rows[at], rows[at + 4]) = (even.bitcast(), odd.bitcast());
        }
    }
    rows
}

/// [`deal`] for AVX2, where moving bytes between the halves of a vector is slow. Each half takes
/// its own half of the text, and four riffles leave that in the order that dealing would.
#[cfg_attr(not(debug_assertions), inline(always))]
fn deal_by_halves<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let mut rows = [u8x32::splat(simd, 0); 8];
    for (at, row) in rows.iter_mut().enumerate() {
        let low = u8x16::from_slice(simd, &text[at * 16..][..16]);
        *row = low.combine(u8x16::from_slice(simd, &text[(at + 8) * 16..][..16]));
    }
    for _ in 0..4 {
        let old = rows;
        for at in 0..4 {
            // Regrouping the halves cancels the slow part of `interleave`.
            let (low, high) = old[at].interleave(old[at + 4]);
            let (low, high) = (low.split(), high.split());
            (rows[2 * at], rows[2 * at + 1]) = (low.0.combine(high.0), low.1.combine(high.1));
        }
    }
    let mut bits = [none(simd); 8];
    for (bits, row) in bits.iter_mut().zip(&rows) {
        *bits = S::u8s::from_slice(simd, row.as_slice()).bitcast();
    }
    bits
}

/// Between rows `distance` apart, swaps the later one's bits in `low` with the earlier one's others.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exchange<S: Simd>(rows: &mut [Bits<S>; 8], distance: usize, low: u8) {
    for at in 0..8 {
        if at & distance == 0 {
            let (first, second) = (rows[at], rows[at + distance]);
            let swapped = ((first >> distance as u32) ^ second) & u64::from_ne_bytes([low; 8]);
            rows[at] = first ^ (swapped << distance as u32);
            rows[at + distance] = second ^ swapped;
        }
    }
}
