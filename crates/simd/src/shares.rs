//! Shares of rows in single precision, as smooth trees have them. Sums of them are in double
//! precision, in which their products are exact.

use crate::dense::LANES;
use crate::level::vectorized;
use fearless_simd::{f64x8, prelude::*};
use std::ops::Range;

/// The rows that are summed at a time. A few vectors of them stay in the fastest cache.
const TILE: usize = 512;
/// The vectors of each side whose products are held in registers.
const LEFTS: usize = 4;
const RIGHTS: usize = 3;

/// They start on a cache line, where a vector load touches one line and not two.
#[repr(align(64))]
struct Tiles([[f64; TILE]; LEFTS]);

/// Multiplies each of `shares` by `f` of its position. `f` must inline and be free of branches to
/// become vector code.
#[inline]
pub fn scale_by(shares: &mut [f32], positions: &[f32], f: impl Fn(f32) -> f32) {
    vectorized!(_, [f] => for (share, &position) in shares.iter_mut().zip(positions) {
        *share *= f(position);
    });
}

/// Leaves in `shares` the part that goes right by each one's position, and writes the rest to `left`.
#[inline]
pub fn divide(shares: &mut [f32], left: &mut [f32], positions: &[f32], right: impl Fn(f32) -> f32) {
    vectorized!(_, [right] => for ((share, left), &position) in shares.iter_mut().zip(left).zip(positions) {
        let right = right(position);
        (*left, *share) = (*share * (1.0 - right), *share * right);
    });
}

/// Adds to `out` each of some shares, which are as long as it, times its amount.
pub fn add_all(out: &mut [f64], terms: &[(&[f32], f64)]) {
    // The totals of this many rows fit in the registers of every instruction set.
    const ROWS: usize = 4 * LANES;
    // Processors fetch only about this many runs of memory ahead.
    const STREAMS: usize = 8;
    let (blocks, rest) = out.as_chunks_mut::<ROWS>();
    let done = blocks.len() * ROWS;
    vectorized!(simd, [terms] => for terms in terms.chunks(STREAMS) { for (block, out) in blocks.iter_mut().enumerate() {
        let mut totals = [f64x8::splat(simd, 0.0); ROWS / LANES];
        for &(shares, amount) in terms {
            let shares = shares[block * ROWS..][..ROWS].as_chunks::<LANES>().0;
            for (total, shares) in totals.iter_mut().zip(shares) {
                *total = f64x8::load_array(simd, shares.map(f64::from)).mul_add(amount, *total);
            }
        }
        for (total, out) in totals.iter().zip(out.as_chunks_mut::<LANES>().0) {
            (*total + f64x8::load_array_ref(simd, out)).store_array(out);
        }
    }});
    terms.iter().for_each(|&(shares, amount)| add_scaled(rest, amount, &shares[done..]));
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
        let mut total = f64x8::splat(simd, 0.0);
        for vector in vectors {
            total += f64x8::load_array(simd, vector.map(f64::from));
        }
        total.reduce_sum() + rest
    })
}

/// As many of `shares`, from the `first` on, as a register holds.
#[inline(always)]
fn widened<S: Simd>(simd: S, shares: &[f32; LANES], first: usize) -> S::f64s {
    let mut wide = [0.0; LANES];
    for lane in 0..S::f64s::LEN {
        wide[lane] = shares[first + lane].into();
    }
    S::f64s::from_slice(simd, &wide[..S::f64s::LEN])
}

/// Sets `out[i * rights.len() + j]` to the sum over `rows` of `weights * lefts[i] * rights[j]`. The
/// number of rows is a multiple of [`LANES`].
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
    let Tiles(weighted) = &mut Tiles([[0.0; TILE]; LEFTS]);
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
                1 => add_tile::<_, 1>(simd, out, weighted, rights, &tile),
                2 => add_tile::<_, 2>(simd, out, weighted, rights, &tile),
                3 => add_tile::<_, 3>(simd, out, weighted, rights, &tile),
                _ => add_tile::<_, LEFTS>(simd, out, weighted, rights, &tile),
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
        let (group, mut lanes) = ([right(0), right(1), right(2)], [[[0.0; LANES]; RIGHTS]; COUNT]);
        // Narrow registers take the lanes in several passes, so that all totals fit in them.
        for pass in 0..LANES / S::f64s::LEN {
            let own = pass * S::f64s::LEN..(pass + 1) * S::f64s::LEN;
            let mut totals = [[S::f64s::splat(simd, 0.0); RIGHTS]; COUNT];
            for (k, ((a, b), c)) in group[0].iter().zip(group[1]).zip(group[2]).enumerate() {
                let at = own.start;
                let shares = [widened(simd, a, at), widened(simd, b, at), widened(simd, c, at)];
                for (totals, left) in totals.iter_mut().zip(lefts) {
                    let left =
                        S::f64s::from_slice(simd, &left.as_chunks::<LANES>().0[k][own.clone()]);
                    for (total, share) in totals.iter_mut().zip(shares) {
                        *total = left.mul_add(share, *total);
                    }
                }
            }
            for (lanes, total) in lanes.as_flattened_mut().iter_mut().zip(totals.as_flattened()) {
                total.store_slice(&mut lanes[own.clone()]);
            }
        }
        for (i, lanes) in lanes.iter().enumerate() {
            for (out, lanes) in out[i * rights.len() + first..][..some.len()].iter_mut().zip(lanes)
            {
                *out += f64x8::load_array_ref(simd, lanes).reduce_sum();
            }
        }
    }
}
