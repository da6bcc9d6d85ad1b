//! What the whole forest leaves of the rows under the surrogate.
//!
//! No tree is ever taken out of them, so they stay the size of the noise however large the leaves
//! are, and single precision is enough. They are computed afresh for each proposal. Their
//! rounding, about 1e-7 of the noise in a row, is the one error that the Metropolis-Hastings step does not see.

use crate::Random;
use crate::hard::rows::Rows;
use crate::surrogate::Surrogate;
use arboleda_model::Bins;
use arboleda_simd::{self as simd, Aligned, WORD, single};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The surrogate's gradient. The leaf values that go with it are by whitened output.
pub(super) struct Residuals<'a> {
    surrogate: &'a Surrogate,
    bins: &'a Bins,
    /// By output and place.
    pub values: &'a mut [f32],
}

impl<'a> Residuals<'a> {
    /// The residuals of trees that sum to `fit`, kept in `values`.
    pub fn new(
        surrogate: &'a Surrogate,
        bins: &'a Bins,
        fit: &[f64],
        values: &'a mut Aligned<f32>,
        scratch: &mut Aligned<f64>,
    ) -> Self {
        scratch.resize(fit.len());
        values.resize(fit.len());
        surrogate.residuals(fit, scratch);
        surrogate.layout.workers.update(values, |word, values| {
            let doubles = &scratch[word * WORD..];
            values.iter_mut().zip(doubles).for_each(|(single, &double)| *single = double as f32);
        });
        Self { surrogate, bins, values }
    }

    pub fn layout(&self) -> Rows<'a> {
        Rows { layout: &self.surrogate.layout, bins: self.bins }
    }

    /// The prior precision of a leaf in each output.
    pub fn precisions(&self) -> &'a [f64] {
        &self.surrogate.whitening.precisions
    }

    #[inline]
    pub fn overlap(&self, a: &[u64], b: &[u64]) -> f64 {
        let (layout, mut sum) = (&self.surrogate.layout, [0.0]);
        layout.workers.fine().sum(a.len(), &mut sum, |words, sum| {
            sum[0] = simd::overlap(&a[words.clone()], &b[words.clone()], &layout.weights[words]);
        });
        sum[0]
    }

    #[inline]
    pub fn sum(&self, output: usize, rows: &[u64]) -> f64 {
        let (values, mut sum) = (&self.values[output * rows.len() * WORD..], [0.0]);
        self.layout().workers.fine().sum(rows.len(), &mut sum, |words, sum| {
            sum[0] = single::masked_sum(&rows[words.clone()], &values[words.start * WORD..]);
        });
        sum[0]
    }

    /// Follows a rise of the forest at `rows`.
    #[inline]
    pub fn raise(&mut self, output: usize, rows: &[u64], amount: f64) {
        let (places, weights) = (rows.len() * WORD, &self.surrogate.layout.half_weights);
        self.layout().workers.fine().update(
            &mut self.values[output * places..][..places],
            |word, values| {
                single::masked_add(values, &rows[word..], &weights[word..], (-2.0 * amount) as f32);
            },
        );
    }

    /// Redraws the `values` of the leaf with these `rows`, by Adler's (1981) overrelaxation: they
    /// go past their conditional mean by a `share` of their distance from it. That is reversible,
    /// and crosses the ridges between overlapping trees sooner than fresh draws do.
    pub fn relax(&mut self, rows: &[u64], values: &mut [f64], share: f64, rng: &mut Random) {
        let weight = self.overlap(rows, rows);
        for (output, (value, precision)) in values.iter_mut().zip(self.precisions()).enumerate() {
            let variance = (weight + precision).recip();
            let noise =
                ((1.0 - share * share) * variance).sqrt() * rng.sample::<f64, _>(StandardNormal);
            let to_mean = variance * (self.sum(output, rows) - precision * *value);
            let change = (1.0 + share) * to_mean + noise;
            self.raise(output, rows, change);
            *value += change;
        }
    }
}
