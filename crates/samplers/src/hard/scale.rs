//! Moves of `leaf_sd`, the scale of the leaves.

use super::state::State;
use crate::Random;
use crate::surrogate::Metropolis;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

/// The standard deviation of a proposed change in the log of a leaf scale, made with its leaves.
const RESCALING: f64 = 0.5;
/// The share of the other proposals that mirror the scale.
const REFLECTED_SHARE: f64 = 0.7;
/// The noise in a mirrored proposal and in a random step, over the root of the degrees of freedom.
const JITTER: f64 = 0.1;
const STEP: f64 = 1.5;
/// The trees are summed afresh once rescaling may have multiplied rounding errors by this much.
const LARGEST_MAGNIFICATION: f64 = 30.0;

impl State<'_> {
    /// Moves the log of an output's leaf scale given the forest's sum, which suits strong data.
    ///
    /// The data see only the total of the trees' means, each over its own leaves. The rest of
    /// the means would hold the scale still, so it is integrated out and then drawn afresh.
    ///
    /// Mostly the scale is mirrored in the leaves' own scale, which goes further than a fresh draw
    /// would; otherwise it takes a random step. Both proposals are symmetric.
    pub fn update_leaf_sd(&mut self, output: usize, rng: &mut Random) {
        let (outputs, sd) = (self.outputs(), self.leaf_sd[output]);
        // In units of the scale. A mean's prior variance is one over its tree's number of leaves.
        let (mut squares, mut total, mut variance) = (0.0, 0.0, 0.0);
        for tree in &self.trees {
            let mean = tree.mean(output, outputs);
            let values = tree.values[output..].iter().step_by(outputs);
            squares += values.map(|value| ((value - mean) / sd).powi(2)).sum::<f64>();
            total += mean / sd;
            variance += (tree.leaves() as f64).recip();
        }
        squares += total * total / variance;
        // Leaves that are still at their start say nothing of the scale.
        if squares == 0.0 {
            return;
        }
        let count = (self.leaves() - self.trees.len() + 1) as f64;
        let density = |ln_change: f64| {
            let change = ln_change.exp();
            let prior = self.bart.ln_leaf_sd_prior(self.first_output + output, sd * change);
            prior + (1.0 - count) * ln_change - 0.5 * squares / (change * change)
        };
        let noise = rng.sample::<f64, _>(StandardNormal) / count.sqrt();
        let is_reflected = rng.random_bool(REFLECTED_SHARE);
        let ln_change =
            if is_reflected { (squares / count).ln() + JITTER * noise } else { STEP * noise };
        if density(ln_change) - density(0.0) + rng.sample::<f64, _>(Exp1) > 0.0 {
            self.leaf_sd[output] *= ln_change.exp();
        }
        self.redraw_means(output, variance, rng);
    }

    /// Draws the means from their prior, and shares out what their total gained by their variances.
    fn redraw_means(&mut self, output: usize, total_variance: f64, rng: &mut Random) {
        let (outputs, sd, mut gain) = (self.outputs(), self.leaf_sd[output], 0.0);
        for tree in &mut self.trees {
            let mean = sd / (tree.leaves() as f64).sqrt() * rng.sample::<f64, _>(StandardNormal);
            let amount = mean - tree.mean(output, outputs);
            tree.raise(output, outputs, amount);
            gain += amount;
        }
        for tree in &mut self.trees {
            tree.raise(output, outputs, -gain / (total_variance * tree.leaves() as f64));
        }
    }

    /// Scales a random output's leaves together with their scale, which suits weak data. In units of
    /// the scale the leaves stay put, so the ratio is likelihood times the prior of the scale's log.
    /// Says whether it moved.
    pub fn rescale(&mut self, metropolis: &mut Metropolis<'_>, rng: &mut Random) -> bool {
        let Metropolis { surrogate, fit, proposed, linear, .. } = metropolis;
        let (outputs, places) = (self.outputs(), surrogate.layout.places());
        let (output, ln_change) =
            (rng.random_range(0..outputs), RESCALING * rng.sample::<f64, _>(StandardNormal));
        let (change, sd) = (ln_change.exp(), self.leaf_sd[output]);
        let prior = |sd| self.bart.ln_leaf_sd_prior(self.first_output + output, sd);
        // The sum's rounding errors are scaled too, and no other move scales them back.
        let magnification = self.magnification * change.max(1.0);
        let is_summed_afresh = magnification > LARGEST_MAGNIFICATION;
        if is_summed_afresh {
            proposed.fill(0.0);
            self.rows(&surrogate.layout).add_trees(&self.trees, 1.0, proposed);
            linear.iter().for_each(|linear| linear.add_to(proposed, 1.0));
        } else {
            proposed.copy_from_slice(fit);
        }
        proposed[output * places..][..places].iter_mut().for_each(|fit| *fit *= change);
        linear.iter().for_each(|linear| linear.add_to(proposed, 1.0 - change));
        let density = metropolis.proposed_density();
        let gain = density - metropolis.density() + prior(sd * change) - prior(sd) + ln_change;
        let is_accepted = gain + rng.sample::<f64, _>(Exp1) > 0.0;
        if is_accepted {
            self.values_mut(output).for_each(|value| *value *= change);
            metropolis.go_to_proposed(density);
            self.leaf_sd[output] = sd * change;
            self.magnification = if is_summed_afresh { 1.0 } else { magnification };
        }
        is_accepted
    }
}
