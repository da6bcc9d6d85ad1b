//! The generalised Pareto distribution that is fitted to the largest importance weights.

use arboleda_simd::{self as simd, math};

/// A weak prior pulls the shape towards this value, as strongly as this many draws would.
const PRIOR_SHAPE: f64 = 0.5;
const PRIOR_DRAWS: f64 = 10.0;

pub(super) fn log_sum_exp(logs: impl Iterator<Item = f64> + Clone) -> f64 {
    let largest = logs.clone().fold(f64::NEG_INFINITY, f64::max);
    largest + logs.map(|log| (log - largest).exp()).sum::<f64>().ln()
}

pub(super) struct Pareto {
    pub shape: f64,
    scale: f64,
}

impl Pareto {
    /// Fits sorted, non-negative values by the empirical Bayes method of Zhang and Stephens (2009).
    ///
    /// Gives `None` if a quarter of the values are tied at the bottom, or they overflow.
    pub fn fit(sorted: &[f64]) -> Option<Self> {
        let count = sorted.len() as f64;
        let (quartile, largest) = (sorted[(sorted.len() - 2) / 4], sorted[sorted.len() - 1]);
        if quartile <= sorted[0] {
            return None;
        }
        // Given theta = -shape / scale, the best shape has a closed form, so a grid over theta is enough.
        let mut logs = vec![0.0; sorted.len()];
        let mut shape_at = |theta: f64| {
            simd::map(&mut logs, sorted, |value| math::ln_1p(-theta * value));
            simd::sum(&logs) / count
        };
        let points = 30 + sorted.len().isqrt();
        let (thetas, log_likelihoods): (Vec<f64>, Vec<f64>) = (0..points)
            .map(|point| {
                let theta = 1.0 / largest
                    + (1.0 - (points as f64 / (point as f64 + 0.5)).sqrt()) / (3.0 * quartile);
                let shape = shape_at(theta);
                (theta, count * ((-theta / shape).ln() - shape - 1.0))
            })
            .unzip();
        let total = log_sum_exp(log_likelihoods.iter().copied());
        let theta: f64 = thetas
            .iter()
            .zip(&log_likelihoods)
            .map(|(theta, log)| theta * (log - total).exp())
            .sum();

        let shape = shape_at(theta);
        let scale = -shape / theta;
        let shape = (count * shape + PRIOR_DRAWS * PRIOR_SHAPE) / (count + PRIOR_DRAWS);
        (shape.is_finite() && scale > 0.0).then_some(Self { shape, scale })
    }

    pub fn quantile(&self, probability: f64) -> f64 {
        let exponential = -(-probability).ln_1p();
        if self.shape == 0.0 {
            return self.scale * exponential;
        }
        self.scale * (self.shape * exponential).exp_m1() / self.shape
    }
}
