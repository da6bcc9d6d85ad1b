//! Leave-one-out cross-validation by Pareto-smoothed importance sampling (PSIS-LOO).

mod comparison;
mod pareto;
mod psis;

use std::fmt;

use ndarray::ArrayView3;

pub use comparison::{ComparedFit, Comparison};
pub use psis::PointwiseLoo;

use crate::Error;
use crate::chains::{map_numbered, map_series, mean};
use crate::text::fixed;

/// Above this Pareto k no practical number of draws makes the estimate reliable.
const MAX_PARETO_K: f64 = 0.7;

/// How well a fit predicts observations that it has not seen (Vehtari, Gelman and Gabry 2017).
///
/// Observations are added in chunks, and three numbers are kept for each.
///
/// ```
/// use arboleda_diagnostics::Loo;
/// use ndarray::{Array3, Axis};
///
/// let log_likelihood = Array3::from_shape_fn((4, 100, 30), |(chain, draw, row)| {
///     -1.0 - 0.1 * ((100 * chain + draw + row) as f64).sin()
/// });
/// let mut loo = Loo::new(1.0)?;
/// for chunk in log_likelihood.axis_chunks_iter(Axis(2), 10) {
///     loo.add(chunk)?;
/// }
/// assert!((loo.elpd() + 30.0).abs() < 0.1 && loo.warning().is_none());
/// # Ok::<(), arboleda_diagnostics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Loo {
    relative_efficiency: f64,
    draws: Option<usize>,
    pointwise: Vec<PointwiseLoo>,
}

impl Loo {
    /// Starts with no observations. The [`relative_efficiency`] of the draws is 1 if they are independent.
    pub fn new(relative_efficiency: f64) -> Result<Self, Error> {
        if !(relative_efficiency.is_finite() && relative_efficiency > 0.0) {
            return Err(Error::OutOfRange {
                setting: "the relative efficiency",
                value: relative_efficiency,
                allowed: "positive and finite",
            });
        }
        Ok(Self { relative_efficiency, draws: None, pointwise: Vec::new() })
    }

    /// Adds observations, from their chain × draw × observation log likelihoods. On an error none is added.
    pub fn add(&mut self, log_likelihood: ArrayView3<'_, f64>) -> Result<(), Error> {
        self.add_weighted(log_likelihood, &vec![1.0; log_likelihood.dim().2])
    }

    /// Adds observations that each count as often as their weight, from their log densities.
    #[doc(hidden)]
    pub fn add_weighted(
        &mut self,
        log_likelihood: ArrayView3<'_, f64>,
        weights: &[f64],
    ) -> Result<(), Error> {
        let (chains, length, _) = log_likelihood.dim();
        let found = chains * length;
        if found < psis::MIN_DRAWS {
            return Err(Error::TooFewDraws { task: "LOO", needed: psis::MIN_DRAWS, found });
        }
        if let Some(expected) = self.draws
            && expected != found
        {
            return Err(Error::UnequalDraws { expected, found });
        }
        let tail_length = psis::tail_length(found, self.relative_efficiency);
        let estimates = map_numbered(
            log_likelihood,
            || (),
            |(), element, series| {
                let is_finite = series.iter().fold(true, |all, value| all & value.is_finite());
                is_finite.then(|| psis::leave_out(series, weights[element], tail_length))
            },
        );
        if let Some(place) = estimates.iter().position(Option::is_none) {
            return Err(Error::LogLikelihoodNotFinite { index: self.pointwise.len() + place });
        }
        self.draws = Some(found);
        self.pointwise.extend(estimates.into_iter().flatten());
        Ok(())
    }

    /// The estimate for each observation, in the order they were added.
    pub fn pointwise(&self) -> &[PointwiseLoo] {
        &self.pointwise
    }

    /// The expected log predictive density, summed over observations. Higher is better.
    pub fn elpd(&self) -> f64 {
        self.pointwise.iter().map(|point| point.weight * point.elpd).sum()
    }

    /// The standard error of [`elpd`](Self::elpd), from the variance with n − 1.
    pub fn se(&self) -> f64 {
        se_of_sum(self.pointwise.iter().map(|point| (point.weight, point.elpd)))
    }

    /// The effective number of parameters.
    pub fn p_loo(&self) -> f64 {
        self.pointwise.iter().map(|point| point.weight * (point.lppd - point.elpd)).sum()
    }

    /// The highest Pareto k that can be trusted with S draws: 1 − 1 / log₁₀ S, and at most 0.7.
    pub fn pareto_k_limit(&self) -> f64 {
        self.draws
            .map_or(MAX_PARETO_K, |draws| MAX_PARETO_K.min(1.0 - 1.0 / (draws as f64).log10()))
    }

    /// The observations whose Pareto k is above the limit, counted from 0.
    pub fn unreliable(&self) -> impl Iterator<Item = usize> {
        let limit = self.pareto_k_limit();
        (0..self.pointwise.len()).filter(move |&index| self.pointwise[index].pareto_k > limit)
    }

    /// What to tell the user if any observation is unreliable.
    pub fn warning(&self) -> Option<String> {
        let k = |index: usize| self.pointwise[index].pareto_k;
        let worst = self.unreliable().max_by(|&a, &b| k(a).total_cmp(&k(b)))?;
        Some(format!(
            "Pareto k is above {:.2} for {} of {} observations, and highest for observation {} ({:.2}). \
             The fit leans heavily on these, so elpd may be too high. Check them for errors, try a \
             likelihood with heavier tails, or score on held-out data.",
            self.pareto_k_limit(),
            self.unreliable().count(),
            self.pointwise.len(),
            worst + 1,
            k(worst),
        ))
    }
}

impl fmt::Display for Loo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "elpd_loo {:.1} (standard error {}), p_loo {:.1}",
            self.elpd(),
            fixed(self.se(), 1),
            self.p_loo()
        )?;
        self.warning().map_or(Ok(()), |warning| write!(out, "\n{warning}"))
    }
}

/// The effective sample size of the mean as a share of the draws, averaged over all elements of the
/// posterior's chain × draw × element variables.
///
/// This is what ArviZ's `loo` uses by default; like it, this gives 1 for a constant or a single chain.
pub fn relative_efficiency<'a>(posterior: impl IntoIterator<Item = ArrayView3<'a, f64>>) -> f64 {
    let shares: Vec<f64> = (posterior.into_iter())
        .filter(|draws| draws.dim().0 > 1)
        .flat_map(|draws| {
            map_series(draws, |estimator, series| estimator.ess_mean(series) / series.len() as f64)
        })
        .map(|share| if share.is_nan() { 1.0 } else { share })
        .collect();
    if shares.is_empty() { 1.0 } else { mean(&shares) }
}

/// For terms that each come with how often they count.
fn se_of_sum(terms: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let count: f64 = terms.clone().map(|(weight, _)| weight).sum();
    let mean = terms.clone().map(|(weight, term)| weight * term).sum::<f64>() / count;
    let squares: f64 = terms.map(|(weight, term)| weight * (term - mean).powi(2)).sum();
    (count / (count - 1.0) * squares).sqrt()
}
