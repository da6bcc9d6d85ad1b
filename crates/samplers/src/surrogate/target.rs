//! The model's own log density, as a function of the sum of the trees.

use super::layout::Layout;
use arboleda_model::Conditional;
use arboleda_simd as simd;

pub(crate) struct Target<'a> {
    pub density: Conditional<'a>,
    pub center: &'a [f64],
    /// By row: the linear predictor less the forest, and room for the predictor.
    pub offset: &'a [f64],
    pub predictor: &'a mut [f64],
}

impl Target<'_> {
    pub fn at(&mut self, layout: &Layout, fit: &[f64]) -> f64 {
        self.predict(layout, fit);
        self.density.log_density(self.predictor)
    }

    /// As [`at`](Self::at), and writes the `gradient` by row.
    pub fn gradient(&mut self, layout: &Layout, fit: &[f64], gradient: &mut [f64]) -> f64 {
        self.predict(layout, fit);
        self.density.gradient(self.predictor, gradient)
    }

    /// It rounds as the chain's value of the forest does, since a scale may be small enough for the
    /// last bit to decide a proposal.
    fn predict(&mut self, layout: &Layout, fit: &[f64]) {
        layout.forest_values(fit, self.center, self.predictor);
        simd::add_scaled(self.predictor, 1.0, self.offset);
    }
}
