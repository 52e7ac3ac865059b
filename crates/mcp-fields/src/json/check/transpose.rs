//! Gathers each of the eight bits of every byte in a span into a stream of its own.
//!
//! The span starts as eight rows, of one vector each. Three times, bytes are sorted between two rows
//! by a bit of their position, and then the rows [`exchange`] half of their bits.

use fearless_simd::{prelude::*, u8x16, u8x32};

use super::bits::{Bits, none};

/// The streams of bits 0 to 7 of `text`, which is eight vectors long.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn bit_streams<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let rows = match S::u8s::LEN {
        32 => by_riffling_halves(simd, text),
        _ => by_dealing(simd, text),
    };
    if cfg!(target_endian = "big") {
        return rows.map(SimdInt::swap_bytes);
    }
    rows
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn by_dealing<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let mut rows = [none(simd); 8];
    for (at, row) in rows.iter_mut().enumerate() {
        *row = load(simd, &text[at * S::u8s::LEN..][..S::u8s::LEN]);
    }
    let rows = deal::<S>(rows, 1);
    let rows = deal::<S>(rows, 2);
    deal::<S>(rows, 4)
}

/// Parts the even bytes from the odd ones.
#[cfg_attr(not(debug_assertions), inline(always))]
fn deal<S: Simd>(rows: [Bits<S>; 8], width: u32) -> [Bits<S>; 8] {
    let mut dealt = rows;
    for at in 0..4 {
        let (a, b): (S::u8s, S::u8s) = (rows[2 * at].bitcast(), rows[2 * at + 1].bitcast());
        let (even, odd) = a.deinterleave(b);
        (dealt[at], dealt[at + 4]) = exchange::<S>(even.bitcast(), odd.bitcast(), width);
    }
    dealt
}

/// For AVX2, where moving bytes between the halves of a vector is slow. Each half takes its own half
/// of the text, and four riffles leave that in the order that three deals would.
#[cfg_attr(not(debug_assertions), inline(always))]
fn by_riffling_halves<S: Simd>(simd: S, text: &[u8]) -> [Bits<S>; 8] {
    let mut rows = [none(simd); 8];
    for (at, row) in rows.iter_mut().enumerate() {
        let low = u8x16::from_slice(simd, &text[at * 16..][..16]);
        let high = u8x16::from_slice(simd, &text[(at + 8) * 16..][..16]);
        *row = load(simd, low.combine(high).as_slice());
    }
    let rows = riffle(simd, rows, None);
    let rows = riffle(simd, rows, Some(4));
    let rows = riffle(simd, rows, Some(2));
    riffle(simd, rows, Some(1))
}

/// Interleaves the first four rows with the last four, within each half.
#[cfg_attr(not(debug_assertions), inline(always))]
fn riffle<S: Simd>(simd: S, rows: [Bits<S>; 8], width: Option<u32>) -> [Bits<S>; 8] {
    let mut riffled = rows;
    for at in 0..4 {
        let a = u8x32::from_slice(simd, rows[at].bitcast::<S::u8s>().as_slice());
        let b = u8x32::from_slice(simd, rows[at + 4].bitcast::<S::u8s>().as_slice());
        // Regrouping the halves cancels the slow part of `interleave`.
        let (low, high) = a.interleave(b);
        let (low, high) = (low.split(), high.split());
        let first = load(simd, low.0.combine(high.0).as_slice());
        let second = load(simd, low.1.combine(high.1).as_slice());
        (riffled[2 * at], riffled[2 * at + 1]) = match width {
            Some(width) => exchange::<S>(first, second, width),
            None => (first, second),
        };
    }
    riffled
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn load<S: Simd>(simd: S, bytes: &[u8]) -> Bits<S> {
    S::u8s::from_slice(simd, bytes).bitcast()
}

/// Of bits in groups of `width`, swaps the odd groups of `first` with the even ones of `second`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exchange<S: Simd>(first: Bits<S>, second: Bits<S>, width: u32) -> (Bits<S>, Bits<S>) {
    let even_groups = u64::MAX / ((1 << width) + 1);
    if Bits::<S>::LEN == 8 {
        // AVX-512 picks bits from two vectors in one instruction.
        return (
            (first & even_groups) | ((second << width) & !even_groups),
            ((first >> width) & even_groups) | (second & !even_groups),
        );
    }
    let swapped = ((first >> width) ^ second) & even_groups;
    (first ^ (swapped << width), second ^ swapped)
}
