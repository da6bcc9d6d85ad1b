//! How an array lies in registers.
//!
//! It takes as many as it needs. The lanes past its end repeat its last entry, so they are finite where
//! that is, and their adjoint is zero. Only the adjoint of a single value is the sum of all its lanes.

use arboleda_simd::LANES;
use std::array::from_fn;
use std::ops::Range;

pub(super) type Register = [f64; LANES];

#[inline(always)]
pub(super) fn total(lanes: Register) -> f64 {
    let half: [f64; LANES / 2] = from_fn(|lane| lanes[lane] + lanes[lane + LANES / 2]);
    (half[0] + half[2]) + (half[1] + half[3])
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Array {
    /// Its first register.
    pub first: usize,
    pub len: usize,
}

impl Array {
    #[inline(always)]
    pub fn lanes(self) -> Range<usize> {
        self.first * LANES..self.first * LANES + self.len
    }

    /// The register that goes with register `index` of a result.
    pub fn register(self, index: usize) -> usize {
        self.first + if self.len == 1 { 0 } else { index }
    }

    /// Each of its registers, with that part of its entries' `weights`.
    pub fn weighted(self, weights: &[f64]) -> impl Iterator<Item = (usize, Register)> {
        let padded = |weights: &[f64]| from_fn(|lane| weights.get(lane).copied().unwrap_or(0.0));
        (self.first..).zip(weights.chunks(LANES).map(padded))
    }

    #[inline(always)]
    pub fn set(self, lanes: &mut [f64], values: &[f64]) {
        match *values {
            [value] => lanes[self.first * LANES] = value,
            _ => lanes[self.lanes()].copy_from_slice(values),
        }
        self.pad(lanes);
    }

    /// Repeats the last entry.
    #[inline(always)]
    pub fn pad(self, lanes: &mut [f64]) {
        let end = self.lanes().end;
        let last = lanes[end - 1];
        match self.len {
            // One wide store, which the next wide load need not wait for.
            1 => lanes.as_chunks_mut().0[self.first] = [last; LANES],
            _ => lanes[end..end.next_multiple_of(LANES)].fill(last),
        }
    }
}
