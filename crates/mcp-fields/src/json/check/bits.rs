//! Text as streams of bits, one bit for each byte, and the arithmetic on such streams.
//!
//! A stream is handled one vector at a time. Operations that move bits towards the end of the text
//! remember what crosses into the next vector, so each use of one needs a value of its own.

use fearless_simd::prelude::*;

/// One bit for each byte of a span of text, the first byte in the lowest bit of the first lane.
pub(super) type Bits<S> = <S as Simd>::u64s;

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn none<S: Simd>(simd: S) -> Bits<S> {
    Bits::<S>::splat(simd, 0)
}

/// The first `count` bits.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn first<S: Simd>(simd: S, count: usize) -> Bits<S> {
    Bits::<S>::from_fn(simd, |lane| {
        !u64::MAX.unbounded_shl(count.saturating_sub(lane * 64) as u32)
    })
}

/// One bit for each lane that has a bit set.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn busy_lanes<S: Simd>(bits: Bits<S>) -> u64 {
    (!bits.simd_eq(0)).to_bitmask()
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn any<S: Simd>(bits: Bits<S>) -> bool {
    bits.simd_eq(0).any_false()
}

/// One bit for each lane whose last bit is set.
#[cfg_attr(not(debug_assertions), inline(always))]
fn last_bits<S: Simd>(bits: Bits<S>) -> u64 {
    bits.cast_signed().simd_lt(0).to_bitmask()
}

/// All ones in the lanes that `lanes` has a bit for.
#[cfg_attr(not(debug_assertions), inline(always))]
fn fill_lanes<S: Simd>(like: Bits<S>, lanes: u64) -> Bits<S> {
    let simd = like.token();
    <Bits<S> as SimdBase<S>>::Mask::from_bitmask(simd, lanes).select(!none(simd), none(simd))
}

/// Moves every bit on to the next byte.
#[derive(Clone, Copy)]
pub(super) struct Next<S: Simd>(Bits<S>);

impl<S: Simd> Next<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        Self(none(simd))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(&mut self, bits: Bits<S>) -> Bits<S> {
        (bits << 1) | from_lane_before::<S>(std::mem::replace(&mut self.0, bits), bits)
    }
}

/// In each lane, the last bit of the lane before it, which for the first is in `earlier`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn from_lane_before<S: Simd>(earlier: Bits<S>, bits: Bits<S>) -> Bits<S> {
    let lanes = match Bits::<S>::LEN {
        8 => earlier.slide::<7>(bits),
        4 => earlier.slide::<3>(bits),
        _ => earlier.slide::<1>(bits),
    };
    lanes >> 63
}

/// Adds markers to runs of ones, as if each stream were one long number.
///
/// Adding a bit to a run clears the run from there on and sets the bit after it, so one addition
/// takes any number of markers to the ends of their runs. A second marker in a run stays set, and
/// leaves the rest of the sum meaningless.
#[derive(Clone, Copy)]
pub(super) struct Sum<S: Simd> {
    /// In its last bit, whether each lane of the previous vector carried.
    carries: Bits<S>,
}

impl<S: Simd> Sum<S> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn new(simd: S) -> Self {
        Self {
            carries: none(simd),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn of(&mut self, runs: Bits<S>, markers: Bits<S>) -> Bits<S> {
        let by_lane = runs + markers;
        let mut carries = runs & !by_lane;
        // A second round is needed only when a carry passes right through a lane.
        loop {
            let sum = by_lane + from_lane_before::<S>(self.carries, carries);
            let further = runs & !(sum | carries);
            if last_bits::<S>(further) == 0 {
                self.carries = carries;
                return sum;
            }
            carries |= further;
        }
    }

    /// False if nothing is waiting for the next vector.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn may_carry(&self) -> bool {
        last_bits::<S>(self.carries) != 0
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
    #[cfg_attr(not(debug_assertions), inline(always))]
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
