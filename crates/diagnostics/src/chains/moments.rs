//! Sums over slices, in independent lanes so that the compiler can vectorise them.

use arboleda_simd::{self as simd, math};

const LANES: usize = 8;

fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for block in blocks {
        for lane in 0..LANES {
            sums[lane] += term(block[lane]);
        }
    }
    sums.iter().sum::<f64>() + rest.iter().map(|&value| term(value)).sum::<f64>()
}

/// The mean. Summing around the first value makes it exact for a constant series.
pub(crate) fn mean(values: &[f64]) -> f64 {
    let origin = values.first().copied().filter(|first| first.is_finite()).unwrap_or(0.0);
    origin + sum_of(values, |value| value - origin) / values.len() as f64
}

/// The logarithm of the mean of their exponentials, also where those overflow.
pub(crate) fn log_mean_exp(values: &[f64]) -> f64 {
    let largest =
        values.iter().fold(f64::MIN, |most, &value| if value > most { value } else { most });
    let mut terms = vec![0.0; values.len()];
    simd::map(&mut terms, values, |value| math::exp(value - largest));
    largest + (simd::sum(&terms) / values.len() as f64).ln()
}

/// The variance with n − 1, which is NaN for fewer than two values.
pub(crate) fn variance(values: &[f64]) -> f64 {
    let mean = mean(values);
    sum_of(values, |value| (value - mean) * (value - mean)) / values.len().saturating_sub(1) as f64
}

/// Chains of equal length, each centred on its own mean.
#[derive(Clone, Default)]
pub(super) struct CentredChains {
    values: Vec<f64>,
    means: Vec<f64>,
    length: usize,
    /// The mean of the chains' variances.
    within: f64,
}

impl CentredChains {
    pub fn load(&mut self, values: &[f64], length: usize) {
        self.length = length;
        self.values.clear();
        self.means.clear();
        for chain in values.chunks_exact(length) {
            let mean = mean(chain);
            self.means.push(mean);
            self.values.extend(chain.iter().map(|value| value - mean));
        }
        self.within =
            sum_of(&self.values, |value| value * value) / (values.len() - self.means.len()) as f64;
    }

    pub fn chains(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.length)
    }

    pub fn chain_length(&self) -> usize {
        self.length
    }

    pub fn total_draws(&self) -> usize {
        self.values.len()
    }

    pub fn within_variance(&self) -> f64 {
        self.within
    }

    /// The estimate of the posterior variance that also counts the spread between chains.
    pub fn pooled_variance(&self) -> f64 {
        let length = self.length as f64;
        self.within * (length - 1.0) / length + variance(&self.means)
    }

    pub fn rhat(&self) -> f64 {
        (self.pooled_variance() / self.within).sqrt()
    }
}
