//! Coordinates in which the outputs of shared trees are independent.
//!
//! The surrogate gives every row the same curvature matrix, times the row's weight. A *whitened output* is a
//! combination of the outputs such that both that matrix and the leaves' prior are diagonal, the
//! first with ones. The curvature of a softmax, for one, is far from diagonal in the outputs.

use super::eigen::diagonalize;

/// A direction that the data do not see is given this much curvature, relative to the prior's.
const FLATTEST: f64 = 1e-14;
/// The most curvature of all rows together, relative to the prior's, that rounding leaves the
/// algebra of a block accurate for. At 1e12, leaves that cancel in the sum come out thousands of
/// standard deviations too large.
const SHARPEST: f64 = 1e10;

/// Matrices have a row for each whitened output and a column for each output.
#[derive(Clone, Debug, Default)]
pub(crate) struct Whitening {
    /// A whitened output's value from the outputs' values.
    pub from_outputs: Vec<f64>,
    /// The outputs' values for a unit of each whitened output.
    pub to_outputs: Vec<f64>,
    /// The prior precision of a leaf in each whitened output.
    pub precisions: Vec<f64>,
    /// The share of each whitened output's curvature that is kept.
    pub kept: Vec<f64>,
    /// Whether any curvature had to be raised or lowered.
    pub is_clamped: bool,
    matrix: Vec<f64>,
}

impl Whitening {
    /// Whether the likelihood is sharper than the surrogate may be.
    pub fn is_widened(&self) -> bool {
        self.kept.iter().any(|&kept| kept < 1.0)
    }

    /// Turns leaves' values by output into their values by whitened output.
    pub fn enter(&self, leaves: &mut [f64], scratch: &mut [f64]) {
        let size = self.precisions.len();
        transform(leaves, scratch, size, |to, from| self.from_outputs[to * size + from]);
    }

    /// Turns them back.
    pub fn leave(&self, leaves: &mut [f64], scratch: &mut [f64]) {
        let size = self.precisions.len();
        transform(leaves, scratch, size, |to, from| self.to_outputs[from * size + to]);
    }

    /// Sets them for `sharpness` times the `curvature`.
    pub fn set(&mut self, curvature: &[f64], sharpness: f64, leaf_sd: &[f64], rows: usize) {
        let size = leaf_sd.len();
        let scaled =
            |(i, entry): (usize, &f64)| sharpness * entry * leaf_sd[i / size] * leaf_sd[i % size];
        self.matrix.clear();
        self.matrix.extend(curvature.iter().enumerate().map(scaled));
        diagonalize(&mut self.matrix, &mut self.to_outputs, size);
        self.from_outputs.clone_from(&self.to_outputs);
        self.precisions.clear();
        self.kept.clear();
        self.is_clamped = false;
        for whitened in 0..size {
            let measured = self.matrix[whitened * (size + 1)].abs();
            let eigenvalue = measured.max(FLATTEST).min(SHARPEST / rows as f64);
            self.kept.push((eigenvalue / measured).min(1.0));
            self.is_clamped |= eigenvalue != measured;
            self.precisions.push(eigenvalue.recip());
            for (output, sd) in leaf_sd.iter().enumerate() {
                self.from_outputs[whitened * size + output] *= eigenvalue.sqrt() / sd;
                self.to_outputs[whitened * size + output] *= sd / eigenvalue.sqrt();
            }
        }
    }
}

/// Multiplies each vector of `size` values by the matrix with these entries.
fn transform(
    vectors: &mut [f64],
    scratch: &mut [f64],
    size: usize,
    entry: impl Fn(usize, usize) -> f64,
) {
    let old = &mut scratch[..size];
    for vector in vectors.chunks_mut(size) {
        old.copy_from_slice(vector);
        for (to, value) in vector.iter_mut().enumerate() {
            *value = old.iter().enumerate().map(|(from, old)| entry(to, from) * old).sum();
        }
    }
}
