//! The second pass, and the only one that takes a step for each token: it pairs the brackets.

use super::{CHUNK, CHUNK_BLOCKS};
use crate::json::{BLOCK, MAX_DEPTH, index::{Low, NO_LOW, low}};

/// How many brackets are listed before they are paired.
const BATCH: usize = 256;
/// How many positions are listed for a block without asking if it has that many.
const STRIDE: usize = 4;

pub(super) struct Nesting {
    depth: usize,
    /// Wraps around, and so passes the limit, if a bracket closes nothing.
    deepest: usize,
    mismatches: u8,
    /// By depth, 1 for an object and 0 otherwise. A power of two long, so a mask keeps it in bounds.
    kinds: [u8; 2 * MAX_DEPTH],
    positions: [u16; BATCH + BLOCK],
}

/// What the pass finds out about each block of a chunk.
pub(super) struct Blocks {
    /// The brackets that lead into or out of an object.
    pub(super) object_switches: [u64; CHUNK_BLOCKS],
    pub(super) lows: [Low; CHUNK_BLOCKS],
}

impl Nesting {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { depth: 0, deepest: 0, mismatches: 0, kinds: [0; 2 * MAX_DEPTH], positions: [0; BATCH + BLOCK] }
    }

    /// `busy` has a bit for each block that has `brackets`.
    ///
    /// Listing the brackets first gives one long loop with no branch in it, where a loop for each
    /// block would end at a point that the processor cannot foresee.
    #[inline(always)]
    pub(super) fn pair(&mut self, text: &[u8], brackets: &[u64; CHUNK_BLOCKS], mut busy: u64, blocks: &mut Blocks) {
        blocks.object_switches.fill(0);
        blocks.lows.fill(NO_LOW);
        while busy != 0 {
            let mut count = 0;
            while busy != 0 && count < BATCH {
                let block = busy.trailing_zeros() as usize;
                busy &= busy - 1;
                let mut bits = brackets[block];
                let slots = &mut self.positions[count..][..BLOCK];
                count += bits.count_ones() as usize;
                for slots in slots.chunks_exact_mut(STRIDE) {
                    for slot in slots {
                        *slot = (block * BLOCK) as u16 + bits.trailing_zeros() as u16;
                        bits &= bits.wrapping_sub(1);
                    }
                    if bits == 0 {
                        break;
                    }
                }
            }
            self.pair_listed(text, count, blocks);
        }
    }

    #[inline(always)]
    fn pair_listed(&mut self, text: &[u8], count: usize, blocks: &mut Blocks) {
        let slot = |depth: usize| depth % (2 * MAX_DEPTH);
        let (mut depth, mut deepest, mut mismatches) = (self.depth, self.deepest, self.mismatches);
        let mut outer = self.kinds[slot(depth)];
        for &position in &self.positions[..count] {
            let position = usize::from(position) % CHUNK;
            // `[` is 0x5B, `]` 0x5D, `{` 0x7B and `}` 0x7D.
            let (opens, kind) = (text[position] >> 1 & 1, text[position] >> 5 & 1);
            mismatches |= !opens & (kind ^ outer);
            self.kinds[slot(depth.wrapping_add(1))] = kind;
            depth = depth.wrapping_add(2 * usize::from(opens)).wrapping_sub(1);
            deepest = deepest.max(depth);

            let inner = self.kinds[slot(depth)];
            let (block, bit) = (position / BLOCK, position % BLOCK);
            blocks.object_switches[block] |= u64::from(inner ^ outer) << bit;
            blocks.lows[block] = blocks.lows[block].min(low(depth, bit));
            outer = inner;
        }
        (self.depth, self.deepest, self.mismatches) = (depth, deepest, mismatches);
    }

    #[inline(always)]
    pub(super) fn has_failed(&self) -> bool {
        self.mismatches != 0 || self.deepest > MAX_DEPTH
    }

    pub(super) fn is_unfinished(&self) -> bool {
        self.depth != 0
    }
}
