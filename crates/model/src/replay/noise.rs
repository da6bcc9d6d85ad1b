//! The random numbers of one simulated observation.

use rand::rand_core::utils::fill_bytes_via_next_word;
use rand::{Rng, SeedableRng, TryRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::convert::Infallible;

/// Blackman and Vigna's xoshiro256++, seeded by SplitMix64. Stored fits rely on these very numbers.
///
/// Each observation has a generator of its own, and most take a single number from it. Starting that
/// of `rand_xoshiro` for each would take longer than all the trees of a row do.
pub(super) enum Noise {
    /// The seed, before the first number and after it.
    Fresh(u64),
    Begun(u64),
    Running(Xoshiro256PlusPlus),
}

impl Noise {
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self::Fresh(seed)
    }

    #[inline(never)]
    fn after_first(seed: u64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        rng.next_u64();
        Self::Running(rng)
    }
}

/// The first number needs only two words of the state.
#[inline]
fn first(seed: u64) -> u64 {
    let word = |position: u64| {
        let state = seed.wrapping_add(position.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        state ^ state >> 31
    };
    word(1).wrapping_add(word(4)).rotate_left(23).wrapping_add(word(1))
}

impl TryRng for Noise {
    type Error = Infallible;

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        loop {
            match *self {
                Self::Fresh(seed) => {
                    *self = Self::Begun(seed);
                    return Ok(first(seed));
                }
                Self::Begun(seed) => *self = Self::after_first(seed),
                Self::Running(ref mut rng) => return Ok(rng.next_u64()),
            }
        }
    }

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.next_u64() >> 32) as u32)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_numbers_of_the_library() {
        for seed in [0, 1, u64::MAX] {
            let mut library = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut own = Noise::new(seed);
            for _ in 0..10 {
                assert_eq!(
                    (own.next_u64(), own.next_u32()),
                    (library.next_u64(), library.next_u32())
                );
            }
        }
    }
}
