//! The generalised Pareto distribution that is fitted to the largest importance weights.

use arboleda_simd::{self as simd, math};

/// A weak prior pulls the shape towards this value, as strongly as this many draws would.
const PRIOR_SHAPE: f64 = 0.5;
const PRIOR_DRAWS: f64 = 10.0;

/// The factors that share a logarithm.
const PRODUCT: usize = 8;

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
        let (mut logs, mut products) = (vec![0.0; sorted.len()], Vec::new());
        let mut shape_at = |theta: f64| {
            // Unless the factors are too near 1 for their digits, or might overflow, one logarithm serves for several values.
            let (reach, few) = ((theta * largest).abs(), sorted.len().div_ceil(PRODUCT));
            let logs = if (1e-3..1e30).contains(&reach) {
                products.clear();
                products.resize(few, 1.0);
                for values in sorted.chunks(few) {
                    let factors = values.iter().map(|value| 1.0 - theta * value);
                    products.iter_mut().zip(factors).for_each(|(all, factor)| *all *= factor);
                }
                simd::map(&mut logs[..few], &products, math::ln);
                &logs[..few]
            } else {
                simd::map(&mut logs, sorted, |value| math::ln_1p(-theta * value));
                &logs[..]
            };
            simd::sum(logs) / count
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

    /// Those at the middles of `count` equal shares.
    pub fn quantiles(&self, count: usize) -> Vec<f64> {
        let shares = Vec::from_iter((0..count).map(|place| (place as f64 + 0.5) / count as f64));
        let mut quantiles = vec![0.0; count];
        simd::map(&mut quantiles, &shares, |share| -math::ln_1p(-share));
        for at in &mut quantiles {
            *at = self.scale
                * if self.shape == 0.0 { *at } else { (self.shape * *at).exp_m1() / self.shape };
        }
        quantiles
    }
}
