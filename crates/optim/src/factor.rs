//! A set of rows compressed to a triangle with the same mean squared error for every theta.
//!
//! With `A = [1, X, y] / sqrt(m) = QR` and `w = (theta, -1)`, the cost is `|Aw|² = |Rw|²`, so
//! neither it nor its gradient needs the rows again. `A'A` would serve too, but a cost computed
//! from it cancels to noise, or below zero, when the fit is close.

use crate::data::{Data, Units};
use crate::vector::{add_scaled, dot};

/// Rows absorbed at a time: few enough to stay in the fastest cache.
const BLOCK: usize = 128;
/// A sum of squares below this has lost its precision to underflow.
const NEGLIGIBLE: f64 = 1e-290;
/// A column whose standard deviation is a smaller share of its mean varies only by rounding.
const CONSTANT: f64 = 1e-14;
/// A column with a smaller share of its variance left by the earlier ones is collinear with them.
const COLLINEAR: f64 = 1e-20;

/// The upper triangle `R`. Column `j` holds its `j + 1` entries down to the diagonal.
#[derive(Clone)]
pub(crate) struct Factor {
    columns: Vec<Vec<f64>>,
    units: Units,
}

/// What the exact solution tells about a problem.
pub(crate) struct Optimum {
    /// The least-squares cost.
    pub cost: f64,
    /// The least variance that a predictor has apart from the earlier ones, collinear ones aside.
    /// It stands in for the smallest eigenvalue of `X'X / m`.
    pub least_variance: f64,
    /// Whether there is one solution: no predictor is constant, or collinear with others.
    pub is_unique: bool,
}

impl Factor {
    /// Compresses `rows`, of which there is at least one, in a single pass.
    pub fn new(data: Data, rows: &[usize]) -> Self {
        let width = data.width();
        let mut row = vec![0.0; width];
        // Measuring from the first row keeps the precision of columns far from zero.
        let mut units = Units::raw(width);
        data.read(rows[0], &units, &mut row);
        units.center[1..].copy_from_slice(&row[1..]);

        let columns = (1..=width).map(|length| vec![0.0; length]).collect();
        let mut factor = Self { columns, units };
        let mut block = vec![[0.0; BLOCK]; width];
        for rows in rows.chunks(BLOCK) {
            if rows.len() < BLOCK {
                block.fill([0.0; BLOCK]);
            }
            for (slot, &index) in rows.iter().enumerate() {
                data.read(index, &factor.units, &mut row);
                for (column, &value) in block.iter_mut().zip(&row) {
                    column[slot] = value;
                }
            }
            factor.absorb(&mut block);
        }
        let root = (rows.len() as f64).sqrt();
        for entry in factor.columns.iter_mut().flatten() {
            *entry /= root;
        }
        factor
    }

    /// Folds the columns of `block` into the triangle, by one Householder reflection each.
    fn absorb(&mut self, block: &mut [[f64; BLOCK]]) {
        for j in 0..block.len() {
            let (done, later) = block.split_at_mut(j + 1);
            let below = &done[j];
            let squares = dot(below, below);
            if squares < NEGLIGIBLE {
                continue;
            }
            let diagonal = self.columns[j][j];
            let norm = (diagonal * diagonal + squares).sqrt().copysign(diagonal);
            let head = diagonal + norm;
            let scale = -1.0 / (norm * head);
            self.columns[j][j] = -norm;
            for (column, rest) in self.columns[j + 1..].iter_mut().zip(later) {
                let weight = scale * (head * column[j] + dot(below, rest));
                column[j] += weight * head;
                add_scaled(rest, weight, below);
            }
        }
    }

    /// The units in which every column has mean 0 and variance 1. A constant predictor gets a
    /// gain of 0, and so a coefficient of 0.
    pub fn standard_units(&self) -> Units {
        let mut units = self.units.clone();
        let response = self.columns.len() - 1;
        for (j, column) in self.columns.iter().enumerate().skip(1) {
            units.center[j] += column[0] / self.columns[0][0] / self.units.gain[j];
            let sd = dot(&column[1..], &column[1..]).sqrt() / self.units.gain[j];
            units.gain[j] = if sd > CONSTANT * units.center[j].abs() {
                1.0 / sd
            } else if j == response {
                1.0
            } else {
                0.0
            };
        }
        units
    }

    /// The factor of the same rows in other units.
    pub fn in_units(&self, units: &Units) -> Self {
        let mut columns = self.columns.clone();
        for (j, column) in columns.iter_mut().enumerate().skip(1) {
            let shift = (self.units.center[j] - units.center[j]) * self.units.gain[j];
            column[0] += shift * self.columns[0][0];
            for entry in column {
                *entry *= units.gain[j] / self.units.gain[j];
            }
        }
        let units = units.clone();
        Self { columns, units }
    }

    /// Writes `R * weights`, which has the length of the residuals of all the rows.
    fn residuals(&self, weights: &[f64], out: &mut [f64]) {
        out.fill(0.0);
        for (column, &weight) in self.columns.iter().zip(weights) {
            add_scaled(out, weight, column);
        }
    }

    /// The mean squared error of `weights = (theta, -1)`.
    pub fn cost(&self, weights: &[f64]) -> f64 {
        let mut residuals = vec![0.0; self.columns.len()];
        self.residuals(weights, &mut residuals);
        dot(&residuals, &residuals)
    }

    /// Writes `(2/m) X'(X theta - y)` to the start of `out`, which is as long as `weights`.
    pub fn gradient(&self, weights: &[f64], out: &mut [f64]) {
        self.residuals(weights, out);
        // Entry j needs only the residuals up to j, so going backwards can overwrite them.
        for (j, column) in self.columns.iter().enumerate().rev() {
            out[j] = 2.0 * dot(column, &out[..=j]);
        }
    }

    /// The largest eigenvalue of `X'X / m`, by power iteration.
    pub fn largest_eigenvalue(&self) -> f64 {
        let parameters = self.columns.len() - 1;
        // No symmetry of the data makes this start orthogonal to the leading eigenvector.
        let mut direction: Vec<f64> = (1..=parameters).map(|j| (j as f64).sin()).collect();
        let mut image = vec![0.0; parameters + 1];
        let mut largest = 0.0;
        for _ in 0..50 {
            self.gradient(&direction, &mut image);
            largest = (image[..parameters].iter()).fold(0.0, |top, entry| entry.abs().max(top));
            for (direction, image) in direction.iter_mut().zip(&image) {
                *direction = image / largest;
            }
        }
        largest / 2.0
    }

    /// Solves the least-squares problem by Gram-Schmidt. The triangle's last entry is not the
    /// answer, because each collinear column takes an arbitrary part of the residual with it.
    pub fn optimum(&self) -> Optimum {
        let width = self.columns.len();
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let mut optimum = Optimum { cost: 0.0, least_variance: 1.0, is_unique: true };
        for (j, column) in self.columns.iter().enumerate() {
            let mut rest = column.clone();
            for unit in &basis {
                let along = dot(unit, &rest[..unit.len()]);
                add_scaled(&mut rest, -along, unit);
            }
            let variance = dot(&rest, &rest);
            if j == width - 1 {
                optimum.cost = variance;
            } else if variance > COLLINEAR * dot(&column[1..], &column[1..]) {
                optimum.least_variance = optimum.least_variance.min(variance);
                basis.push(rest.iter().map(|entry| entry / variance.sqrt()).collect());
            } else {
                optimum.is_unique = false;
            }
        }
        optimum
    }
}
