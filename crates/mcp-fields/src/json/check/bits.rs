//! Text as streams of bits, one bit for each byte, and the arithmetic on such streams.
//!
//! A stream is handled one vector at a time. Operations that move bits towards the end of the text
//! remember what crosses into the next vector, so each use of one needs a value of its own.

use fearless_simd::prelude::*;

/// One bit for each byte of a span of text, the first byte in the lowest bit of the first lane.
pub(super) type Bits<S> = <S as Simd>::u64s;

#[inline(always)]
pub(super) fn none<S: Simd>(simd: S) -> Bits<S> {
    Bits::<S>::splat(simd, 0)
}

/// The first `count` bits.
#[inline(always)]
pub(super) fn first<S: Simd>(simd: S, count: usize) -> Bits<S> {
    Bits::<S>::from_fn(simd, |lane| !u64::MAX.unbounded_shl(count.saturating_sub(lane * 64) as u32))
}

/// One bit for each lane that has a bit set.
#[inline(always)]
pub(super) fn busy_lanes<S: Simd>(bits: Bits<S>) -> u64 {
    (!bits.simd_eq(0)).to_bitmask()
}

#[inline(always)]
pub(super) fn any<S: Simd>(bits: Bits<S>) -> bool {
    bits.simd_eq(0).any_false()
}

/// One bit for each lane whose last bit is set.
#[inline(always)]
fn last_bits<S: Simd>(bits: Bits<S>) -> u64 {
    bits.cast_signed().simd_lt(0).to_bitmask()
}

/// All ones in the lanes that `lanes` has a bit for.
#[inline(always)]
fn fill_lanes<S: Simd>(like: Bits<S>, lanes: u64) -> Bits<S> {
    let simd = like.token();
    <Bits<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes).select(!none(simd), none(simd))
}

/// Moves every bit on to the next byte.
#[derive(Clone, Copy)]
pub(super) struct Next<S: Simd>(Bits<S>);

impl<S: Simd> Next<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self(none(simd))
    }

    #[inline(always)]
    pub(super) fn of(&mut self, bits: Bits<S>) -> Bits<S> {
        let earlier = std::mem::replace(&mut self.0, bits);
        let lane_before = match Bits::<S>::LEN {
            8 => earlier.slide::<7>(bits),
            4 => earlier.slide::<3>(bits),
            _ => earlier.slide::<1>(bits),
        };
        (bits << 1) | (lane_before >> 63)
    }
}

/// Adds two streams as if each were one long number.
///
/// Adding a bit to a run of ones clears the run from there on and sets the bit after it, so one
/// addition takes any number of markers to the ends of their runs.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    carry: u64,
}

impl Sum {
    #[inline(always)]
    pub(super) fn of<S: Simd>(&mut self, a: Bits<S>, b: Bits<S>) -> Bits<S> {
        let sum = a + b;
        let overflows = last_bits::<S>((a & b) | ((a | b) & !sum));
        let passes_on = sum.simd_eq(u64::MAX).to_bitmask();
        // The same trick, with a bit for each lane, finds the lanes that a carry comes to.
        let carries = ((overflows << 1 | self.carry) + passes_on) ^ passes_on;
        self.carry = carries >> Bits::<S>::LEN;
        sum - fill_lanes::<S>(sum, carries)
    }

    /// Whether a carry is waiting for the next vector.
    #[inline(always)]
    pub(super) fn is_pending(&self) -> bool {
        self.carry != 0
    }
}

/// Turns bits that switch something on and off into the stretches where it is on.
#[derive(Clone, Copy, Default)]
pub(super) struct Switch {
    /// All ones or all zeros.
    state: u64,
}

impl Switch {
    /// A stretch includes the bit that starts it, but not the one that ends it.
    #[inline(always)]
    pub(super) fn of<S: Simd>(&mut self, mut bits: Bits<S>) -> Bits<S> {
        for distance in [1, 2, 4, 8, 16, 32] {
            bits ^= bits << distance;
        }
        let mut lanes = last_bits::<S>(bits);
        for distance in [1, 2, 4] {
            lanes ^= lanes << distance;
        }
        let starts_on = (lanes << 1) ^ self.state;
        self.state = (starts_on >> Bits::<S>::LEN & 1).wrapping_neg();
        bits ^ fill_lanes::<S>(bits, starts_on)
    }

    pub(super) fn is_on(&self) -> bool {
        self.state != 0
    }
}
