//! The least-squares problem in the units that the descent works in.

use crate::data::{Data, Units};
use crate::factor::{Factor, Optimum};
use crate::vector::dot;
use crate::{LinearModel, Snapshot};

/// The share of the response's variance below which a cost counts as zero.
const EXACT: f64 = 1e-18;

/// Both sides of the split. Parameters are `weights = (theta, -1)` in `units`, so that a row's
/// residual is its inner product with them.
pub(crate) struct Problem<'a> {
    pub data: Data<'a>,
    pub rows: Vec<usize>,
    pub units: Units,
    pub training: Factor,
    validation: Option<Factor>,
    optimum: Optimum,
    /// The variance of the response, or 1 if it is constant.
    pub variance: f64,
}

impl<'a> Problem<'a> {
    pub fn new(data: Data<'a>, rows: Vec<usize>, held_out: &[usize], standardise: bool) -> Self {
        let factor = Factor::new(data, &rows);
        let standard = factor.standard_units();
        let variance = standard.gain[data.width() - 1].powi(-2);
        let optimum = factor.in_units(&standard).optimum();
        let units = if standardise { standard } else { Units::raw(data.width()) };
        Self {
            data,
            rows,
            training: factor.in_units(&units),
            validation: (!held_out.is_empty())
                .then(|| Factor::new(data, held_out).in_units(&units)),
            units,
            optimum,
            variance,
        }
    }

    pub fn least_squares_cost(&self) -> f64 {
        self.optimum.cost * self.variance
    }

    /// Whether the training rows determine every coefficient.
    pub fn is_determined(&self) -> bool {
        self.optimum.is_unique
    }

    pub fn least_variance(&self) -> f64 {
        self.optimum.least_variance
    }

    /// Whether `cost` exceeds the least-squares cost by no more than the share `tolerance`.
    pub fn is_within(&self, tolerance: f64, cost: f64) -> bool {
        cost <= (1.0 + tolerance) * self.least_squares_cost() + EXACT * self.variance
    }

    /// Half the largest rate at which a step on `batch` rows does not overshoot on average, and for
    /// one row the rate at which no step overshoots. The curvature that a batch sees lies between
    /// that of the longest row and that of all rows, by the variance of a sample mean.
    pub fn safe_rate(&self, batch: usize) -> f64 {
        let all_rows = 2.0 * self.training.largest_eigenvalue();
        let rows = self.rows.len();
        if batch >= rows {
            return 0.5 / all_rows;
        }
        let mut row = vec![0.0; self.data.width()];
        let mut longest: f64 = 0.0;
        for &index in &self.rows {
            self.data.read(index, &self.units, &mut row);
            let predictors = &row[..row.len() - 1];
            longest = longest.max(dot(predictors, predictors));
        }
        let noise = (rows - batch) as f64 / (batch as f64 * (rows - 1) as f64);
        0.5 / (noise * longest + (1.0 - noise) * all_rows)
    }

    /// The model and its costs, in the user's units.
    pub fn snapshot(&self, step: usize, weights: &[f64]) -> Snapshot {
        let Units { center, gain } = &self.units;
        let response = self.data.width() - 1;
        let scale = 1.0 / gain[response];
        let coefficients: Vec<f64> = (1..response)
            // Adding zero turns the -0 of a constant predictor into 0.
            .map(|j| weights[j] * gain[j] * scale + 0.0)
            .collect();
        let at_center = center[response] + weights[0] * scale;
        let cost = |factor: &Factor| factor.cost(weights) * scale * scale;
        Snapshot {
            step,
            model: LinearModel {
                intercept: at_center - dot(&coefficients, &center[1..response]),
                coefficients,
            },
            training_cost: cost(&self.training),
            validation_cost: self.validation.as_ref().map(cost),
        }
    }
}
