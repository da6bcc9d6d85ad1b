//! Sets of rows as bitsets. Per-row slices are padded to whole words.

use crate::dense::LANES;
use crate::level::vectorized;
use fearless_simd::{f64x8, mask64x8, prelude::*, u8x64, u64x8};

/// The number of rows in a word of a set.
pub const WORD: usize = 64;

/// Splits `rows` in place: those whose bin, after adding `shift` with wrap-around, is at most
/// `last` move to `left`, and the others stay.
pub fn split_below(rows: &mut [u64], left: &mut [u64], bins: &[u8], shift: u8, last: u8) {
    let words = rows.iter_mut().zip(left).zip(bins.as_chunks::<WORD>().0);
    vectorized!(simd => for ((rows, left), bins) in words {
        let below = (u8x64::load_array_ref(simd, bins) + shift).simd_le(last).to_bitmask();
        *left = *rows & below;
        *rows &= !below;
    });
}

/// Splits `rows` in place: those whose bin is in the 256-bit set `table` move to `left`.
pub fn split_by_table(rows: &mut [u64], left: &mut [u64], bins: &[u8], table: &[u64; 4]) {
    let bytes = table.map(u64::to_le_bytes);
    let bytes = bytes.as_flattened();
    let low: [u8; WORD] = std::array::from_fn(|i| bytes[i % 16]);
    let high: [u8; WORD] = std::array::from_fn(|i| bytes[16 + i % 16]);
    let bits: [u8; WORD] = std::array::from_fn(|i| 1 << (i % 8));
    let words = rows.iter_mut().zip(left).zip(bins.as_chunks::<WORD>().0);
    vectorized!(simd => for ((rows, left), bins) in words {
        let bins = u8x64::load_array_ref(simd, bins);
        let byte = (bins >> 3) & 15;
        let byte = bins.simd_lt(128).select(
            u8x64::load_array(simd, low).swizzle_dyn_within_blocks(byte),
            u8x64::load_array(simd, high).swizzle_dyn_within_blocks(byte),
        );
        let bit = u8x64::load_array(simd, bits).swizzle_dyn_within_blocks(bins & 7);
        let member = (byte & bit).simd_eq(bit).to_bitmask();
        *left = *rows & member;
        *rows &= !member;
    });
}

/// The sum of `values` over `rows`.
pub fn masked_sum(rows: &[u64], values: &[f64]) -> f64 {
    vectorized!(simd => {
        let mut totals = [f64x8::splat(simd, 0.0); 4];
        for (word, values) in rows.iter().zip(values.as_chunks::<WORD>().0) {
            for (i, values) in values.as_chunks::<LANES>().0.iter().enumerate() {
                let mask = mask64x8::from_bitmask(simd, word >> (i * LANES));
                let total = totals[i % 4];
                totals[i % 4] = mask.select(total + f64x8::load_array_ref(simd, values), total);
            }
        }
        ((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum()
    })
}

/// Adds `amount` to `values` at `rows`.
pub fn masked_add(values: &mut [f64], rows: &[u64], amount: f64) {
    vectorized!(simd => for (word, values) in rows.iter().zip(values.as_chunks_mut::<WORD>().0) {
        for (i, values) in values.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let mask = mask64x8::from_bitmask(simd, word >> (i * LANES));
            let before = f64x8::load_array_ref(simd, values);
            mask.select(before + amount, before).store_array(values);
        }
    });
}

/// The total weight of `rows`, where all rows of a word have that word's weight.
pub fn weighted_count(rows: &[u64], weights: &[f64]) -> f64 {
    let (row_vectors, row_rest) = rows.as_chunks::<LANES>();
    let (weight_vectors, weight_rest) = weights[..rows.len()].as_chunks::<LANES>();
    vectorized!(simd => {
        let mut totals = f64x8::splat(simd, 0.0);
        for (rows, weights) in row_vectors.iter().zip(weight_vectors) {
            let counts: f64x8<_> = u64x8::load_array_ref(simd, rows).count_ones().to_float();
            totals = counts.mul_add(f64x8::load_array_ref(simd, weights), totals);
        }
        let mut total = totals.reduce_sum();
        for (word, weight) in row_rest.iter().zip(weight_rest) {
            total += f64::from(word.count_ones()) * weight;
        }
        total
    })
}

/// The [`weighted_count`] of what `rows` shares with each of many sets.
///
/// The sets are interleaved by eights: word `w` of set `j` is `sets[j / 8 * stride + w][j % 8]`.
pub fn overlaps(
    out: &mut [f64],
    rows: &[u64],
    weights: &[f64],
    sets: &[[u64; LANES]],
    stride: usize,
) {
    vectorized!(simd => for (group, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let (mut total, mut other) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for ((sets, &word), &weight) in sets[group * stride..].iter().zip(rows).zip(weights) {
            let shared = u64x8::load_array_ref(simd, sets) & word;
            let counts: f64x8<_> = shared.count_ones().to_float();
            (total, other) = (other, counts.mul_add(weight, total));
        }
        (total + other).store_array(out);
    });
}

/// Adds to `values` each of `amounts` at the rows of its set, with sets as in [`overlaps`].
pub fn add_sets(values: &mut [f64], amounts: &[f64], sets: &[[u64; LANES]], stride: usize) {
    vectorized!(simd => for (word, values) in values.as_chunks_mut::<WORD>().0.iter_mut().enumerate() {
        let values = values.as_chunks_mut::<LANES>().0;
        let mut totals = [f64x8::splat(simd, 0.0); WORD / LANES];
        for (group, amounts) in amounts.chunks(LANES).enumerate() {
            for (rows, &amount) in sets[group * stride + word].iter().zip(amounts) {
                for (i, total) in totals.iter_mut().enumerate() {
                    let mask = mask64x8::from_bitmask(simd, rows >> (i * LANES));
                    *total = mask.select(*total + amount, *total);
                }
            }
        }
        for (total, values) in totals.iter().zip(values) {
            (*total + f64x8::load_array_ref(simd, values)).store_array(values);
        }
    });
}
