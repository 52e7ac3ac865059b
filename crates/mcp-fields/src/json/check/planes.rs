//! Turns text on its side, so that asking which bytes are commas takes a few bitwise operations.

use fearless_simd::prelude::*;

use super::bits::{Bits, none};

/// What the bits of each byte are, in the terms that questions about bytes have in common.
#[derive(Clone, Copy)]
pub(super) struct Planes<S: Simd> {
    /// By value, the bytes whose bits 0 and 1 are that.
    lowest_pair: [Bits<S>; 4],
    /// The same for bits 2 and 3.
    second_pair: [Bits<S>; 4],
    /// The same for bits 4 to 7, as far as ASCII goes.
    high_half: [Bits<S>; 8],
    non_ascii: Bits<S>,
}

impl<S: Simd> Planes<S> {
    /// How many bytes of text one set of planes stands for.
    pub(super) const SPAN: usize = 8 * S::u8s::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn none(simd: S) -> Self {
        Self {
            lowest_pair: [none(simd); 4],
            second_pair: [none(simd); 4],
            high_half: [none(simd); 8],
            non_ascii: none(simd),
        }
    }

    /// `text` is [`Self::SPAN`] bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S, text: &[u8]) -> Self {
        // Three rounds halve the bits kept of each byte, and double the bytes that one byte covers.
        let (text0, text1) = text.split_at(Self::SPAN / 2);
        let [a04, a26, a15, a37] = Self::bit_pairs(simd, text0);
        let [b04, b26, b15, b37] = Self::bit_pairs(simd, text1);
        let (p0, p4) = split::<S>(a04, b04, 4, 0x0F);
        let (p1, p5) = split::<S>(a15, b15, 4, 0x0F);
        let (p2, p6) = split::<S>(a26, b26, 4, 0x0F);
        let (p3, p7) = split::<S>(a37, b37, 4, 0x0F);
        let mut planes = [p0, p1, p2, p3, p4, p5, p6, p7];
        if cfg!(target_endian = "big") {
            planes = planes.map(SimdInt::swap_bytes);
        }
        let [p0, p1, p2, p3, p4, p5, p6, p7] = planes;
        let [h0, h1, h2, h3] = by_value::<S>(p4, p5);
        let (below_64, from_64) = (!(p6 | p7), p6 & !p7);
        Self {
            non_ascii: p7,
            lowest_pair: by_value::<S>(p0, p1),
            second_pair: by_value::<S>(p2, p3),
            high_half: [
                h0 & below_64,
                h1 & below_64,
                h2 & below_64,
                h3 & below_64,
                h0 & from_64,
                h1 & from_64,
                h2 & from_64,
                h3 & from_64,
            ],
        }
    }

    /// The first two rounds, on four vectors of text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bit_pairs(simd: S, text: &[u8]) -> [Bits<S>; 4] {
        let (even0, odd0) = split::<S>(load(simd, text, 0), load(simd, text, 1), 1, 0x55);
        let (even1, odd1) = split::<S>(load(simd, text, 2), load(simd, text, 3), 1, 0x55);
        let (bits04, bits26) = split::<S>(even0, even1, 2, 0x33);
        let (bits15, bits37) = split::<S>(odd0, odd1, 2, 0x33);
        [bits04, bits26, bits15, bits37]
    }

    /// The bytes equal to `byte`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is(&self, byte: u8) -> Bits<S> {
        self.high_is(byte) & self.low_is(byte)
    }

    /// The bytes equal to `byte` apart from bit 5, which tells `e` from `E` and `{` from `[`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn is_either_case(&self, byte: u8) -> Bits<S> {
        (self.high_is(byte) | self.high_is(byte ^ 0x20)) & self.low_is(byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn non_ascii(&self) -> Bits<S> {
        self.non_ascii
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn control(&self) -> Bits<S> {
        self.high_is(0x00) | self.high_is(0x10)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn digit(&self) -> Bits<S> {
        let [from_0, from_4, from_8, _] = self.second_pair;
        self.high_is(b'0')
            & (from_0 | from_4 | (from_8 & (self.lowest_pair[0] | self.lowest_pair[1])))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hex_digit(&self) -> Bits<S> {
        let [from_0, from_4, ..] = self.second_pair;
        let one_to_six = (from_0 & !self.lowest_pair[0]) | (from_4 & !self.lowest_pair[3]);
        self.digit() | ((self.high_is(b'A') | self.high_is(b'a')) & one_to_six)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn high_is(&self, byte: u8) -> Bits<S> {
        self.high_half[usize::from(byte >> 4)]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn low_is(&self, byte: u8) -> Bits<S> {
        self.second_pair[usize::from(byte >> 2 & 3)] & self.lowest_pair[usize::from(byte & 3)]
    }
}

/// Where two bits make 0, 1, 2 and 3.
#[cfg_attr(not(debug_assertions), inline(always))]
fn by_value<S: Simd>(ones: Bits<S>, twos: Bits<S>) -> [Bits<S>; 4] {
    [!(ones | twos), ones & !twos, twos & !ones, ones & twos]
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn load<S: Simd>(simd: S, text: &[u8], index: usize) -> Bits<S> {
    S::u8s::from_slice(simd, &text[index * S::u8s::LEN..][..S::u8s::LEN]).bitcast()
}

/// Packs each two neighbouring bytes of `a` and `b` into one, twice: from their bits in `low`, and
/// from the rest, which lie `width` places higher.
#[cfg_attr(not(debug_assertions), inline(always))]
fn split<S: Simd>(a: Bits<S>, b: Bits<S>, width: u32, low: u8) -> (Bits<S>, Bits<S>) {
    let (first, second) = a.bitcast::<S::u8s>().deinterleave(b.bitcast::<S::u8s>());
    let (first, second): (Bits<S>, Bits<S>) = (first.bitcast(), second.bitcast());
    let swapped = ((first >> width) ^ second) & u64::from_ne_bytes([low; 8]);
    (first ^ (swapped << width), second ^ swapped)
}
