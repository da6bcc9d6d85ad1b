//! Shares of rows in single precision, as smooth trees have them. Sums of them are in double
//! precision, in which their products are exact.

use crate::level::vectorized;
use fearless_simd::{f64x4, prelude::*};
use std::ops::Range;

/// The rows that are summed at a time. A few vectors of them stay in the fastest cache.
const TILE: usize = 512;
const LANES: usize = 4;
/// The vectors of each side whose products are held in registers.
const LEFTS: usize = 4;
const RIGHTS: usize = 3;

/// Multiplies each of `shares` by `f` of its position. `f` must inline and be free of branches to
/// become vector code.
#[inline]
pub fn scale_by(shares: &mut [f32], positions: &[f32], f: impl Fn(f32) -> f32) {
    vectorized!(_, [f] => for (share, &position) in shares.iter_mut().zip(positions) {
        *share *= f(position);
    });
}

/// `out += amount * shares`.
pub fn add_scaled(out: &mut [f64], amount: f64, shares: &[f32]) {
    vectorized!(_, [amount] => for (out, &share) in out.iter_mut().zip(shares) {
        *out += amount * f64::from(share);
    });
}

/// The sum of the shares.
pub fn sum(shares: &[f32]) -> f64 {
    let (vectors, rest) = shares.as_chunks::<LANES>();
    let rest: f64 = rest.iter().copied().map(f64::from).sum();
    vectorized!(simd => {
        let mut total = f64x4::splat(simd, 0.0);
        for vector in vectors {
            total += widened(simd, vector);
        }
        total.reduce_sum() + rest
    })
}

#[inline(always)]
fn widened<S: Simd>(simd: S, &[a, b, c, d]: &[f32; LANES]) -> f64x4<S> {
    f64x4::load_array(simd, [a.into(), b.into(), c.into(), d.into()])
}

/// Sets `out[i * rights.len() + j]` to the sum over `rows` of `weights * lefts[i] * rights[j]`. The
/// number of rows is a multiple of four.
///
/// If the weights have only single precision, an entry depends on its two vectors alone, to the
/// last bit: not on their sides, nor on the other vectors.
pub fn products(
    out: &mut [f64],
    lefts: &[&[f32]],
    weights: &[f64],
    rights: &[&[f32]],
    rows: Range<usize>,
) {
    out.fill(0.0);
    if out.is_empty() {
        return;
    }
    let mut weighted = [[0.0; TILE]; LEFTS];
    vectorized!(simd => for start in rows.clone().step_by(TILE) {
        let tile = start..rows.end.min(start + TILE);
        for (lefts, out) in lefts.chunks(LEFTS).zip(out.chunks_mut(LEFTS * rights.len())) {
            for (weighted, left) in weighted.iter_mut().zip(lefts) {
                let pairs = left[tile.clone()].iter().zip(&weights[tile.clone()]);
                for (weighted, (&share, weight)) in weighted.iter_mut().zip(pairs) {
                    *weighted = weight * f64::from(share);
                }
            }
            match lefts.len() {
                1 => add_tile::<_, 1>(simd, out, &weighted, rights, &tile),
                2 => add_tile::<_, 2>(simd, out, &weighted, rights, &tile),
                3 => add_tile::<_, 3>(simd, out, &weighted, rights, &tile),
                _ => add_tile::<_, LEFTS>(simd, out, &weighted, rights, &tile),
            }
        }
    });
}

/// Adds the products of the first `COUNT` of `lefts` with a `tile` of each of `rights`.
#[inline(always)]
fn add_tile<S: Simd, const COUNT: usize>(
    simd: S,
    out: &mut [f64],
    lefts: &[[f64; TILE]; LEFTS],
    rights: &[&[f32]],
    tile: &Range<usize>,
) {
    let len = tile.len().min(TILE) / LANES;
    for (first, some) in (0..).step_by(RIGHTS).zip(rights.chunks(RIGHTS)) {
        // A short group repeats its last vector.
        let right = |j: usize| &some[j.min(some.len() - 1)][tile.start..].as_chunks().0[..len];
        let (group, mut totals) =
            ([right(0), right(1), right(2)], [[f64x4::splat(simd, 0.0); RIGHTS]; COUNT]);
        for (k, ((a, b), c)) in group[0].iter().zip(group[1]).zip(group[2]).enumerate() {
            let shares = [widened(simd, a), widened(simd, b), widened(simd, c)];
            for (totals, left) in totals.iter_mut().zip(lefts) {
                let left = f64x4::load_array_ref(simd, &left.as_chunks().0[k]);
                for (total, share) in totals.iter_mut().zip(shares) {
                    *total = left.mul_add(share, *total);
                }
            }
        }
        for (i, totals) in totals.iter().enumerate() {
            for (out, total) in out[i * rights.len() + first..][..some.len()].iter_mut().zip(totals)
            {
                *out += total.reduce_sum();
            }
        }
    }
}
