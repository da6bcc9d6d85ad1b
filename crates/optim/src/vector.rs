//! The two vector operations that all the arithmetic is made of.

/// The inner product. Separate partial sums let the compiler use vector instructions.
#[inline]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_chunks, a_rest) = a.as_chunks::<8>();
    let (b_chunks, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    let even = (sums[0] + sums[4]) + (sums[2] + sums[6]);
    let odd = (sums[1] + sums[5]) + (sums[3] + sums[7]);
    even + odd + rest
}

/// Adds `weight * source` to `target`, as far as the shorter of the two goes.
#[inline]
pub(crate) fn add_scaled(target: &mut [f64], weight: f64, source: &[f64]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target += weight * source;
    }
}
