//! The third pass: whether each token may follow the one before it.

use fearless_simd::prelude::*;

use super::{
    bits::{Bits, Next, Sum, any, none},
    tokens::Tokens,
};

pub(super) struct Grammar<S: Simd> {
    /// These two move markers on from a token, and over the white space after it.
    next: [Next<S>; 2],
    over_spaces: [Sum<S>; 2],
    last_span_had_spaces: bool,
    through_key: Sum<S>,
    /// Summed by lane: the values that no bracket, comma or colon leads to. Only roots may be such.
    loose_values: Bits<S>,
    pub(super) escapes_in_keys: Bits<S>,
}

impl<S: Simd> Grammar<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        Self {
            next: [Next::new(simd); 2],
            over_spaces: [Sum::new(simd); 2],
            last_span_had_spaces: false,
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
        let mut items = self.next[0].of(opens | commas);
        let mut after_separator = self.next[1].of(commas | colons);
        let has_spaces = any::<S>(spaces);
        if has_spaces | std::mem::replace(&mut self.last_span_had_spaces, has_spaces) {
            items = self.over_spaces[0].of(spaces, items) & !spaces;
            after_separator = self.over_spaces[1].of(spaces, after_separator) & !spaces;
        }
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
