//! A Gaussian stand-in for the likelihood, as a function of the sum of the trees.
//!
//! With `y` the sum in one [channel](super::channels), a row adds `slope * y - weight * y² / 2`.
//! Nothing in it depends on the trees.

use super::channels::Channels;
use super::layout::Layout;
use arboleda_simd::{self as simd, Aligned, WORD};

/// Per-row values go by place, channel by channel or output by output.
pub(super) struct StandIn<'p> {
    pub layout: Layout<'p>,
    pub channels: Channels,
    /// Each place's weight.
    pub weights: Aligned<f64>,
    slopes: Aligned<f64>,
    scratch: Aligned<f64>,
}

impl<'p> StandIn<'p> {
    pub fn new(layout: Layout<'p>, outputs: usize) -> Self {
        let mut weights = Aligned::zeros(layout.places());
        weights
            .chunks_mut(WORD)
            .zip(&*layout.weights)
            .for_each(|(word, &weight)| word.fill(weight));
        let zeros = Aligned::zeros(outputs * layout.places());
        Self {
            layout,
            channels: Channels::default(),
            weights,
            slopes: zeros.clone(),
            scratch: zeros,
        }
    }

    /// Expands the log density around the sum `anchor`, where it has `gradient` or else its peak.
    /// Both are by row. The channels must be set.
    pub fn expand(&mut self, anchor: &[f64], gradient: Option<&[f64]>) {
        let (places, outputs) = (self.layout.places(), self.channels.precisions.len());
        self.layout.scatter(anchor, &mut self.scratch);
        self.slopes.fill(0.0);
        for (slopes, mix) in
            self.slopes.chunks_mut(places).zip(self.channels.from_outputs.chunks(outputs))
        {
            for (anchor, &share) in self.scratch.chunks(places).zip(mix) {
                simd::update(
                    slopes,
                    [anchor, &self.weights, anchor],
                    move |slope, at, weight, _| slope + weight * share * at,
                );
            }
        }
        let Some(gradient) = gradient else { return };
        self.layout.scatter(gradient, &mut self.scratch);
        let channels = self.channels.to_outputs.chunks(outputs).zip(&self.channels.kept);
        for (slopes, (mix, kept)) in self.slopes.chunks_mut(places).zip(channels) {
            for (gradient, &share) in self.scratch.chunks(places).zip(mix) {
                simd::add_scaled(slopes, kept * share, gradient);
            }
        }
    }

    /// Its gradient in each channel, where the trees sum to `fit`.
    pub fn residuals(&self, fit: &[f64], residuals: &mut [f64]) {
        let (places, outputs) = (self.layout.places(), self.channels.precisions.len());
        let channels = self.slopes.chunks(places).zip(self.channels.from_outputs.chunks(outputs));
        for (residuals, (slopes, mix)) in residuals.chunks_mut(places).zip(channels) {
            for (output, (fit, &share)) in fit.chunks(places).zip(mix).enumerate() {
                simd::update(
                    residuals,
                    [slopes, &self.weights, fit],
                    move |partial, slope, weight, fit| {
                        (if output == 0 { slope } else { partial }) - weight * share * fit
                    },
                );
            }
        }
    }

    /// Its value, where the trees sum to `fit`.
    pub fn log_density(&mut self, fit: &[f64]) -> f64 {
        let (places, outputs) = (self.layout.places(), self.channels.precisions.len());
        let (terms, mut total) = (&mut self.scratch[..places], 0.0);
        for (slopes, mix) in
            self.slopes.chunks(places).zip(self.channels.from_outputs.chunks(outputs))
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
