//! Checks atoms: the runs of bytes that are not strings, punctuation or white space. Each must be a
//! number, `true`, `false` or `null`.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, any, busy_lanes},
    planes::Planes,
};
use crate::json::{BLOCK, is_space};

pub(super) struct Atoms<S: Simd> {
    after_atom: Next<S>,
    through_number: Sum<S>,
    after_leading_zero: Next<S>,
    decimals: Decimals<S>,
}

impl<S: Simd> Atoms<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        let next = Next::new(simd);
        Self {
            after_atom: next,
            through_number: Sum::new(simd),
            after_leading_zero: next,
            decimals: Decimals {
                is_pending: false,
                after_minus: next,
                after_sign_or_point: next,
                after_exponent: next,
                from_point: Sum::new(simd),
                from_exponent: Sum::new(simd),
            },
        }
    }

    /// Returns where each atom starts. `source` is the text from the start of `text` on.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check(
        &mut self,
        text: &Planes<S>,
        source: &[u8],
        atoms: Bits<S>,
        faults: &mut Bits<S>,
    ) -> Bits<S> {
        let starts = atoms & !self.after_atom.of(atoms);
        let number_starts = starts & (text.digit() | text.is(b'-'));
        let numbers = atoms & !self.through_number.of(atoms, number_starts);

        let doubtful = starts & !(number_starts | words_within_lanes(text, atoms));
        if any::<S>(doubtful) && !are_words::<S>(source, doubtful) {
            *faults |= doubtful;
        }

        let mut first_digits = starts;
        let is_needed = any::<S>(numbers & !text.digit());
        if is_needed | self.decimals.is_pending {
            *faults |= self.decimals.faults(text, numbers, starts);
            self.decimals.is_pending = is_needed
                | self.decimals.from_point.may_carry()
                | self.decimals.from_exponent.may_carry();
            first_digits |= self.decimals.after_minus.of(starts & text.is(b'-'));
        }
        *faults |= self.after_leading_zero.of(first_digits & text.is(b'0')) & text.digit();
        starts
    }
}

/// The starts of the three words, where a word and the byte after it lie in one lane, as most do.
#[cfg_attr(not(debug_assertions), inline(always))]
fn words_within_lanes<S: Simd>(text: &Planes<S>, atoms: Bits<S>) -> Bits<S> {
    let last = !atoms >> 1;
    let before_e = (last & text.is(b'e')) >> 1;
    spell(text, b"tru", before_e) | spell(text, b"fals", before_e) | spell(text, b"null", last)
}

/// Where `letters` start, if the last of them is at one of `ends`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spell<S: Simd, const N: usize>(text: &Planes<S>, letters: &[u8; N], ends: Bits<S>) -> Bits<S> {
    let mut from = ends & text.is(letters[N - 1]);
    for index in (0..N - 1).rev() {
        from = (from >> 1) & text.is(letters[index]);
    }
    from
}

/// Looks at the bytes at each of `starts`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn are_words<S: Simd>(source: &[u8], starts: Bits<S>) -> bool {
    let mut lanes = busy_lanes::<S>(starts);
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        lanes &= lanes - 1;
        // Only one word can cross the end of a lane.
        let bits = starts[lane];
        let atom = &source[lane * BLOCK + bits.trailing_zeros() as usize..];
        let rest = atom
            .strip_prefix(b"null")
            .or_else(|| atom.strip_prefix(b"true"))
            .or_else(|| atom.strip_prefix(b"false"));
        let ends_there = |rest: &[u8]| {
            rest.first()
                .is_none_or(|&byte| is_space(byte) || matches!(byte, b',' | b']' | b'}'))
        };
        if !bits.is_power_of_two() || !rest.is_some_and(ends_there) {
            return false;
        }
    }
    true
}

/// Checks signs, points and exponents, which most stretches of text have none of.
struct Decimals<S: Simd> {
    /// The last vector may have left something for this one.
    is_pending: bool,
    after_minus: Next<S>,
    after_sign_or_point: Next<S>,
    after_exponent: Next<S>,
    from_point: Sum<S>,
    from_exponent: Sum<S>,
}

impl<S: Simd> Decimals<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn faults(&mut self, text: &Planes<S>, numbers: Bits<S>, starts: Bits<S>) -> Bits<S> {
        let digits = text.digit();
        let signs = numbers & (text.is(b'-') | text.is(b'+'));
        let points = numbers & text.is(b'.');
        let exponents = numbers & text.is_either_case(b'e');
        let after_exponent = self.after_exponent.of(exponents);
        // The sum clears the rest of a number from its first marker on, except at a second marker.
        let from_point = self.from_point.of(numbers, points);
        let from_exponent = self.from_exponent.of(numbers, exponents);

        (numbers & !(digits | signs | points | exponents))
            | (self.after_sign_or_point.of(signs | points) & !digits)
            | (after_exponent & !(digits | signs))
            | (signs & !(starts | after_exponent))
            | (points & (from_point | !from_exponent))
            | (exponents & from_exponent)
    }
}
