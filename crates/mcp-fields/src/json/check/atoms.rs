//! Checks atoms: the runs of bytes that are not strings, punctuation or white space. Each must be a
//! number, `true`, `false` or `null`.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, any},
    planes::Planes,
};

pub(super) struct Atoms<S: Simd> {
    after_atom: Next<S>,
    through_number: Sum<S>,
    after_leading_zero: Next<S>,
    words: Words<S>,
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
            words: Words {
                true_: [next; 2],
                false_: [next; 3],
                null: [next; 3],
                final_e: next,
                end: next,
            },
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

    /// Returns where each atom starts.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check(
        &mut self,
        text: &Planes<S>,
        atoms: Bits<S>,
        faults: &mut Bits<S>,
    ) -> Bits<S> {
        let after = self.after_atom.of(atoms);
        let (starts, ends) = (atoms & !after, after & !atoms);

        let passed = self
            .through_number
            .of(atoms, starts & (text.digit() | text.is(b'-')));
        let numbers = atoms & !passed;
        *faults |= ends & !passed & !self.words.ends(text, starts);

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

/// Follows the three words letter by letter.
struct Words<S: Simd> {
    true_: [Next<S>; 2],
    false_: [Next<S>; 3],
    null: [Next<S>; 3],
    final_e: Next<S>,
    end: Next<S>,
}

impl<S: Simd> Words<S> {
    /// The bytes that follow a whole word.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn ends(&mut self, text: &Planes<S>, starts: Bits<S>) -> Bits<S> {
        let tru = spell(text, starts & text.is(b't'), &mut self.true_, b"ru");
        let fals = spell(text, starts & text.is(b'f'), &mut self.false_, b"als");
        let null = spell(text, starts & text.is(b'n'), &mut self.null, b"ull");
        self.end
            .of(null | (self.final_e.of(tru | fals) & text.is(b'e')))
    }
}

/// Of the places in `from`, those that `letters` follow, moved to the last letter.
#[cfg_attr(not(debug_assertions), inline(always))]
fn spell<S: Simd, const N: usize>(
    text: &Planes<S>,
    mut from: Bits<S>,
    steps: &mut [Next<S>; N],
    letters: &[u8; N],
) -> Bits<S> {
    for index in 0..N {
        from = steps[index].of(from) & text.is(letters[index]);
    }
    from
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
