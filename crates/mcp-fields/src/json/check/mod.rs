//! Checks that text is JSON, and indexes it on the way.
//!
//! The text is taken a chunk at a time, in three passes that stay in the processor's nearest cache:
//! [`tokens`], [`nesting`] and [`grammar`]. The first and last work on [`bits`], a vector of them at
//! once, whatever width the processor has. They only say whether there is a fault, not where.

mod atoms;
mod bits;
mod grammar;
mod nesting;
mod planes;
mod strings;
mod tokens;

use fearless_simd::prelude::*;

use self::{
    bits::{Bits, any, busy_lanes, none},
    grammar::Grammar,
    nesting::{Blocks, Nesting},
    planes::Planes,
    tokens::{Tokenizer, Tokens},
};
use super::{
    BLOCK,
    index::{Index, NO_LOW},
};

/// The most blocks in a chunk, which is [`VECTORS`] vectors of bits.
const CHUNK_BLOCKS: usize = 64;
const CHUNK: usize = CHUNK_BLOCKS * BLOCK;
const VECTORS: usize = 8;

/// Returns the index and how many loose values there are, or `None` if `json` is invalid. It is
/// valid if those values are all that stands at the top level, which is for the caller to check.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn index<S: Simd>(simd: S, json: &str) -> Option<(Index<'_, S>, u64)> {
    let (span, lanes) = (Planes::<S>::SPAN, Bits::<S>::LEN);
    let text = json.as_bytes();
    // The last span is padded with at least one space, which ends an atom at the end of the text.
    let spans = text.len() / span + 1;
    let mut last_span = [b' '; CHUNK / VECTORS];
    last_span[..text.len() % span].copy_from_slice(&text[(spans - 1) * span..]);

    let mut index = Index::with_room(simd, json, spans * lanes);
    let (mut tokenizer, mut nesting, mut grammar) =
        (Tokenizer::new(simd), Nesting::new(), Grammar::new(simd));
    let (mut faults, mut spaces) = (none(simd), none(simd));
    let mut tokens = [Tokens::none(simd); VECTORS];
    let mut in_object = bits::Switch::default();
    let mut marks = [0; CHUNK_BLOCKS];
    let mut blocks = Blocks {
        object_switches: [0; CHUNK_BLOCKS],
        lows: [NO_LOW; CHUNK_BLOCKS],
    };

    for first in (0..spans).step_by(VECTORS) {
        let chunk = &text[first * span..];
        let tokens = &mut tokens[..VECTORS.min(spans - first)];

        tokenizer.read(simd, chunk, &last_span, tokens, &mut faults);

        let mut busy = 0;
        for (at, tokens) in tokens.iter().enumerate() {
            let brackets = tokens.opens | tokens.closes;
            brackets.store_slice(&mut marks[at * lanes..][..lanes]);
            busy |= busy_lanes::<S>(brackets) << (at * lanes);
        }

        nesting.pair(chunk, &marks, busy, &mut blocks)?;
        index
            .lows
            .extend_from_slice(&blocks.lows[..tokens.len() * lanes]);
        for switches in blocks
            .object_switches
            .chunks_exact_mut(lanes)
            .take(tokens.len())
        {
            let bits = Bits::<S>::from_slice(simd, switches);
            (in_object.of::<S>(bits) ^ bits).store_slice(switches);
        }

        for (at, tokens) in tokens.iter().enumerate() {
            let switches =
                Bits::<S>::from_slice(simd, &blocks.object_switches[at * lanes..][..lanes]);
            let keys = grammar.check(tokens, switches, &mut faults);
            (keys | tokens.opens | tokens.closes).store_slice(&mut marks[at * lanes..][..lanes]);
            // The padding is no reason to look for white space later.
            if first + at + 1 < spans {
                spaces |= tokens.spaces;
            } else {
                spaces |= tokens.spaces & bits::first(simd, text.len() % span);
            }
        }

        index
            .marks
            .extend_from_slice(&marks[..tokens.len() * lanes]);

        if any::<S>(faults) {
            return None;
        }
    }
    if tokenizer.is_in_string() || nesting.is_unfinished() {
        return None;
    }
    index.has_spaces = any::<S>(spaces);
    index.has_escaped_keys = any::<S>(grammar.escapes_in_keys);
    Some((index, grammar.loose_values()))
}
