//! The true log density, as a function of the sum of the trees.

use super::layout::Layout;
use arboleda_model::Conditional;
use arboleda_simd as simd;

pub(super) struct Truth<'a> {
    density: Conditional<'a>,
    center: &'a [f64],
    /// By row: the linear predictor less the forest, and room for the predictor.
    offset: &'a [f64],
    predictor: &'a mut [f64],
    /// Its value at the chain's state.
    pub current: f64,
}

impl<'a> Truth<'a> {
    /// `predictor` has its value at the chain's state.
    pub fn new(
        mut density: Conditional<'a>,
        center: &'a [f64],
        offset: &'a [f64],
        predictor: &'a mut [f64],
    ) -> Self {
        Self { current: density.log_density(predictor), density, center, offset, predictor }
    }

    pub fn at(&mut self, layout: &Layout<'_>, fit: &[f64]) -> f64 {
        self.predict(layout, fit);
        self.density.log_density(self.predictor)
    }

    /// As [`at`](Self::at), and writes the `gradient` by row.
    pub fn gradient(&mut self, layout: &Layout<'_>, fit: &[f64], gradient: &mut [f64]) -> f64 {
        self.predict(layout, fit);
        self.density.gradient(self.predictor, gradient)
    }

    /// It rounds as the chain's value of the forest does, since a scale may be small enough for the
    /// last bit to decide a proposal.
    fn predict(&mut self, layout: &Layout<'_>, fit: &[f64]) {
        layout.forest_values(fit, self.center, self.predictor);
        simd::add_scaled(self.predictor, 1.0, self.offset);
    }
}
