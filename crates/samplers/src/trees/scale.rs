//! `leaf_sd`, the scale of the leaves, and its moves.

use crate::Random;
use crate::surrogate::{Layout, Metropolis, Squares};
use arboleda_model::{BartVariable, ForestSite, TreeKind};
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The quantiles of its prior that a scale starts between.
const START: Range<f64> = 0.3..0.8;
/// Those for hard trees beside smooth ones, which should get only what the smooth ones leave.
const START_BESIDE_SMOOTH: Range<f64> = 0.02..0.05;
/// The standard deviation of a proposed change in the log of a leaf scale, made with its leaves.
const RESCALING: f64 = 0.5;
/// The share of the other proposals that mirror the scale.
const REFLECTED_SHARE: f64 = 0.7;
/// The noise in a mirrored proposal and in a random step, over the root of the degrees of freedom.
const JITTER: f64 = 0.1;
const STEP: f64 = 1.5;
/// The trees are summed afresh once rescaling may have multiplied rounding errors by this much.
const LARGEST_MAGNIFICATION: f64 = 30.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scales {
    /// By output.
    values: Vec<f64>,
    /// A bound on what any rounding error in the sum of the trees has been multiplied by.
    magnification: f64,
}

pub(crate) struct LeafScale<'p> {
    bart: &'p BartVariable,
    kind: TreeKind,
    /// The position of its first output among the variable's.
    first_output: usize,
    pub state: Scales,
}

impl Scales {
    pub fn start(site: &ForestSite<'_>, kind: TreeKind, rng: &mut Random) -> Self {
        let is_last = site.bart().kinds().last() == Some(kind);
        let start = |output| {
            let quantile = rng.random_range(if is_last { START } else { START_BESIDE_SMOOTH });
            site.bart().leaf_sd_quantile(kind, output, quantile)
        };
        Self { values: site.outputs().map(start).collect(), magnification: 1.0 }
    }
}

impl<'p> LeafScale<'p> {
    pub fn new(site: &ForestSite<'p>, kind: TreeKind, state: Scales) -> Self {
        Self { bart: site.bart(), kind, first_output: site.outputs().start, state }
    }

    /// By output.
    pub fn values(&self) -> &[f64] {
        &self.state.values
    }

    pub fn is_learned(&self) -> bool {
        self.bart.fixed_leaf_sd().is_none()
    }

    /// Notes that the trees have been summed afresh.
    pub fn forget_rounding(&mut self) {
        self.state.magnification = 1.0;
    }

    /// Some `values` in units of their prior. They go output by output within each leaf.
    pub fn squares<'v>(&self, values: impl Iterator<Item = &'v f64>) -> Squares {
        Squares::default()
            .with(values.zip(self.values().iter().cycle()).map(|(value, sd)| value / sd))
    }

    /// The log prior of the logarithm of an output's scale, if that were to change by `ln_change`.
    fn ln_prior(&self, output: usize, ln_change: f64) -> f64 {
        let sd = self.values()[output] * ln_change.exp();
        self.bart.ln_leaf_sd_prior(self.kind, self.first_output + output, sd) + ln_change
    }

    /// Moves the log of an output's scale given independent `leaves`, which suits strong data.
    ///
    /// Mostly the scale is mirrored in the leaves' own scale, which goes further than a fresh draw
    /// would; otherwise it takes a random step. Both proposals are symmetric.
    pub fn update(&mut self, output: usize, leaves: Squares, rng: &mut Random) {
        let count = leaves.count as f64;
        let density = |ln_change: f64| {
            let likelihood = -count * ln_change - 0.5 * leaves.sum * (-2.0 * ln_change).exp();
            self.ln_prior(output, ln_change) + likelihood
        };
        let noise = rng.sample::<f64, _>(StandardNormal) / count.sqrt();
        let is_reflected = rng.random_bool(REFLECTED_SHARE);
        let ln_change =
            if is_reflected { (leaves.sum / count).ln() + JITTER * noise } else { STEP * noise };
        let gain = density(ln_change) - density(0.0) + rng.sample::<f64, _>(Exp1);
        // Leaves that are still at their start say nothing of the scale.
        if leaves.sum > 0.0 && gain > 0.0 {
            self.state.values[output] *= ln_change.exp();
        }
    }

    /// Scales a random output's leaves together with their scale, which suits weak data. In units of
    /// the scale the leaves stay put, so the ratio is likelihood times the prior of the scale's log.
    ///
    /// If it moves, it returns the output and the factor that the caller must apply to those leaves.
    /// `sum` adds the trees to a fit.
    pub fn rescale(
        &mut self,
        sum: impl FnOnce(&Layout, &mut [f64]),
        metropolis: &mut Metropolis<'_>,
        rng: &mut Random,
    ) -> Option<(usize, f64)> {
        let Metropolis { surrogate, fit, proposed, linear, .. } = metropolis;
        let (output, places) =
            (rng.random_range(0..self.values().len()), surrogate.layout.places());
        let ln_change = RESCALING * rng.sample::<f64, _>(StandardNormal);
        // The sum's rounding errors are scaled too, and no other move scales them back.
        let change = ln_change.exp();
        let magnification = self.state.magnification * change.max(1.0);
        let is_summed_afresh = magnification > LARGEST_MAGNIFICATION;
        if is_summed_afresh {
            proposed.fill(0.0);
            sum(&surrogate.layout, proposed);
            linear.iter().for_each(|linear| linear.add_to(proposed, 1.0));
        } else {
            proposed.copy_from_slice(fit);
        }
        proposed[output * places..][..places].iter_mut().for_each(|fit| *fit *= change);
        linear.iter().for_each(|linear| linear.add_to(proposed, 1.0 - change));
        let density = metropolis.proposed_density();
        let prior_gain = self.ln_prior(output, ln_change) - self.ln_prior(output, 0.0);
        (density - metropolis.density() + prior_gain + rng.sample::<f64, _>(Exp1) > 0.0).then(
            || {
                metropolis.go_to_proposed(density);
                self.state.values[output] *= change;
                self.state.magnification = if is_summed_afresh { 1.0 } else { magnification };
                (output, change)
            },
        )
    }
}
