//! Checks that text is UTF-8. With its bits already in streams, that takes a few operations a span.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next},
    planes::Planes,
};

pub(super) struct Utf8<S: Simd> {
    /// A character may reach in from the last chunk.
    last_chunk_had_non_ascii: bool,
    to_continuations: [Next<S>; 3],
    to_upper_part: Next<S>,
    to_lower_part: Next<S>,
}

impl<S: Simd> Utf8<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        let next = Next::new(simd);
        Self {
            last_chunk_had_non_ascii: false,
            to_continuations: [next; 3],
            to_upper_part: next,
            to_lower_part: next,
        }
    }

    /// Takes the `planes` of a chunk.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check(
        &mut self,
        planes: &[Planes<S>],
        has_non_ascii: bool,
        faults: &mut Bits<S>,
    ) {
        if has_non_ascii | std::mem::replace(&mut self.last_chunk_had_non_ascii, has_non_ascii) {
            for text in planes {
                *faults |= self.faults(text);
            }
        }
    }

    /// The rules are those of RFC 3629, section 4.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn faults(&mut self, text: &Planes<S>) -> Bits<S> {
        let [b0, b1, b2, b3, b4, b5, b6, b7] = text.streams();
        // The first bytes of characters, by how many bytes those have.
        let two_or_more = b7 & b6;
        let three_or_more = two_or_more & b5;
        let (three, four) = (three_or_more & !b4, three_or_more & b4);

        let after_four = self.to_continuations[0].of(four);
        let two_due = self.to_continuations[1].of(three_or_more | after_four);
        let due = self.to_continuations[2].of(two_or_more | two_due);

        let c0_or_c1 = two_or_more & !(b5 | b4 | b3 | b2 | b1);
        let above_f4 = four & (b3 | (b2 & (b1 | b0)));

        // Four first bytes allow only part of the range after them. The rest would be overlong, a
        // surrogate or past U+10FFFF.
        let e0_or_f0 = three_or_more & !(b3 | b2 | b1 | b0);
        let ed_or_f4 = b2 & !b1 & ((three & b3 & b0) | four);
        let upper_part = b5 | (after_four & b4);

        (due ^ (b7 & !b6))
            | c0_or_c1
            | above_f4
            | (self.to_upper_part.of(e0_or_f0) & !upper_part)
            | (self.to_lower_part.of(ed_or_f4) & upper_part)
    }
}
