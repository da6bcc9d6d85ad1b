//! Pareto-smoothed importance sampling for one observation.

use arboleda_simd::{self as simd, math};

use super::pareto::{Pareto, log_sum_exp};
use crate::chains::{least, log_mean_exp};

/// The fewest draws whose largest fifth is a tail of five, the least that can be fitted.
pub(super) const MIN_DRAWS: usize = 25;

/// The estimate for one observation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PointwiseLoo {
    /// The log predictive density of the observation when it is left out.
    pub elpd: f64,
    /// The same when it is kept in.
    pub lppd: f64,
    /// The shape of the tail of the weights; above [the limit](crate::Loo::pareto_k_limit), `elpd`
    /// is unreliable. It is infinite if the tail cannot be fitted, and NaN if it is flat, which is
    /// harmless.
    pub pareto_k: f64,
    /// How often the observation counts.
    pub weight: f64,
}

/// How many of the largest weights are smoothed. Rounding down follows ArviZ 1.
pub(super) fn tail_length(draws: usize, relative_efficiency: f64) -> usize {
    ((3.0 * (draws as f64 / relative_efficiency).sqrt()) as usize).clamp(MIN_DRAWS / 5, draws / 5)
}

/// Estimates from an observation's finite log likelihoods.
///
/// Leaving the observation out weights each draw by the inverse of its likelihood, so the tail of the
/// weights is the draws with the lowest likelihoods. Of an observation that counts more than once, one
/// copy is left out, as if it were repeated; one that counts less is left out whole.
pub(super) fn leave_out(log_likelihoods: &[f64], weight: f64, tail_length: usize) -> PointwiseLoo {
    let power = weight.min(1.0);
    let lppd = log_mean_exp(log_likelihoods);

    let mut tail = least(log_likelihoods, 1.0, tail_length + 1);
    let cutoff = tail.pop().expect("a draw follows the tail");
    tail.reverse();
    // Weights are relative to the weight at the cutoff, and increase along the tail.
    let mut log_weights: Vec<f64> =
        tail.iter().map(|log_likelihood| power * (cutoff - log_likelihood)).collect();
    let pareto_k = smooth(&mut log_weights);

    // A sum over the body is that over all draws with the tail raised to the cutoff, less the tail.
    let mut terms = vec![0.0; log_likelihoods.len()];
    let mut over_body = |slope: f64, origin: f64| {
        let term =
            move |at: f64| math::exp(slope * (if at > cutoff { at } else { cutoff } - origin));
        simd::map(&mut terms, log_likelihoods, term);
        simd::sum(&terms) - tail_length as f64 * term(cutoff)
    };
    // In the body, a weight times its likelihood is the same for every draw if the power is 1.
    let mass = match power < 1.0 {
        true => over_body(1.0 - power, lppd),
        false => (log_likelihoods.len() - tail_length) as f64,
    };
    let (body_mass, body_weight) =
        (power * cutoff + (1.0 - power) * lppd + mass.ln(), over_body(-power, cutoff));
    let weighted =
        log_weights.iter().zip(&tail).map(|(weight, log_likelihood)| weight + log_likelihood);
    let elpd = log_sum_exp(weighted.chain([body_mass]))
        - log_sum_exp(log_weights.iter().copied().chain([body_weight.ln()]));
    PointwiseLoo { elpd, lppd, pareto_k, weight }
}

/// Replaces sorted log weights by the quantiles of their fitted distribution, and returns its shape.
fn smooth(log_weights: &mut [f64]) -> f64 {
    let largest = log_weights[log_weights.len() - 1];
    if log_weights[0] == largest {
        return f64::NAN;
    }
    let excesses: Vec<f64> = log_weights.iter().map(|weight| weight.exp_m1()).collect();
    let Some(pareto) = Pareto::fit(&excesses) else {
        return f64::INFINITY;
    };
    let quantiles = pareto.quantiles(log_weights.len());
    simd::map(log_weights, &quantiles, |quantile| math::ln_1p(quantile).min(largest));
    pareto.shape
}
