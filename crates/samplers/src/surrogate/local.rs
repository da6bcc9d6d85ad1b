//! A surrogate that follows the chain, for where no fixed one fits (Titsias and Papaspiliopoulos 2018).
//!
//! A softmax curves differently in each row, and an outlier's pull turns round as the trees near it.
//! Then the Metropolis-Hastings step may reject even single trees. So before each proposal, every row gets an
//! auxiliary normal observation with unit variance in each whitened output, whose mean is the sum of the
//! trees plus the target's gradient there. The surrogate is the likelihood of these without that shift.
//!
//! It depends on the trees only through variables of the extended target, so that step is exact
//! as before. What it leaves out of that target is the model's log density plus `r g - g² / 2` in each
//! row, where `r` is the observation's residual and `g` the gradient.

use super::gaussian::Surrogate;
use super::target::Target;
use crate::Random;
use arboleda_simd::{self as simd, Aligned};
use rand::RngExt;
use rand_distr::StandardNormal;

#[derive(Default)]
pub(crate) struct Local {
    /// The target's gradient by whitened output and place, at the chain's state and at a proposal.
    gradient: Aligned<f64>,
    proposed: Aligned<f64>,
    /// The part of the extended log target that is neither model nor surrogate, at the state.
    excess: f64,
    /// The surrogate's log density there.
    approximated: f64,
    by_row: Vec<f64>,
    by_place: Aligned<f64>,
}

fn excess(residuals: &[f64], gradient: &[f64]) -> f64 {
    simd::dot(residuals, gradient) - 0.5 * simd::dot(gradient, gradient)
}

impl Local {
    /// Takes the gradient at the chain's state, whose trees sum to `fit`, and returns the density there.
    pub(super) fn start(
        &mut self,
        target: &mut Target<'_>,
        surrogate: &Surrogate,
        fit: &[f64],
    ) -> f64 {
        let density = self.measure(target, surrogate, fit);
        self.accept();
        density
    }

    /// Follows the chain to the proposal last weighed.
    pub(super) fn accept(&mut self) {
        std::mem::swap(&mut self.gradient, &mut self.proposed);
    }

    /// Sets the proposed gradient, and returns the model's log density.
    fn measure(&mut self, target: &mut Target<'_>, surrogate: &Surrogate, fit: &[f64]) -> f64 {
        let Surrogate { layout, whitening, .. } = surrogate;
        let outputs = whitening.precisions.len();
        self.by_row.resize(outputs * layout.rows, 0.0);
        self.by_place.reset(fit.len());
        self.proposed.resize(fit.len());
        let density = target.gradient(layout, fit, &mut self.by_row);
        layout.scatter(&self.by_row, &mut self.by_place);
        let mixes = whitening.to_outputs.chunks(outputs);
        for (gradient, mix) in self.proposed.chunks_mut(layout.places()).zip(mixes) {
            simd::combine_rows(gradient, &self.by_place, layout.places(), mix);
        }
        density
    }

    /// Draws the auxiliary observations, and makes them the surrogate.
    pub(super) fn observe(&mut self, surrogate: &mut Surrogate, fit: &[f64], rng: &mut Random) {
        for (residual, gradient) in self.by_place.iter_mut().zip(&*self.gradient) {
            *residual = gradient + rng.sample::<f64, _>(StandardNormal);
        }
        self.excess = excess(&self.by_place, &self.gradient);
        self.approximated = -0.5 * simd::dot(&self.by_place, &self.by_place);
        surrogate.set_residuals(fit, &self.by_place);
    }

    /// For trees that sum to `fit`: the model's log density, and what the excess and the surrogate gain.
    pub(super) fn weigh(
        &mut self,
        target: &mut Target<'_>,
        surrogate: &Surrogate,
        fit: &[f64],
    ) -> [f64; 3] {
        let density = self.measure(target, surrogate, fit);
        surrogate.residuals(fit, &mut self.by_place);
        let approximated = -0.5 * simd::dot(&self.by_place, &self.by_place);
        [
            density,
            excess(&self.by_place, &self.proposed) - self.excess,
            approximated - self.approximated,
        ]
    }
}
