//! What the draws are precise enough for: their Monte Carlo error against the spread that matters.

use std::fmt;

use ndarray::{Array3, ArrayView3, Axis};
use rayon::prelude::*;

use crate::Convergence;
use crate::convergence::RowState;

/// An error of this share of the spread adds half a percent to the whole uncertainty.
const TOLERATED_ERROR: f64 = 0.1;
/// Rows are averaged in this many parts along each predictor.
const PARTS: usize = 4;

/// What a fit is asked for, from the least demanding on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Purpose {
    /// New observations in rows like the fitted ones, and their intervals.
    Predictions,
    /// The mean of a per-row variable over many rows, as in a partial dependence.
    Averages,
    /// The value of a per-row variable in one row, and its interval.
    SingleRows,
}

/// Whether the draws are precise enough for one purpose. It prints as a sentence or two.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reliance {
    /// What they are asked for.
    pub purpose: Purpose,
    /// For single rows, whether all are within the [`Limits`](crate::Limits). Otherwise whether
    /// the error is at most 0.1.
    pub is_reliable: bool,
    /// The largest Monte Carlo error, in posterior standard deviations. For predictions it is in
    /// predictive ones, and the worst 1% of the rows are left out.
    pub error: f64,
}

impl Reliance {
    pub(super) fn new(purpose: Purpose, convergence: &Convergence, chains: usize) -> Self {
        let mut errors = errors(convergence, chains);
        errors.sort_unstable_by(|a, b| b.total_cmp(a));
        // Predictive draws are mostly noise, so their worst rows are so by chance.
        let passed_over = if purpose == Purpose::Predictions { errors.len() / 100 } else { 0 };
        let error = errors.get(passed_over).copied().unwrap_or(0.0);
        let is_reliable = match purpose {
            Purpose::SingleRows => convergence.converged().all(|passed| passed),
            _ => error <= TOLERATED_ERROR && convergence.count(RowState::NotFinite) == 0,
        };
        Self { purpose, is_reliable, error }
    }

    /// Takes in the result for another variable.
    pub(super) fn join(&mut self, other: Self) {
        self.is_reliable &= other.is_reliable;
        self.error = self.error.max(other.error);
    }
}

/// The Monte Carlo error of each value that moves, in its own standard deviations: the larger of
/// what its ESS implies and of what the disagreement of the half chains does. R-hat sees
/// disagreement in spread too, and 1 - 1 / R-hat² is the share of the variance between them.
fn errors(convergence: &Convergence, chains: usize) -> Vec<f64> {
    let halves = 2.0 * chains as f64;
    let error = |(ess, rhat): (&f64, &f64)| ess.recip().max((1.0 - rhat.powi(-2)) / halves).sqrt();
    let errors = convergence.ess().iter().zip(convergence.rhat()).map(error);
    errors.filter(|error| !error.is_nan()).collect()
}

/// The mean of chain × draw × row values over all rows, and over the quarters of each predictor.
/// The data pin down the first so well that it would pass in almost any fit.
pub(super) fn averages(draws: ArrayView3<'_, f64>, predictors: &[Vec<f64>]) -> Array3<f64> {
    let (chains, length, rows) = draws.dim();
    let mut sets = vec![Vec::from_iter(0..rows)];
    for predictor in predictors {
        let mut order = Vec::from_iter(0..rows.min(predictor.len()));
        order.sort_by(|&a, &b| predictor[a].total_cmp(&predictor[b]));
        sets.extend(order.chunks(rows.div_ceil(PARTS).max(1)).map(<[_]>::to_vec));
    }
    let of_draw = |index: usize| {
        let values = draws.index_axis(Axis(0), index / length);
        let values = values.row(index % length).to_vec();
        let mean = move |set: &Vec<usize>| {
            set.iter().map(|&row| values[row]).sum::<f64>() / set.len() as f64
        };
        sets.iter().map(mean)
    };
    let means = (0..chains * length).into_par_iter().flat_map_iter(of_draw).collect();
    Array3::from_shape_vec((chains, length, sets.len()), means).expect("each draw has every mean")
}

impl fmt::Display for Reliance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (subject, spread) = match self.purpose {
            Purpose::Predictions => ("Predictions", "predictive"),
            Purpose::Averages => ("Averages over rows", "posterior"),
            Purpose::SingleRows => ("Single rows", "posterior"),
        };
        let answer = if self.is_reliable { "yes" } else { "no" };
        let percent = (100.0 * self.error).ceil();
        write!(
            out,
            "{subject}: {answer}. Monte Carlo error is up to {percent}% of the {spread} sd."
        )
    }
}
