//! ESS and R-hat for every row of a variable, and the limits that they are held to.

use ndarray::ArrayView3;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::chains::{MIN_DRAWS, map_series};

const ESS_PER_CHAIN: f64 = 100.0;
const SCALAR_RHAT: f64 = 1.01;
/// The spread of R-hat that is assumed for rows that have converged.
const RHAT_SD: f64 = 0.005;
/// The chance that all such rows then pass together.
const ALL_ROWS_PASS: f64 = 0.99;

/// What counts as converged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The lowest bulk ESS that passes: 100 a chain.
    pub ess: f64,
    /// The highest R-hat that passes.
    pub rhat: f64,
}

impl Limits {
    /// The limits for a scalar, with an R-hat of 1.01.
    pub fn scalar(chains: usize) -> Self {
        Self { ess: ESS_PER_CHAIN * chains as f64, rhat: SCALAR_RHAT }
    }

    /// The limits for each of many rows. The largest of many R-hats is high by chance alone, so the
    /// limit grows with their number: 1 + 0.005 Φ⁻¹(0.99^(1 / rows)).
    pub fn per_row(chains: usize, rows: usize) -> Self {
        let quantile = Normal::standard().inverse_cdf(ALL_ROWS_PASS.powf(1.0 / rows.max(1) as f64));
        Self { rhat: 1.0 + RHAT_SD * quantile, ..Self::scalar(chains) }
    }
}

/// How well each row of a variable has mixed.
#[derive(Clone, Debug, PartialEq)]
pub struct Convergence {
    ess: Vec<f64>,
    rhat: Vec<f64>,
    states: Vec<RowState>,
    pub(crate) limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowState {
    Measured,
    Constant,
    NotFinite,
    TooShort,
}

impl Convergence {
    /// Measures chain × draw × row values, the rows in parallel.
    pub fn new(draws: ArrayView3<'_, f64>) -> Self {
        let (chains, length, rows) = draws.dim();
        let (ess, rhat, states) = map_series(draws, |estimator, series| {
            let mixing = estimator.mixing(series);
            let state = if !mixing.rhat.is_nan() {
                RowState::Measured
            } else if series.iter().any(|value| !value.is_finite()) {
                RowState::NotFinite
            } else if chains == 0 || length < MIN_DRAWS {
                RowState::TooShort
            } else {
                RowState::Constant
            };
            (mixing.ess, mixing.rhat, state)
        })
        .into_iter()
        .collect();
        Self { ess, rhat, states, limits: Limits::per_row(chains, rows) }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.states.len()
    }

    /// Each row's bulk ESS, or NaN where it is undefined.
    pub fn ess(&self) -> &[f64] {
        &self.ess
    }

    /// Each row's R-hat, or NaN where it is undefined.
    pub fn rhat(&self) -> &[f64] {
        &self.rhat
    }

    /// The limits for this number of chains and rows.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// The lowest ESS of any row that has one, or NaN.
    pub fn min_ess(&self) -> f64 {
        self.ess.iter().copied().fold(f64::NAN, f64::min)
    }

    /// The median ESS of the rows that have one, or NaN.
    pub fn median_ess(&self) -> f64 {
        median(&self.ess)
    }

    /// The highest R-hat of any row that has one, or NaN.
    pub fn max_rhat(&self) -> f64 {
        self.rhat.iter().copied().fold(f64::NAN, f64::max)
    }

    /// Whether each row is within both limits. A constant row passes, having nothing to estimate.
    pub fn converged(&self) -> impl Iterator<Item = bool> {
        (0..self.rows()).map(|row| {
            self.states[row] == RowState::Constant
                || (self.ess[row] >= self.limits.ess && self.rhat[row] <= self.limits.rhat)
        })
    }

    /// The share of the rows that have converged, from 0 to 1, or NaN if there are none.
    pub fn share_converged(&self) -> f64 {
        self.converged().filter(|&passed| passed).count() as f64 / self.rows() as f64
    }

    pub(crate) fn count(&self, state: RowState) -> usize {
        self.states.iter().filter(|&&other| other == state).count()
    }
}

/// The median of the values that are not NaN, or NaN.
pub(crate) fn median(values: &[f64]) -> f64 {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let Some(last) = known.len().checked_sub(1) else { return f64::NAN };
    let (_, &mut lower, above) = known.select_nth_unstable_by(last / 2, f64::total_cmp);
    let upper =
        if last % 2 == 0 { lower } else { above.iter().copied().fold(f64::INFINITY, f64::min) };
    lower.midpoint(upper)
}
