//! A Gaussian surrogate for the likelihood, as a function of the sum of the trees.
//!
//! With `y` the sum in one [whitened output](super::whitening), a row adds `slope * y - weight * y² / 2`.
//! Nothing in it changes during a proposal.

use super::layout::Layout;
use super::whitening::Whitening;
use arboleda_simd::{self as simd, Aligned, WORD};

/// Per-row values go by place, output by output, whitened or not.
pub(crate) struct Surrogate {
    pub layout: Layout,
    pub whitening: Whitening,
    /// Each place's weight.
    pub weights: Aligned<f64>,
    /// It changes whenever they may have.
    pub edition: u64,
    /// By word: ones, or the rows' own weights while the layout has the ones.
    other_weights: Aligned<f64>,
    is_even: bool,
    slopes: Aligned<f64>,
    scratch: Aligned<f64>,
}

impl Surrogate {
    pub fn new(layout: Layout, outputs: usize) -> Self {
        let (zeros, mut ones) = (Aligned::zeros(outputs * layout.places()), layout.weights.clone());
        ones.fill(1.0);
        let mut surrogate = Self {
            weights: Aligned::zeros(layout.places()),
            layout,
            whitening: Whitening::default(),
            other_weights: ones,
            edition: 0,
            is_even: false,
            slopes: zeros.clone(),
            scratch: zeros,
        };
        surrogate.spread_weights();
        surrogate
    }

    /// Starts afresh in another `layout`.
    pub fn lay_out(&mut self, layout: Layout, outputs: usize) {
        *self = Self { edition: self.edition + 1, ..Self::new(layout, outputs) };
    }

    fn spread_weights(&mut self) {
        self.edition += 1;
        let words = self.weights.chunks_mut(WORD).zip(&*self.layout.weights);
        words.for_each(|(word, &weight)| word.fill(weight));
    }

    /// Gives all rows a weight of one, or gives them back their own.
    pub fn set_even(&mut self, is_even: bool) {
        if std::mem::replace(&mut self.is_even, is_even) != is_even {
            self.layout.exchange_weights(&mut self.other_weights);
            self.spread_weights();
        }
    }

    /// Gives it these [`residuals`](Self::residuals) where the trees sum to `fit`.
    pub fn set_residuals(&mut self, fit: &[f64], residuals: &[f64]) {
        let mut pulls = std::mem::take(&mut self.scratch);
        self.slopes.fill(0.0);
        self.residuals(fit, &mut pulls);
        simd::zip(&mut self.slopes, residuals, &pulls, |residual, pull| residual - pull);
        self.scratch = pulls;
    }

    /// Expands the log density around the sum `point`, where it has `gradient` or else its peak.
    /// Both are by row. The whitening must be set.
    pub fn expand(&mut self, point: &[f64], gradient: Option<&[f64]>) {
        let (places, outputs) = (self.layout.places(), self.whitening.precisions.len());
        self.layout.scatter(point, &mut self.scratch);
        for (slopes, mix) in
            self.slopes.chunks_mut(places).zip(self.whitening.from_outputs.chunks(outputs))
        {
            for (output, (point, &share)) in self.scratch.chunks(places).zip(mix).enumerate() {
                self.layout.workers.combine(
                    slopes,
                    [point, &self.weights],
                    move |slope, at, weight| {
                        (if output == 0 { 0.0 } else { slope }) + weight * share * at
                    },
                );
            }
        }
        let Some(gradient) = gradient else { return };
        self.layout.scatter(gradient, &mut self.scratch);
        let whitened = self.whitening.to_outputs.chunks(outputs).zip(&self.whitening.kept);
        for (slopes, (mix, kept)) in self.slopes.chunks_mut(places).zip(whitened) {
            for (gradient, &share) in self.scratch.chunks(places).zip(mix) {
                simd::add_scaled(slopes, kept * share, gradient);
            }
        }
    }

    /// Its gradient in each whitened output, where the trees sum to `fit`.
    pub fn residuals(&self, fit: &[f64], residuals: &mut [f64]) {
        let (places, outputs) = (self.layout.places(), self.whitening.precisions.len());
        let whitened = self.slopes.chunks(places).zip(self.whitening.from_outputs.chunks(outputs));
        for (residuals, (slopes, mix)) in residuals.chunks_mut(places).zip(whitened) {
            for (output, (fit, &share)) in fit.chunks(places).zip(mix).enumerate() {
                self.layout.workers.update(residuals, |word, residuals| {
                    let parts = [slopes, &self.weights, fit].map(|all| &all[word * WORD..]);
                    simd::update(residuals, parts, move |partial, slope, weight, fit| {
                        (if output == 0 { slope } else { partial }) - weight * share * fit
                    });
                });
            }
        }
    }

    /// Its value, where the trees sum to `fit`.
    pub fn log_density(&mut self, fit: &[f64]) -> f64 {
        let (places, outputs) = (self.layout.places(), self.whitening.precisions.len());
        let (terms, mut total) = (&mut self.scratch[..places], 0.0);
        for (slopes, mix) in
            self.slopes.chunks(places).zip(self.whitening.from_outputs.chunks(outputs))
        {
            simd::combine_rows(terms, fit, places, mix);
            simd::update(terms, [slopes, &self.weights, slopes], move |y, slope, weight, _| {
                y * (slope - 0.5 * weight * y)
            });
            total += simd::sum(terms);
        }
        total
    }
}
