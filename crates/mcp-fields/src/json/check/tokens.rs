//! The first pass: which bytes are tokens of what kind, and whether each token is well formed.

use fearless_simd::prelude::*;

use super::{atoms::Atoms, bits::{Bits, none}, planes::Planes, strings::Strings};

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
    #[inline(always)]
    pub(super) fn none(simd: S) -> Self {
        let none = none(simd);
        Self { opens: none, closes: none, commas: none, colons: none, spaces: none, strings: none, backslashes: none, scalars: none }
    }
}

pub(super) struct Tokenizer<S: Simd> {
    strings: Strings<S>,
    atoms: Atoms<S>,
}

impl<S: Simd> Tokenizer<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { strings: Strings::new(simd), atoms: Atoms::new(simd) }
    }

    /// Reads the next [`Planes::SPAN`] bytes.
    #[inline(always)]
    pub(super) fn read(&mut self, simd: S, text: &[u8], faults: &mut Bits<S>) -> Tokens<S> {
        let text = Planes::new(simd, text);
        let found = self.strings.find(simd, &text, faults);
        let outside = !found.strings;
        let opens = outside & text.is_either_case(b'[');
        let closes = outside & text.is_either_case(b']');
        let commas = outside & text.is(b',');
        let colons = outside & text.is(b':');
        let spaces = outside & (text.is(b' ') | text.is(b'\n') | text.is(b'\r') | text.is(b'\t'));
        let atoms = outside & !(opens | closes | commas | colons | spaces);
        let scalars = found.opening_quotes | self.atoms.check(&text, atoms, faults);
        Tokens { opens, closes, commas, colons, spaces, strings: found.strings, backslashes: found.backslashes, scalars }
    }

    pub(super) fn is_in_string(&self) -> bool {
        self.strings.is_unfinished()
    }
}
