//! Finds the strings, and checks what is in them.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, Switch, any, none},
    planes::Planes,
};

const EVEN: u64 = 0x5555_5555_5555_5555;

pub(super) struct Strings<S: Simd> {
    inside: Switch,
    /// The last vector had a backslash, so an escape may reach into this one.
    may_be_in_escape: bool,
    after_backslash: Next<S>,
    odd_runs: Sum,
    hex_digits: [Next<S>; 4],
}

pub(super) struct Found<S: Simd> {
    /// Whole strings, with their quotes.
    pub(super) strings: Bits<S>,
    pub(super) opening_quotes: Bits<S>,
    pub(super) backslashes: Bits<S>,
}

impl<S: Simd> Strings<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self {
            inside: Switch::default(),
            may_be_in_escape: false,
            after_backslash: Next::new(simd),
            odd_runs: Sum::default(),
            hex_digits: [Next::new(simd); 4],
        }
    }

    #[inline(always)]
    pub(super) fn find(&mut self, simd: S, text: &Planes<S>, faults: &mut Bits<S>) -> Found<S> {
        let backslashes = text.is(b'\\');
        let has_backslash = any::<S>(backslashes);
        let mut escaped = none(simd);
        if has_backslash | std::mem::replace(&mut self.may_be_in_escape, has_backslash) {
            escaped = self.escaped(backslashes);
            *faults |= self.bad_escapes(text, escaped);
        }
        let quotes = text.is(b'"') & !escaped;
        let inside = self.inside.of::<S>(quotes);
        *faults |= inside & text.control();
        Found { strings: inside | quotes, opening_quotes: inside & quotes, backslashes }
    }

    pub(super) fn is_unfinished(&self) -> bool {
        self.inside.is_on()
    }

    /// The bytes that follow an odd number of backslashes, and are not backslashes themselves.
    #[inline(always)]
    fn escaped(&mut self, backslashes: Bits<S>) -> Bits<S> {
        let after = self.after_backslash.of(backslashes);
        let (run_starts, run_ends) = (backslashes & !after, after & !backslashes);
        let started_odd = self.odd_runs.of::<S>(backslashes, run_starts & !EVEN);
        // A run's length is odd if it starts at an odd position and ends at an even one, or the reverse.
        run_ends & !(started_odd ^ EVEN)
    }

    #[inline(always)]
    fn bad_escapes(&mut self, text: &Planes<S>, escaped: Bits<S>) -> Bits<S> {
        let letters = text.is(b'b') | text.is(b'f') | text.is(b'n') | text.is(b'r') | text.is(b't');
        let mut bad = escaped & !(letters | text.is(b'"') | text.is(b'/') | text.is(b'u'));
        let mut digit = escaped & text.is(b'u');
        for next in &mut self.hex_digits {
            digit = next.of(digit);
            bad |= digit & !text.hex_digit();
        }
        bad
    }
}
