//! Pareto-smoothed importance sampling for one observation.

use arboleda_simd::{self as simd, math};

use super::pareto::{Pareto, log_sum_exp};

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

/// Estimates from an observation's finite log likelihoods, which it reorders.
///
/// Leaving the observation out weights each draw by the inverse of its likelihood, so the tail of the
/// weights is the draws with the lowest likelihoods. Of an observation that counts more than once, one
/// copy is left out, as if it were repeated; one that counts less is left out whole.
pub(super) fn leave_out(
    log_likelihoods: &mut [f64],
    weight: f64,
    tail_length: usize,
) -> PointwiseLoo {
    let power = weight.min(1.0);
    let draws = log_likelihoods.len() as f64;
    let mut terms = vec![0.0; log_likelihoods.len()];
    let largest = log_likelihoods.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    simd::map(&mut terms, log_likelihoods, |log_likelihood| math::exp(log_likelihood - largest));
    let lppd = largest + (simd::sum(&terms) / draws).ln();

    let (tail, &mut cutoff, _) =
        log_likelihoods.select_nth_unstable_by(tail_length, f64::total_cmp);
    tail.sort_unstable_by(|a, b| b.total_cmp(a));
    let (tail, body) = log_likelihoods.split_at(tail_length);
    // Weights are relative to the weight at the cutoff, and increase along the tail.
    let mut log_weights: Vec<f64> =
        tail.iter().map(|log_likelihood| power * (cutoff - log_likelihood)).collect();
    let pareto_k = smooth(&mut log_weights);

    // In the body, a weight times its likelihood is the same for every draw if the power is 1.
    terms.truncate(body.len());
    terms.fill(1.0);
    if power < 1.0 {
        simd::map(&mut terms, body, |log_likelihood| {
            math::exp((1.0 - power) * (log_likelihood - largest))
        });
    }
    let body_mass = power * cutoff + (1.0 - power) * largest + simd::sum(&terms).ln();
    let weighted =
        log_weights.iter().zip(tail).map(|(weight, log_likelihood)| weight + log_likelihood);
    simd::map(&mut terms, body, |log_likelihood| math::exp(power * (cutoff - log_likelihood)));
    let body_weight = simd::sum(&terms);
    let elpd = log_sum_exp(weighted.chain([body_mass]))
        - log_sum_exp(log_weights.iter().copied().chain([body_weight.ln()]));
    PointwiseLoo { elpd, lppd, pareto_k, weight }
}

/// Replaces sorted log weights by the quantiles of their fitted distribution, and returns its shape.
fn smooth(log_weights: &mut [f64]) -> f64 {
    let (count, largest) = (log_weights.len() as f64, log_weights[log_weights.len() - 1]);
    if log_weights[0] == largest {
        return f64::NAN;
    }
    let excesses: Vec<f64> = log_weights.iter().map(|weight| weight.exp_m1()).collect();
    let Some(pareto) = Pareto::fit(&excesses) else {
        return f64::INFINITY;
    };
    for (place, weight) in log_weights.iter_mut().enumerate() {
        *weight = pareto.quantile((place as f64 + 0.5) / count).ln_1p().min(largest);
    }
    pareto.shape
}
