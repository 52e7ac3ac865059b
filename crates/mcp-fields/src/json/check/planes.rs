//! Turns text on its side, so that asking which bytes are commas takes a few bitwise operations.

use fearless_simd::prelude::*;

use super::bits::{Bits, none};

/// Eight streams: the first holds the lowest bit of every byte, and so on.
#[derive(Clone, Copy)]
pub(super) struct Planes<S: Simd>([Bits<S>; 8]);

impl<S: Simd> Planes<S> {
    /// How many bytes of text one set of planes stands for.
    pub(super) const SPAN: usize = 8 * S::u8s::LEN;

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn none(simd: S) -> Self {
        Self([none(simd); 8])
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
        Self(planes)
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
        self.pair_is(6, byte) & self.bit_is(4, byte) & self.low_is(byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn control(&self) -> Bits<S> {
        self.pair_is(6, 0) & !self.0[5]
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn digit(&self) -> Bits<S> {
        let [_, two, four, eight, ..] = self.0;
        self.high_is(b'0') & !(eight & (four | two))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn hex_digit(&self) -> Bits<S> {
        let [one, two, four, eight, sixteen, ..] = self.0;
        let one_to_six = !eight & ((one ^ two) | (two ^ four));
        self.digit() | (self.pair_is(6, b'A') & !sixteen & one_to_six)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn high_is(&self, byte: u8) -> Bits<S> {
        self.pair_is(6, byte) & self.pair_is(4, byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn low_is(&self, byte: u8) -> Bits<S> {
        self.pair_is(2, byte) & self.pair_is(0, byte)
    }

    /// Comparing in pairs lets the compiler share most of the work between different bytes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn pair_is(&self, bit: usize, byte: u8) -> Bits<S> {
        self.bit_is(bit, byte) & self.bit_is(bit + 1, byte)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bit_is(&self, bit: usize, byte: u8) -> Bits<S> {
        if byte >> bit & 1 == 1 {
            self.0[bit]
        } else {
            !self.0[bit]
        }
    }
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
