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
    /// Bits 4 to 7 themselves, for what lies beyond ASCII.
    high_bits: [Bits<S>; 4],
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
            high_bits: [none(simd); 4],
        }
    }

    /// Takes the streams of bits 0 to 7.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(streams: [Bits<S>; 8]) -> Self {
        let [p0, p1, p2, p3, p4, p5, p6, p7] = streams;
        let [h0, h1, h2, h3] = by_value::<S>(p4, p5);
        let (below_64, from_64) = (!(p6 | p7), p6 & !p7);
        Self {
            high_bits: [p4, p5, p6, p7],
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

    /// The streams that these were made from.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn streams(&self) -> [Bits<S>; 8] {
        let [_, low1, low2, low3] = self.lowest_pair;
        let [_, mid1, mid2, mid3] = self.second_pair;
        let [p4, p5, p6, p7] = self.high_bits;
        [
            low1 | low3,
            low2 | low3,
            mid1 | mid3,
            mid2 | mid3,
            p4,
            p5,
            p6,
            p7,
        ]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn non_ascii(&self) -> Bits<S> {
        self.high_bits[3]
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
