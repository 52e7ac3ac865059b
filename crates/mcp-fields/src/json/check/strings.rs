//! Finds the strings, and checks what is in them.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, Switch, any},
    planes::Planes,
};

const EVEN: u64 = 0x5555_5555_5555_5555;

pub(super) struct Strings<S: Simd> {
    inside: Switch,
    /// Whether an escape, or the digits of one, may reach in from the last vector.
    may_be_in_escape: bool,
    may_be_in_digits: bool,
    after_backslash: Next<S>,
    odd_runs: Sum<S>,
    hex_digits: [Next<S>; 4],
}

impl<S: Simd> Strings<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        Self {
            inside: Switch::default(),
            may_be_in_escape: false,
            may_be_in_digits: false,
            after_backslash: Next::new(simd),
            odd_runs: Sum::new(simd),
            hex_digits: [Next::new(simd); 4],
        }
    }

    /// The quotes that are not escaped.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn quotes(&mut self, text: &Planes<S>, faults: &mut Bits<S>) -> Bits<S> {
        let backslashes = text.is(b'\\');
        let mut quotes = text.is(b'"');
        if any::<S>(backslashes) | self.may_be_in_escape {
            self.may_be_in_escape = any::<S>(backslashes >> 63);
            let escaped = self.escaped(backslashes);
            *faults |= self.bad_escapes(text, escaped);
            quotes &= !escaped;
        }
        quotes
    }

    /// The strings, each with its opening quote but not its closing one.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn between(&mut self, quotes: Bits<S>) -> Bits<S> {
        self.inside.of::<S>(quotes)
    }

    pub(super) fn is_unfinished(&self) -> bool {
        self.inside.is_on()
    }

    /// The bytes that follow an odd number of backslashes, and are not backslashes themselves.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn escaped(&mut self, backslashes: Bits<S>) -> Bits<S> {
        let after = self.after_backslash.of(backslashes);
        let (run_starts, run_ends) = (backslashes & !after, after & !backslashes);
        let started_odd = self.odd_runs.of(backslashes, run_starts & !EVEN);
        // A run's length is odd if it starts at an odd position and ends at an even one, or the reverse.
        run_ends & !(started_odd ^ EVEN)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn bad_escapes(&mut self, text: &Planes<S>, escaped: Bits<S>) -> Bits<S> {
        let letters = text.is(b'b') | text.is(b'f') | text.is(b'n') | text.is(b'r') | text.is(b't');
        let mut bad = escaped & !(letters | text.is(b'"') | text.is(b'/') | text.is(b'u'));
        let mut digit = escaped & text.is(b'u');
        if any::<S>(digit) | self.may_be_in_digits {
            self.may_be_in_digits = any::<S>(digit >> 60);
            self.may_be_in_escape |= self.may_be_in_digits;
            for next in &mut self.hex_digits {
                digit = next.of(digit);
                bad |= digit & !text.hex_digit();
            }
        }
        bad
    }
}
