//! Moves of the leaves and their scale that use the true density and no stand-in.

use super::layout::Layout;
use super::linear::Linear;
use super::state::{State, add_tree};
use crate::chain::Random;
use arboleda_model::Conditional;
use arboleda_simd::{self as simd, Aligned};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use std::f64::consts::TAU;

/// The standard deviation of a proposed change in the log of a leaf scale, made with its leaves.
const RESCALING: f64 = 0.5;
const REFLECTED_SHARE: f64 = 0.7;
const LARGEST_MAGNIFICATION: f64 = 30.0;
/// A slice that has shrunk this often is a point, within rounding.
const MAX_SHRINKS: usize = 100;

/// The log density as a function of the sum of the trees.
pub(super) struct Truth<'a> {
    density: Conditional<'a>,
    /// By row: the linear predictor less the sum of the trees, and room for the predictor.
    offset: &'a [f64],
    predictor: &'a mut [f64],
    /// Its value at the chain's state.
    pub current: f64,
}

impl<'a> Truth<'a> {
    /// `predictor` has its value at the chain's state.
    pub fn new(mut density: Conditional<'a>, offset: &'a [f64], predictor: &'a mut [f64]) -> Self {
        Self { current: density.log_density(predictor), density, offset, predictor }
    }

    pub fn at(&mut self, layout: &Layout<'_>, fit: &[f64]) -> f64 {
        layout.gather(fit, self.predictor);
        simd::add_scaled(self.predictor, 1.0, self.offset);
        self.density.log_density(self.predictor)
    }
}

impl State<'_> {
    /// Elliptical slice sampling (Murray, Adams and MacKay 2010) of a random tree's leaves. It
    /// always moves, so it brings a chain back from where the stand-in is hopeless.
    pub fn slice_leaves(
        &mut self,
        truth: &mut Truth<'_>,
        layout: &Layout<'_>,
        scratch: &mut Aligned<f64>,
        rng: &mut Random,
    ) {
        let chosen = rng.random_range(0..self.trees.len());
        let tree = &mut self.trees[chosen];
        let scales = self.leaf_sd.iter().cycle().take(tree.values.len());
        let other: Vec<_> = scales.map(|sd| sd * rng.sample::<f64, _>(StandardNormal)).collect();
        let level = truth.current - rng.sample::<f64, _>(Exp1);
        let mut angle = TAU * rng.random::<f64>();
        let mut bracket = [angle - TAU, angle];
        for _ in 0..MAX_SHRINKS {
            let (sin, cos) = angle.sin_cos();
            let changes = tree
                .values
                .iter()
                .zip(&other)
                .map(|(value, other)| (cos - 1.0) * value + sin * other);
            let changes: Vec<_> = changes.collect();
            scratch.copy_from_slice(&self.fit);
            add_tree(layout, &tree.nodes, &changes, scratch);
            let density = truth.at(layout, scratch);
            if density > level {
                simd::add_scaled(&mut tree.values, 1.0, &changes);
                std::mem::swap(&mut self.fit, scratch);
                truth.current = density;
                return;
            }
            bracket[usize::from(angle > 0.0)] = angle;
            angle = bracket[0] + (bracket[1] - bracket[0]) * rng.random::<f64>();
        }
    }

    /// Moves the log of each leaf scale given the leaves, which suits strong data. Mostly it is
    /// mirrored in the log of the leaves' own scale, which goes further than a fresh draw would;
    /// otherwise it takes a random step. Both proposals are symmetric.
    pub fn update_leaf_sd(&mut self, rng: &mut Random) {
        let count = self.leaves() as f64;
        for output in 0..self.outputs() {
            let sd = self.leaf_sd[output];
            let squares: f64 = self.values(output).map(|value| (value / sd).powi(2)).sum();
            // Leaves that are still at their start say nothing of the scale.
            if squares == 0.0 {
                continue;
            }
            let density = |ln_change: f64| {
                let change = ln_change.exp();
                let prior = self.bart.ln_leaf_sd_prior(self.first_output + output, sd * change);
                prior + (1.0 - count) * ln_change - 0.5 * squares / (change * change)
            };
            let noise = rng.sample::<f64, _>(StandardNormal) / count.sqrt();
            let is_reflected = rng.random_bool(REFLECTED_SHARE);
            let ln_change =
                if is_reflected { (squares / count).ln() + 0.1 * noise } else { 1.5 * noise };
            if density(ln_change) - density(0.0) + rng.sample::<f64, _>(Exp1) > 0.0 {
                self.leaf_sd[output] *= ln_change.exp();
            }
        }
    }

    /// Scales a random output's leaves together with their scale, which suits weak data. In units of
    /// the scale the leaves stay put, so the ratio is likelihood times the prior of the scale's log.
    pub fn rescale(
        &mut self,
        truth: &mut Truth<'_>,
        layout: &Layout<'_>,
        linear: Option<&Linear>,
        scratch: &mut Aligned<f64>,
        rng: &mut Random,
    ) {
        let (outputs, places) = (self.outputs(), layout.places());
        let (output, ln_change) =
            (rng.random_range(0..outputs), RESCALING * rng.sample::<f64, _>(StandardNormal));
        let (change, sd) = (ln_change.exp(), self.leaf_sd[output]);
        let prior = |sd| self.bart.ln_leaf_sd_prior(self.first_output + output, sd);
        scratch.copy_from_slice(&self.fit);
        simd::map(
            &mut scratch[output * places..][..places],
            &self.fit[output * places..],
            move |fit| change * fit,
        );
        linear.iter().for_each(|linear| linear.add_to(scratch, 1.0 - change));
        let density = truth.at(layout, scratch);
        if density - truth.current + prior(sd * change) - prior(sd)
            + ln_change
            + rng.sample::<f64, _>(Exp1)
            > 0.0
        {
            self.values_mut(output).for_each(|value| *value *= change);
            std::mem::swap(&mut self.fit, scratch);
            (self.leaf_sd[output], truth.current) = (sd * change, density);
            // The sum's rounding errors are scaled too, and no other move scales them back.
            self.magnification *= change.max(1.0);
            if self.magnification > LARGEST_MAGNIFICATION {
                self.sum_trees(layout);
                linear.iter().for_each(|linear| linear.add_to(&mut self.fit, 1.0));
            }
        }
    }
}
