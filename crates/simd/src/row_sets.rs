//! Sets of rows as bitsets. Per-row slices are padded to whole words.

use crate::dense::LANES;
use crate::level::vectorized;
use fearless_simd::{f64x8, mask8x64, prelude::*, u8x64, u64x8};

/// The number of rows in a word of a set.
pub const WORD: usize = 64;

/// The positions of the ones in `bits`. A loop over them has one branch that is hard to predict, where
/// a test of each bit would have many.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// In a set of no more words than this, the empty ones are too few to look for.
pub(crate) const SHORT: usize = 32;

/// A bit for each of up to 64 `words` that is not empty.
#[inline(always)]
pub(crate) fn occupied<S: Simd>(simd: S, words: &[u64]) -> u64 {
    let (vectors, rest) = words.as_chunks::<LANES>();
    let mut bits = rest.iter().rfold(0, |bits, &word| bits << 1 | u64::from(word != 0));
    for words in vectors.iter().rev() {
        bits = bits << LANES | (!u64x8::load_array_ref(simd, words).simd_eq(0)).to_bitmask();
    }
    bits
}

/// Runs `$body` with the position of each word of the set `$rows` in turn. It may skip empty ones.
macro_rules! for_each_word {
    ($simd:expr, $word:ident in $rows:expr => $body:block) => {
        if $rows.len() <= $crate::row_sets::SHORT {
            for $word in 0..$rows.len() $body
        } else {
            for first in (0..$rows.len()).step_by(u64::BITS as usize) {
                let group = &$rows[first..$rows.len().min(first + u64::BITS as usize)];
                for offset in $crate::row_sets::ones($crate::row_sets::occupied($simd, group)) {
                    let $word = first + offset;
                    $body
                }
            }
        }
    };
}
pub(crate) use for_each_word;

/// The rows of a word as eight vectors of factors: 2 for a row in the set and 0 for the others.
/// Those two differ in one bit, so a factor takes a shift and a mask, and no comparison.
#[inline(always)]
fn doubled<S: Simd>(simd: S, word: u64) -> impl Fn(usize) -> f64x8<S> {
    let bits = u64x8::splat(simd, word) >> u64x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    #[inline(always)]
    move |i| ((bits << (62 - i * LANES) as u32) & 2f64.to_bits()).bitcast()
}

/// The sum of `values`, which are finite, over `rows`.
pub fn masked_sum(rows: &[u64], values: &[f64]) -> f64 {
    vectorized!(simd => {
        let values = &values.as_chunks::<WORD>().0[..rows.len()];
        let mut totals = [f64x8::splat(simd, 0.0); 4];
        for_each_word!(simd, word in rows => {
            let factors = doubled(simd, rows[word]);
            for (i, values) in values[word].as_chunks::<LANES>().0.iter().enumerate() {
                totals[i % 4] = factors(i).mul_add(f64x8::load_array_ref(simd, values), totals[i % 4]);
            }
        });
        0.5 * ((totals[0] + totals[1]) + (totals[2] + totals[3])).reduce_sum()
    })
}

/// Adds a finite `amount` to `values` at `rows`.
pub fn masked_add(values: &mut [f64], rows: &[u64], amount: f64) {
    vectorized!(simd, [rows, amount] => {
        let values = values.as_chunks_mut().0;
        let rows = &rows[..values.len()];
        for_each_word!(simd, word in rows => { add_to_word(simd, &mut values[word], rows[word], amount); });
    });
}

#[inline(always)]
fn add_to_word<S: Simd>(simd: S, values: &mut [f64; WORD], word: u64, amount: f64) {
    let (factors, half) = (doubled(simd, word), f64x8::splat(simd, 0.5 * amount));
    for (i, values) in values.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        factors(i).mul_add(half, f64x8::load_array_ref(simd, values)).store_array(values);
    }
}

/// As [`masked_add`], but a word that `rows` have whole gets the `amount` in its entry of `levels`.
pub fn masked_add_or_level(values: &mut [f64], levels: &mut [f64], rows: &[u64], amount: f64) {
    let whole = rows.len() / LANES * LANES;
    let groups = rows[..whole].chunks(WORD).zip(levels.chunks_mut(WORD));
    let groups = groups.zip(values.as_chunks_mut().0.chunks_mut(WORD));
    if whole > 0 {
        vectorized!(simd, [amount] => for ((rows, levels), values) in groups {
            let mut partial = 0;
            for (i, (words, levels)) in rows.as_chunks().0.iter().zip(levels.as_chunks_mut().0).enumerate() {
                let (words, before) = (u64x8::load_array_ref(simd, words), f64x8::load_array_ref(simd, levels));
                let is_whole = words.simd_eq(u64::MAX);
                is_whole.select(before + amount, before).store_array(levels);
                partial |= (!(is_whole | words.simd_eq(0))).to_bitmask() << (i * LANES);
            }
            for word in ones(partial) {
                add_to_word(simd, &mut values[word], rows[word], amount);
            }
        });
    }
    if whole < rows.len() {
        masked_add(&mut values[whole * WORD..], &rows[whole..], amount);
    }
}

/// The number of rows in each word. Few processors convert 64-bit integers in one instruction, so
/// the count is written into the last bits of a power of two, which is then subtracted.
#[inline(always)]
fn counts<S: Simd>(words: u64x8<S>) -> f64x8<S> {
    const SHIFT: f64 = (1u64 << 52) as f64;
    (words.count_ones() | SHIFT.to_bits()).bitcast::<f64x8<S>>() - SHIFT
}

/// The total weight of the rows in both `a` and `b`, where all rows of a word have that word's weight.
pub fn overlap(a: &[u64], b: &[u64], weights: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let (weights, weight_rest) = weights.split_at(a.len() * LANES);
    vectorized!(simd => {
        let mut totals = f64x8::splat(simd, 0.0);
        for ((a, b), weights) in a.iter().zip(b).zip(weights.as_chunks::<LANES>().0) {
            let counts = counts(u64x8::load_array_ref(simd, a) & u64x8::load_array_ref(simd, b));
            totals = counts.mul_add(f64x8::load_array_ref(simd, weights), totals);
        }
        let mut rest = 0.0;
        for ((a, b), weight) in a_rest.iter().zip(b_rest).zip(weight_rest) {
            rest += f64::from((a & b).count_ones()) * weight;
        }
        totals.reduce_sum() + rest
    })
}

/// The [`overlap`] of `rows` with each of many sets.
///
/// The sets are interleaved by eights: word `w` of set `j` is `sets[j / 8 * stride + w][j % 8]`.
pub fn overlaps(
    out: &mut [f64],
    rows: &[u64],
    weights: &[f64],
    sets: &[[u64; LANES]],
    stride: usize,
) {
    vectorized!(simd, [rows, weights, sets, stride] => for (group, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut total = f64x8::splat(simd, 0.0);
        let (sets, weights) = (&sets[group * stride..][..rows.len()], &weights[..rows.len()]);
        for_each_word!(simd, word in rows => {
            let shared = u64x8::load_array_ref(simd, &sets[word]) & rows[word];
            total = counts(shared).mul_add(weights[word], total);
        });
        total.store_array(out);
    });
}

/// Adds to `values` each of the finite `amounts` at the rows of its set, with sets as in [`overlaps`].
pub fn add_sets(values: &mut [f64], amounts: &[f64], sets: &[[u64; LANES]], stride: usize) {
    // The totals of half a word fit in the registers of every instruction set.
    const HALF: usize = WORD / 2;
    vectorized!(simd, [amounts, sets, stride] => for (half, values) in values.as_chunks_mut::<HALF>().0.iter_mut().enumerate() {
        let mut totals = [f64x8::splat(simd, 0.0); HALF / LANES];
        for (group, amounts) in amounts.chunks(LANES).enumerate() {
            let words = &sets[group * stride + half / 2];
            let wanted = if stride > SHORT { occupied(simd, words) } else { u64::MAX };
            for set in ones(wanted & ((1 << amounts.len()) - 1)) {
                let factors = doubled(simd, words[set] >> (half % 2 * HALF));
                for (i, total) in totals.iter_mut().enumerate() {
                    *total = factors(i).mul_add(amounts[set], *total);
                }
            }
        }
        for (total, values) in totals.iter().zip(values.as_chunks_mut::<LANES>().0) {
            total.mul_add(0.5, f64x8::load_array_ref(simd, values)).store_array(values);
        }
    });
}

/// Adds `weight` to `out[j]` for each set `j` that has the row at `place`, with sets
/// as in [`overlaps`], for each `(place, weight)` of `rows`.
pub fn add_memberships(
    out: &mut [f64],
    rows: &[(usize, f64)],
    sets: &[[u64; LANES]],
    stride: usize,
) {
    vectorized!(simd, [rows, sets, stride] => for (group, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut total = f64x8::splat(simd, 0.0);
        for &(place, weight) in rows {
            let words = u64x8::load_array_ref(simd, &sets[group * stride + place / WORD]);
            let doubled: f64x8<_> = (((words >> (place % WORD) as u32) << 62) & 2f64.to_bits()).bitcast();
            total = doubled.mul_add(weight, total);
        }
        total.mul_add(0.5, f64x8::load_array_ref(simd, out)).store_array(out);
    });
}

/// Writes 1 for each row of the set and 0 for each other, from row `first` on.
pub fn indicators(out: &mut [f64], rows: &[u64], first: usize) {
    let bits = |row: usize| {
        let next = rows.get(row / WORD + 1).map_or(0, |next| next << 1 << (WORD - 1 - row % WORD));
        rows[row / WORD] >> (row % WORD) | next
    };
    let (words, rest) = out.as_chunks_mut::<WORD>();
    for (row, out) in (first + words.len() * WORD..).zip(rest) {
        *out = f64::from(rows[row / WORD] >> (row % WORD) & 1 == 1);
    }
    vectorized!(simd => for (row, out) in (first..).step_by(WORD).zip(words) {
        let factors = doubled(simd, bits(row));
        for (i, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            (factors(i) * 0.5).store_array(out);
        }
    });
}

/// The number of rows in a set.
pub fn count(rows: &[u64]) -> usize {
    vectorized!(_ => rows.iter().map(|word| word.count_ones() as usize).sum())
}

/// The number of rows that are in just one of two sets.
pub fn distance(a: &[u64], b: &[u64]) -> usize {
    vectorized!(_ => a.iter().zip(b).map(|(a, b)| (a ^ b).count_ones() as usize).sum())
}

/// Adds `amount` to `codes` at `rows`.
pub fn paint(codes: &mut [u8], rows: &[u64], amount: u8) {
    vectorized!(simd, [amount, rows] => {
        let codes = codes.as_chunks_mut::<WORD>().0;
        let rows = &rows[..codes.len()];
        for_each_word!(simd, word in rows => {
            let (before, is_in) = (u8x64::load_array_ref(simd, &codes[word]), mask8x64::from_bitmask(simd, rows[word]));
            is_in.select(before + amount, before).store_array(&mut codes[word]);
        });
    });
}
