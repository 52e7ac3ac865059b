//! The third pass: whether each token may follow the one before it.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, any, none},
    tokens::Tokens,
};

/// Moves markers from a token to the next one, over white space.
#[derive(Clone, Copy)]
struct NextToken<S: Simd>(Next<S>, Sum<S>);

impl<S: Simd> NextToken<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(&mut self, markers: Bits<S>, tokens: &Tokens<S>) -> Bits<S> {
        self.1.of(tokens.spaces, self.0.of(markers)) & !tokens.spaces
    }
}

pub(super) struct Grammar<S: Simd> {
    to_item: NextToken<S>,
    past_separator: NextToken<S>,
    through_key: Sum<S>,
    /// Summed by lane: the values that no bracket, comma or colon leads to. Only roots may be such.
    loose_values: Bits<S>,
    pub(super) escapes_in_keys: Bits<S>,
}

impl<S: Simd> Grammar<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        let next_token = NextToken(Next::new(simd), Sum::new(simd));
        Self {
            to_item: next_token,
            past_separator: next_token,
            through_key: Sum::new(simd),
            loose_values: none(simd),
            escapes_in_keys: none(simd),
        }
    }

    /// Returns the opening quotes of the keys. `in_object` is whether, just before a byte, the
    /// innermost container is an object.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn check(
        &mut self,
        tokens: &Tokens<S>,
        in_object: Bits<S>,
        faults: &mut Bits<S>,
    ) -> Bits<S> {
        let &Tokens {
            opens,
            closes,
            commas,
            colons,
            spaces,
            strings,
            backslashes,
            scalars,
        } = tokens;
        // Where a member or element is due, or after an opening bracket the closing one.
        let items = self.to_item.of(opens | commas, tokens);
        let after_separator = self.past_separator.of(commas | colons, tokens);
        let keys = items & in_object & !closes;
        let past_keys = self.through_key.of(strings | spaces, keys & strings);

        *faults |= (keys & !strings)
            | (items & (commas | colons))
            | (after_separator & (commas | colons | closes))
            | ((past_keys & !(strings | spaces)) ^ colons);
        self.escapes_in_keys |= backslashes & !past_keys;
        let loose = (opens | scalars) & !(items | after_separator);
        if any::<S>(loose) {
            self.loose_values += loose.count_ones();
        }
        keys
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn loose_values(&self) -> u64 {
        self.loose_values.reduce_sum()
    }
}
