//! The draws at one end of a series, without sorting the others.

use arboleda_simd as simd;

/// The evenly spaced draws from which the start of a tail is guessed.
const SAMPLE: usize = 128;
/// The guess errs towards too long a tail by this many standard errors.
const MARGIN: f64 = 2.0;

/// A number's place in the order of all numbers, which is quicker to compare. It is its own inverse.
fn key(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

fn keys(values: impl Iterator<Item = f64>) -> Vec<i64> {
    values.map(|value| key(value.to_bits() as i64)).collect()
}

fn value(key_of_value: i64) -> f64 {
    f64::from_bits(key(key_of_value) as u64)
}

/// The least `count` of `sign * draws`, in rising order. There are that many, and none is NaN.
pub(crate) fn least(draws: &[f64], sign: f64, count: usize) -> Vec<f64> {
    let expected = (SAMPLE * count) as f64 / draws.len() as f64;
    let (rank, mut near) = ((expected + MARGIN * expected.sqrt()) as usize + 1, Vec::new());
    if rank < SAMPLE / 2 && draws.len() >= 4 * SAMPLE {
        let mut sample = keys((0..SAMPLE).map(|i| sign * draws[i * draws.len() / SAMPLE]));
        let (limit, mut kept) =
            (value(*sample.select_nth_unstable(rank).1), vec![0.0; draws.len()]);
        let found = simd::keep_at_most(&mut kept, draws, sign, limit);
        near = keys(kept[..found].iter().copied());
    }
    if near.len() < count {
        near = keys(draws.iter().map(|draw| sign * draw));
    }
    near.select_nth_unstable(count - 1).0.sort_unstable();
    near[..count].iter().copied().map(value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn tails_are_the_ends_of_the_sorted_draws() {
        let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        // The last has its low values just where the sample looks, so that the guess falls short.
        let shapes: [fn(usize, f64) -> f64; 4] = [
            |_, u| u,
            |_, u| (3.0 * u).round() + 9.0,
            |_, u| (900.0 * u).exp(),
            |at, u| if at % 32 == 0 { u - 5.0 } else { u },
        ];
        for (shape, len) in shapes.into_iter().flat_map(|of| [1, 13, 515, 4096].map(|n| (of, n))) {
            let draws = Vec::from_iter((0..len).map(|at| shape(at, rng.random_range(-1.0..1.0))));
            for (sign, count) in [(1.0, len / 17 + 1), (-1.0, len / 17 + 1), (1.0, 1), (-1.0, len)]
            {
                let mut sorted = Vec::from_iter(draws.iter().map(|draw| sign * draw));
                sorted.sort_by(f64::total_cmp);
                assert_eq!(least(&draws, sign, count), sorted[..count]);
            }
        }
    }
}
