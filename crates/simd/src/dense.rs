//! Loops over slices and small matrices.

use crate::level::vectorized;
use fearless_simd::{f64x4, f64x8, prelude::*};

/// The number of `f64` in a vector. Matrix kernels are fastest on multiples of it.
pub const LANES: usize = 8;

/// `out[i] = f(a[i])`. `f` must inline and be free of branches to become vector code.
#[inline]
pub fn map(out: &mut [f64], a: &[f64], f: impl Fn(f64) -> f64) {
    vectorized!(_, [f] => for (out, &a) in out.iter_mut().zip(a) {
        *out = f(a);
    });
}

/// `out[i] = f(a[i], b[i])`, where a slice of one value stands for that value throughout.
#[inline]
pub fn zip(out: &mut [f64], a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) {
    vectorized!(_, [f] => match (a, b) {
        (&[a], b) => for (out, &b) in out.iter_mut().zip(b) {
            *out = f(a, b);
        },
        (a, &[b]) => for (out, &a) in out.iter_mut().zip(a) {
            *out = f(a, b);
        },
        (a, b) => for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
            *out = f(a, b);
        },
    });
}

/// `out[i] = f(out[i], a[i], b[i], c[i])`.
#[inline]
pub fn update(out: &mut [f64], [a, b, c]: [&[f64]; 3], f: impl Fn(f64, f64, f64, f64) -> f64) {
    vectorized!(_, [f] => for (((out, &a), &b), &c) in out.iter_mut().zip(a).zip(b).zip(c) {
        *out = f(*out, a, b, c);
    });
}

/// `out += scale * a`.
pub fn add_scaled(out: &mut [f64], scale: f64, a: &[f64]) {
    vectorized!(_, [scale] => for (out, &a) in out.iter_mut().zip(a) {
        *out += scale * a;
    });
}

/// `out[i] += a[i] * b[i]`.
pub fn add_product(out: &mut [f64], a: &[f64], b: &[f64]) {
    vectorized!(_ => for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out += a * b;
    });
}

/// Copies to the start of `out` those of `sign * values` that are at most `limit`, and returns their
/// number. `out` is as long as `values`.
pub fn keep_at_most(out: &mut [f64], values: &[f64], sign: f64, limit: f64) -> usize {
    let (vectors, rest) = values.as_chunks::<LANES>();
    let mut kept = vectorized!(simd, [sign, limit] => {
        let mut kept = 0;
        for vector in vectors {
            let signed = f64x8::load_array_ref(simd, vector) * sign;
            let is_kept = signed.simd_le(limit);
            signed.compress(is_kept).store_slice(&mut out[kept..][..LANES]);
            kept += is_kept.to_bitmask().count_ones() as usize;
        }
        kept
    });
    for value in rest {
        out[kept] = sign * value;
        kept += usize::from(sign * value <= limit);
    }
    kept
}

/// The sum of the values.
#[inline]
pub fn sum(values: &[f64]) -> f64 {
    let (vectors, rest) = values.as_chunks::<LANES>();
    let rest = rest.iter().sum();
    if vectors.is_empty() {
        return rest;
    }
    vectorized!(simd => {
        let mut total = f64x8::splat(simd, 0.0);
        for vector in vectors {
            total += f64x8::load_array_ref(simd, vector);
        }
        total.reduce_sum() + rest
    })
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a_vectors, a_rest) = a.as_chunks::<LANES>();
    let (b_vectors, b_rest) = b[..a.len()].as_chunks::<LANES>();
    // Two running sums hide the latency of the additions.
    let (mut total, mut other) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
    for (a, b) in a_vectors.iter().zip(b_vectors) {
        let (a, b) = (f64x8::load_array(simd, *a), f64x8::load_array(simd, *b));
        (total, other) = (other, a.mul_add(b, total));
    }
    let mut total = (total + other).reduce_sum();
    for (a, b) in a_rest.iter().zip(b_rest) {
        total += a * b;
    }
    total
}

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorized!(simd => dot_with(simd, a, b))
}

/// `out[i]` is the inner product of `vector` with the row that starts at `matrix[i * stride]`. The
/// length of `vector` is a multiple of [`LANES`].
pub fn dot_rows(out: &mut [f64], matrix: &[f64], stride: usize, vector: &[f64]) {
    let (fours, rest) = out.as_chunks_mut::<4>();
    let parts = vector.as_chunks::<LANES>().0;
    vectorized!(simd, [matrix, stride, parts] => {
        // Four rows share the loads of `vector` and the shuffles that sum their lanes.
        for (i, out) in fours.iter_mut().enumerate() {
            let row = |j: usize| &matrix[(4 * i + j) * stride..].as_chunks::<LANES>().0[..parts.len()];
            let (rows, mut totals) = ([row(0), row(1), row(2), row(3)], [f64x8::splat(simd, 0.0); 4]);
            for (k, part) in parts.iter().enumerate() {
                let part = f64x8::load_array_ref(simd, part);
                for (total, row) in totals.iter_mut().zip(rows) {
                    *total = f64x8::load_array_ref(simd, &row[k]).mul_add(part, *total);
                }
            }
            let [a, b, c, d] = totals;
            let [a, b, c, d] = [halved(a), halved(b), halved(c), halved(d)];
            pair_sums(pair_sums(a, b), pair_sums(c, d)).store_array(out);
        }
        for (i, out) in rest.iter_mut().enumerate() {
            *out = dot_with(simd, vector, &matrix[(4 * fours.len() + i) * stride..]);
        }
    });
}

#[inline(always)]
fn halved<S: Simd>(vector: f64x8<S>) -> f64x4<S> {
    let (low, high) = vector.split();
    low + high
}

#[inline(always)]
fn pair_sums<S: Simd>(a: f64x4<S>, b: f64x4<S>) -> f64x4<S> {
    a.unzip_low(b) + a.unzip_high(b)
}

#[inline(always)]
fn combine_columns<S: Simd, const VECTORS: usize>(
    simd: S,
    out: &mut [f64],
    matrix: &[f64],
    stride: usize,
    weights: &[f64],
) -> usize {
    let mut totals = [f64x8::splat(simd, 0.0); VECTORS];
    for (i, &weight) in weights.iter().enumerate() {
        let row = &matrix[i * stride..][..VECTORS * LANES];
        for (total, part) in totals.iter_mut().zip(row.as_chunks::<LANES>().0) {
            *total = f64x8::load_array_ref(simd, part).mul_add(weight, *total);
        }
    }
    for (total, out) in totals.iter().zip(out.as_chunks_mut::<LANES>().0) {
        total.store_array(out);
    }
    VECTORS * LANES
}

/// `out` is the sum over `i` of `weights[i]` times the row that starts at `matrix[i * stride]`.
pub fn combine_rows(out: &mut [f64], matrix: &[f64], stride: usize, weights: &[f64]) {
    if weights.is_empty() {
        return out.fill(0.0);
    }
    vectorized!(simd, [out, matrix, stride, weights] => {
        let mut done = 0;
        while done < out.len() {
            let (out, matrix) = (&mut out[done..], &matrix[done..]);
            done += match out.len() / LANES {
                0 => {
                    out[0] = weights.iter().enumerate().map(|(i, w)| w * matrix[i * stride]).sum();
                    1
                }
                1 => combine_columns::<_, 1>(simd, out, matrix, stride, weights),
                2 => combine_columns::<_, 2>(simd, out, matrix, stride, weights),
                3 => combine_columns::<_, 3>(simd, out, matrix, stride, weights),
                5 => combine_columns::<_, 5>(simd, out, matrix, stride, weights),
                6 => combine_columns::<_, 6>(simd, out, matrix, stride, weights),
                _ => combine_columns::<_, 4>(simd, out, matrix, stride, weights),
            };
        }
    });
}

/// Adds `weights[i] * vector` to the row that starts at `matrix[i * stride]`. The length of
/// `vector` is a multiple of [`LANES`].
pub fn add_outer(matrix: &mut [f64], stride: usize, weights: &[f64], vector: &[f64]) {
    vectorized!(simd, [matrix, stride, vector] => for (i, &weight) in weights.iter().enumerate() {
        let row = matrix[i * stride..].as_chunks_mut::<LANES>().0;
        for (out, part) in row.iter_mut().zip(vector.as_chunks::<LANES>().0) {
            let before = f64x8::load_array_ref(simd, out);
            f64x8::load_array_ref(simd, part).mul_add(weight, before).store_array(out);
        }
    });
}

/// The inner products of the vectors of length `len` that start at `starts` in `data`: the lower
/// triangle, row by row. `len` is a multiple of [`LANES`].
pub fn inner_products(out: &mut [f64], data: &[f64], starts: &[usize], len: usize) {
    vectorized!(simd, [out, data, starts, len] => {
        let mut next = 0;
        for (i, &row) in starts.iter().enumerate() {
            let row = data[row..][..len].as_chunks::<LANES>().0;
            for &column in &starts[..=i] {
                let mut total = f64x8::splat(simd, 0.0);
                for (a, b) in row.iter().zip(data[column..][..len].as_chunks::<LANES>().0) {
                    total = f64x8::load_array_ref(simd, a).mul_add(f64x8::load_array_ref(simd, b), total);
                }
                out[next] = halved(total).reduce_sum();
                next += 1;
            }
        }
    });
}

/// `out` is the sum of the vectors that start at `plus` in `data`, less those that start at
/// `minus`. Its length is a multiple of [`LANES`].
pub fn signed_sum(out: &mut [f64], data: &[f64], plus: &[usize], minus: &[usize]) {
    vectorized!(simd, [data, plus, minus] => for (i, out) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut total = f64x8::splat(simd, 0.0);
        for start in plus {
            total += f64x8::from_slice(simd, &data[start + i * LANES..][..LANES]);
        }
        for start in minus {
            total -= f64x8::from_slice(simd, &data[start + i * LANES..][..LANES]);
        }
        total.store_array(out);
    });
}
