//! The third pass: whether each token may follow the one before it.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, Switch, any, none},
    tokens::Tokens,
};

/// Moves markers from a token to the next one, over white space.
#[derive(Clone, Copy)]
struct NextToken<S: Simd>(Next<S>, Sum);

impl<S: Simd> NextToken<S> {
    #[inline(always)]
    fn of(&mut self, markers: Bits<S>, tokens: &Tokens<S>) -> Bits<S> {
        self.1.of::<S>(self.0.of(markers), tokens.spaces) & !tokens.spaces
    }
}

pub(super) struct Grammar<S: Simd> {
    in_object: Switch,
    to_key: NextToken<S>,
    to_value: NextToken<S>,
    past_separator: NextToken<S>,
    through_key: Sum,
    /// Summed by lane: the values that no bracket, comma or colon leads to. Only roots may be such.
    loose_values: Bits<S>,
    pub(super) escapes_in_keys: Bits<S>,
}

impl<S: Simd> Grammar<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let next_token = NextToken(Next::new(simd), Sum::default());
        Self {
            in_object: Switch::default(),
            to_key: next_token,
            to_value: next_token,
            past_separator: next_token,
            through_key: Sum::default(),
            loose_values: none(simd),
            escapes_in_keys: none(simd),
        }
    }

    /// Returns the opening quotes of the keys.
    #[inline(always)]
    pub(super) fn check(&mut self, tokens: &Tokens<S>, object_switches: Bits<S>, faults: &mut Bits<S>) -> Bits<S> {
        let &Tokens { opens, closes, commas, colons, spaces, strings, backslashes, scalars } = tokens;
        let in_object = self.in_object.of::<S>(object_switches);
        let wants_key = self.to_key.of((opens | commas) & in_object, tokens);
        let wants_value = self.to_value.of(((opens | commas) & !in_object) | colons, tokens);
        let after_separator = self.past_separator.of(commas | colons, tokens);
        let keys = wants_key & strings;
        let past_keys = self.through_key.of::<S>(keys, strings | spaces);

        *faults |= (wants_key & !(strings | closes))
            | (wants_value & (commas | colons))
            | (after_separator & closes)
            | ((past_keys & !(strings | spaces)) ^ colons);
        self.escapes_in_keys |= backslashes & !past_keys;
        let loose = (opens | scalars) & !(wants_key | wants_value);
        if any::<S>(loose) {
            self.loose_values += loose.count_ones();
        }
        keys
    }

    #[inline(always)]
    pub(super) fn loose_values(&self) -> u64 {
        self.loose_values.reduce_sum()
    }
}
