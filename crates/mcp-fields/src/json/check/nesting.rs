//! The second pass, and the only one that takes a step for each token: it pairs the brackets.

use fearless_simd::Simd;

use super::CHUNK_BLOCKS;
use crate::json::{
    BLOCK, MAX_DEPTH,
    index::{Low, NO_LOW, low},
    text::Text,
};

pub(super) struct Nesting {
    depth: usize,
    /// By depth, 1 where an object is open and 0 otherwise.
    kinds: [u8; MAX_DEPTH + 1],
}

impl Nesting {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new() -> Self {
        Self {
            depth: 0,
            kinds: [0; MAX_DEPTH + 1],
        }
    }

    /// For each block from `start` on that is `busy` with `brackets`, finds its low and the brackets
    /// that lead into or out of an object. Returns `None` if brackets do not pair, or lie too deep.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn pair<S: Simd>(
        &mut self,
        text: &Text<'_, S>,
        start: usize,
        brackets: &[u64; CHUNK_BLOCKS],
        mut busy: u64,
        object_switches: &mut [u64; CHUNK_BLOCKS],
        lows: &mut [Low],
    ) -> Option<()> {
        object_switches.fill(0);
        let mut depth = self.depth;
        let mut outer = *self.kinds.get(depth)?;
        while busy != 0 {
            let block = busy.trailing_zeros() as usize;
            busy &= busy - 1;
            let text = text.padded::<BLOCK>(start + block * BLOCK);
            let (mut brackets, mut switches, mut lowest) = (brackets[block], 0, NO_LOW);
            while brackets != 0 {
                let bit = brackets.trailing_zeros() as usize;
                brackets &= brackets - 1;
                // `[` is 0x5B, `]` 0x5D, `{` 0x7B and `}` 0x7D.
                let (opens, kind) = (text[bit] & 2 != 0, text[bit] >> 5 & 1);
                let inner = if opens {
                    depth += 1;
                    *self.kinds.get_mut(depth)? = kind;
                    kind
                } else {
                    (kind == outer).then_some(())?;
                    depth = depth.wrapping_sub(1);
                    lowest = lowest.min(low(depth, bit));
                    *self.kinds.get(depth)?
                };
                switches |= u64::from(inner ^ outer) << bit;
                outer = inner;
            }
            (object_switches[block], lows[block]) = (switches, lowest);
        }
        self.depth = depth;
        Some(())
    }

    pub(super) fn is_unfinished(&self) -> bool {
        self.depth != 0
    }
}
