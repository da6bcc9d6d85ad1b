//! A stand-in that follows the chain, for where no fixed one fits (Titsias and Papaspiliopoulos 2018).
//!
//! A softmax curves differently in each row, and an outlier's pull turns round as the trees near it.
//! Then the correction may reject even single trees. So before each proposal, every row gets an
//! auxiliary normal observation with unit variance in each channel, whose mean is the sum of the
//! trees plus the true gradient there. The stand-in is the likelihood of these without that shift.
//!
//! It depends on the trees only through variables of the extended target, so the correction is exact
//! as before. What it leaves out of that target is the true log density plus `r g - g² / 2` in each
//! row, where `r` is the observation's residual and `g` the gradient.

use super::stand_in::StandIn;
use super::tally::Tally;
use super::truth::Truth;
use crate::chain::Random;
use arboleda_simd::{self as simd, Aligned};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

/// The share of the proposals that tuning aims to see accepted, and how far a miss of that share
/// moves the log of the sharpness.
const ACCEPTANCE: f64 = 0.5;
const LEARNING_RATE: f64 = 0.5;
/// The least sharpness, the first and the greatest.
const SHARPNESS: [f64; 3] = [1.0, 4.0, 1e6];

pub(super) struct Local {
    /// The stand-in's curvature over the mean of the true one. It shortens the steps.
    pub sharpness: f64,
    verdicts: Tally,
    /// The true gradient by channel and place, at the chain's state and at a proposal.
    gradient: Aligned<f64>,
    proposed: Aligned<f64>,
    /// The part of the extended log target that is neither true density nor stand-in, at the state.
    excess: f64,
    /// The stand-in's log density there.
    approximated: f64,
    by_row: Vec<f64>,
    by_place: Aligned<f64>,
}

fn excess(residuals: &[f64], gradient: &[f64]) -> f64 {
    simd::dot(residuals, gradient) - 0.5 * simd::dot(gradient, gradient)
}

impl Local {
    pub fn new() -> Self {
        Self {
            sharpness: SHARPNESS[1],
            verdicts: Tally::default(),
            gradient: Aligned::default(),
            proposed: Aligned::default(),
            excess: 0.0,
            approximated: 0.0,
            by_row: Vec::new(),
            by_place: Aligned::default(),
        }
    }

    /// Takes the gradient at the chain's state, whose trees sum to `fit`.
    pub fn start(&mut self, truth: &mut Truth<'_>, stand_in: &StandIn<'_>, fit: &[f64]) {
        truth.current = self.measure(truth, stand_in, fit);
        std::mem::swap(&mut self.gradient, &mut self.proposed);
    }

    /// Sets the proposed gradient, and returns the true log density.
    fn measure(&mut self, truth: &mut Truth<'_>, stand_in: &StandIn<'_>, fit: &[f64]) -> f64 {
        let StandIn { layout, channels, .. } = stand_in;
        let outputs = channels.precisions.len();
        self.by_row.resize(outputs * layout.rows, 0.0);
        self.by_place.reset(fit.len());
        self.proposed.resize(fit.len());
        let density = truth.gradient(layout, fit, &mut self.by_row);
        layout.scatter(&self.by_row, &mut self.by_place);
        let mixes = channels.to_outputs.chunks(outputs);
        for (gradient, mix) in self.proposed.chunks_mut(layout.places()).zip(mixes) {
            simd::combine_rows(gradient, &self.by_place, layout.places(), mix);
        }
        density
    }

    /// Draws the auxiliary observations, and makes them the stand-in.
    pub fn observe(&mut self, stand_in: &mut StandIn<'_>, fit: &[f64], rng: &mut Random) {
        for (residual, gradient) in self.by_place.iter_mut().zip(&*self.gradient) {
            *residual = gradient + rng.sample::<f64, _>(StandardNormal);
        }
        self.excess = excess(&self.by_place, &self.gradient);
        self.approximated = -0.5 * simd::dot(&self.by_place, &self.by_place);
        stand_in.set_residuals(fit, &self.by_place);
    }

    /// Whether the chain goes to trees that sum to `fit`, at which the stand-in must have gained more
    /// than `least_gain`.
    pub fn passes(
        &mut self,
        truth: &mut Truth<'_>,
        stand_in: &StandIn<'_>,
        fit: &[f64],
        least_gain: f64,
        rng: &mut Random,
    ) -> bool {
        let density = self.measure(truth, stand_in, fit);
        stand_in.residuals(fit, &mut self.by_place);
        let gain = density - truth.current + excess(&self.by_place, &self.proposed) - self.excess;
        let approximated = -0.5 * simd::dot(&self.by_place, &self.by_place);
        let passes = gain + rng.sample::<f64, _>(Exp1) > 0.0
            && approximated - self.approximated > least_gain;
        self.verdicts.count(passes);
        if passes {
            truth.current = density;
            std::mem::swap(&mut self.gradient, &mut self.proposed);
        }
        passes
    }

    /// Learns from a step of tuning.
    pub fn learn(&mut self) {
        let Some(acceptance) = self.verdicts.close() else { return };
        let change = LEARNING_RATE * (ACCEPTANCE - acceptance);
        self.sharpness = (self.sharpness * change.exp()).clamp(SHARPNESS[0], SHARPNESS[2]);
    }
}
