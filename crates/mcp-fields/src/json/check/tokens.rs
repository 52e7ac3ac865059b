//! The first pass: which bytes are tokens of what kind, and whether each token is well formed.

use fearless_simd::prelude::*;

use super::{
    atoms::Atoms,
    bits::{Bits, none},
    planes::Planes,
    strings::Strings,
};

/// The tokens in one vector's worth of text. Only `strings` and `backslashes` have bits in strings.
#[derive(Clone, Copy)]
pub(super) struct Tokens<S: Simd> {
    pub(super) opens: Bits<S>,
    pub(super) closes: Bits<S>,
    pub(super) commas: Bits<S>,
    pub(super) colons: Bits<S>,
    pub(super) spaces: Bits<S>,
    pub(super) strings: Bits<S>,
    pub(super) backslashes: Bits<S>,
    /// The first bytes of strings and atoms.
    pub(super) scalars: Bits<S>,
}

impl<S: Simd> Tokens<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn none(simd: S) -> Self {
        let none = none(simd);
        Self {
            opens: none,
            closes: none,
            commas: none,
            colons: none,
            spaces: none,
            strings: none,
            backslashes: none,
            scalars: none,
        }
    }
}

pub(super) struct Tokenizer<S: Simd> {
    strings: Strings<S>,
    atoms: Atoms<S>,
}

impl<S: Simd> Tokenizer<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        Self {
            strings: Strings::new(simd),
            atoms: Atoms::new(simd),
        }
    }

    /// Fills `tokens` from the `planes` of the start of `source`.
    ///
    /// Each stage has a loop of its own. In one long loop, every stage would wait on the one before.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn read(
        &mut self,
        source: &[u8],
        planes: &[Planes<S>],
        tokens: &mut [Tokens<S>],
        faults: &mut Bits<S>,
    ) {
        // Until the fourth loop, `scalars` holds the quotes and `strings` what lies between them.
        for (text, tokens) in planes.iter().zip(&mut *tokens) {
            tokens.scalars = self.strings.quotes(text, faults);
        }
        for tokens in &mut *tokens {
            tokens.strings = self.strings.between(tokens.scalars);
        }
        for (text, tokens) in planes.iter().zip(&mut *tokens) {
            let (quotes, inside) = (tokens.scalars, tokens.strings);
            *faults |= inside & text.control();
            let outside = !(inside | quotes);
            *tokens = Tokens {
                opens: outside & text.is_either_case(b'['),
                closes: outside & text.is_either_case(b']'),
                commas: outside & text.is(b','),
                colons: outside & text.is(b':'),
                spaces: outside
                    & (text.is(b' ') | text.is(b'\n') | text.is(b'\r') | text.is(b'\t')),
                strings: !outside,
                backslashes: text.is(b'\\'),
                scalars: inside & quotes,
            };
        }
        for (at, (text, tokens)) in planes.iter().zip(tokens).enumerate() {
            let others = tokens.strings
                | tokens.opens
                | tokens.closes
                | tokens.commas
                | tokens.colons
                | tokens.spaces;
            tokens.scalars |=
                self.atoms
                    .check(text, &source[at * Planes::<S>::SPAN..], !others, faults);
        }
    }

    pub(super) fn is_in_string(&self) -> bool {
        self.strings.is_unfinished()
    }
}
