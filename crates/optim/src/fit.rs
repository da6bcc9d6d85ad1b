//! The result of a descent: the model, its history and why it stopped.

use std::fmt;

use ndarray::{Array1, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::data::check_predictors;

/// `y = intercept + coefficients . x`, in the user's units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    /// The prediction where every predictor is 0.
    pub intercept: f64,
    /// One for each predictor.
    pub coefficients: Vec<f64>,
}

impl LinearModel {
    /// The intercept, and then the coefficients.
    pub fn theta(&self) -> impl Iterator<Item = f64> {
        std::iter::once(self.intercept).chain(self.coefficients.iter().copied())
    }

    /// The prediction for each row of `x`.
    ///
    /// # Errors
    /// If `x` has another number of predictors, or a value that is not finite.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Array1<f64>, Error> {
        if x.ncols() != self.coefficients.len() {
            return Err(Error::PredictorCount {
                expected: self.coefficients.len(),
                found: x.ncols(),
            });
        }
        check_predictors(x)?;
        Ok(x.dot(&ArrayView1::from(&self.coefficients)) + self.intercept)
    }
}

/// Theta and its costs after some number of steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snapshot {
    /// The number of updates so far; 0 is the start.
    pub step: usize,
    /// Theta.
    pub model: LinearModel,
    /// The mean squared error over all training rows.
    pub training_cost: f64,
    /// The mean squared error over all validation rows, if there are any.
    pub validation_cost: Option<f64>,
}

/// Why a descent stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stop {
    /// It took all its iterations or epochs.
    Completed,
    /// The training cost came within the tolerance of its minimum.
    Tolerance,
    /// The validation cost stopped falling.
    Validation,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Completed => "it took all its steps",
            Self::Tolerance => "the training cost came within the tolerance of its minimum",
            Self::Validation => "the validation cost stopped falling",
        })
    }
}

/// A finished descent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fit {
    /// The last model or, with a [patience](crate::Descent::patience), the one that validated best.
    pub model: LinearModel,
    /// The model's mean squared error on the training rows.
    pub training_cost: f64,
    /// The model's mean squared error on the validation rows, if there are any.
    pub validation_cost: Option<f64>,
    /// The lowest training cost that any theta has.
    pub least_squares_cost: f64,
    /// Whether the training cost is within the tolerance of the least-squares cost. With no
    /// tolerance set, that is 0.001% for batch and 1% for the other methods.
    pub converged: bool,
    /// Why the run stopped.
    pub stop: Stop,
    /// The number of updates made.
    pub steps: usize,
    /// Every step up to 1,000, then steps 1% apart, and the last: always fewer than 5,000.
    pub history: Vec<Snapshot>,
    /// The indices of the rows held out for validation, ascending.
    pub validation_rows: Vec<usize>,
}
