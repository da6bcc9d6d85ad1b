//! R-hat, effective sample size and Monte Carlo error of one scalar's chains.

mod autocovariance;
mod elements;
mod ess;
mod estimator;
mod moments;
mod ranking;
mod tails;

use ndarray::{ArrayView2, Axis};

pub(crate) use elements::{map_elements, map_numbered, map_series};
pub(crate) use estimator::{Estimator, MIN_DRAWS, Mixing};
pub(crate) use moments::{log_mean_exp, mean, variance};
pub(crate) use ranking::Ranking;
pub(crate) use tails::least;

/// Rank-normalised split R-hat of chain × draw values: the larger of the bulk and the folded one.
///
/// It is near 1 when the chains, and the halves of each, agree in location and in scale.
pub fn rhat(draws: ArrayView2<'_, f64>) -> f64 {
    of_scalar(draws, Estimator::rhat)
}

/// The effective sample size for the centre of the distribution, of chain × draw values.
pub fn ess_bulk(draws: ArrayView2<'_, f64>) -> f64 {
    of_scalar(draws, Estimator::ess_bulk)
}

/// The smaller effective sample size of the 5% and 95% quantiles, of chain × draw values.
pub fn ess_tail(draws: ArrayView2<'_, f64>) -> f64 {
    of_scalar(draws, Estimator::ess_tail)
}

/// The Monte Carlo standard error of the mean of chain × draw values.
pub fn mcse_mean(draws: ArrayView2<'_, f64>) -> f64 {
    of_scalar(draws, Estimator::mcse_mean)
}

/// The Monte Carlo standard error of the standard deviation of chain × draw values.
pub fn mcse_sd(draws: ArrayView2<'_, f64>) -> f64 {
    of_scalar(draws, Estimator::mcse_sd)
}

fn of_scalar(draws: ArrayView2<'_, f64>, statistic: fn(&mut Estimator, &[f64]) -> f64) -> f64 {
    map_series(draws.insert_axis(Axis(2)), statistic)[0]
}
