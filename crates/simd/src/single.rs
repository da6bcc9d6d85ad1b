//! Sets of rows against values in single precision, which take half the time.

use crate::level::vectorized;
use crate::row_sets::for_each_word;
use fearless_simd::{f32x16, i32x16, prelude::*};

const LANES: usize = 16;
/// The words summed before the total moves to double precision, which keeps its rounding small.
const RUN: usize = 64;

/// A word as four vectors of factors: 0 for a row that is not in the set, and for the others the
/// value of their bit in its half of the word, which [`scales`] takes out again.
#[inline(always)]
fn factors<S: Simd>(simd: S, word: u64) -> [f32x16<S>; 4] {
    let (low, high) = (i32x16::splat(simd, word as i32), i32x16::splat(simd, (word >> 32) as i32));
    let (first, second) = (bits(simd, 0), bits(simd, LANES));
    [
        (low & first).to_float(),
        (low & second).to_float(),
        (high & first).to_float(),
        (high & second).to_float(),
    ]
}

#[inline(always)]
fn bits<S: Simd>(simd: S, first: usize) -> i32x16<S> {
    i32x16::load_array(simd, std::array::from_fn(|lane| 1 << (first + lane)))
}

#[inline(always)]
fn scales<S: Simd>(simd: S) -> [f32x16<S>; 2] {
    let one = f32x16::splat(simd, 1.0);
    [one / bits(simd, 0).to_float::<f32x16<S>>(), one / bits(simd, LANES).to_float::<f32x16<S>>()]
}

/// The sum of `values` over `rows`. It is finite if the values are all below 1e25.
pub fn masked_sum(rows: &[u64], values: &[f32]) -> f64 {
    let values = values.as_chunks::<LANES>().0.as_chunks::<4>().0;
    vectorized!(simd, [rows, values] => {
        let mut total = 0.0;
        for (rows, values) in rows.chunks(RUN).zip(values.chunks(RUN)) {
            let mut totals = [f32x16::splat(simd, 0.0); 4];
            let values = &values[..rows.len()];
            for_each_word!(simd, word in rows => {
                for (i, factors) in factors(simd, rows[word]).iter().enumerate() {
                    totals[i] = factors.mul_add(f32x16::load_array_ref(simd, &values[word][i]), totals[i]);
                }
            });
            let [low, high] = scales(simd);
            let lanes = (totals[0] + totals[2]) * low + (totals[1] + totals[3]) * high;
            total += f64::from(lanes.reduce_sum());
        }
        total
    })
}

/// Adds to `values` at `rows` a finite `amount` times the weight of their word.
pub fn masked_add(values: &mut [f32], rows: &[u64], weights: &[f32], amount: f32) {
    vectorized!(simd, [amount] => {
        let values = values.as_chunks_mut::<LANES>().0.as_chunks_mut::<4>().0;
        let (rows, weights, [low, high]) = (&rows[..values.len()], &weights[..values.len()], scales(simd));
        for_each_word!(simd, word in rows => {
            let amount = amount * weights[word];
            let amounts = [low * amount, high * amount];
            for (i, (factors, values)) in factors(simd, rows[word]).iter().zip(&mut values[word]).enumerate() {
                factors.mul_add(amounts[i % 2], f32x16::load_array_ref(simd, values)).store_array(values);
            }
        });
    });
}
