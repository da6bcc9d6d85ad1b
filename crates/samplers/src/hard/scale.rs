//! Moves of the scale of the leaves of hard trees.

use super::rows::Rows;
use super::state::State;
use crate::Random;
use crate::surrogate::{Layout, Metropolis, Squares};
use rand::RngExt;
use rand_distr::StandardNormal;

impl State<'_> {
    /// Moves an output's leaf scale given the forest's sum.
    ///
    /// The data see only the total of the trees' means, each over its own leaves. The rest of
    /// the means would hold the scale still, so it is integrated out and then drawn afresh.
    pub fn update_leaf_sd(&mut self, output: usize, rng: &mut Random) {
        let (outputs, sd) = (self.outputs(), self.scale.values()[output]);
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
        let count = self.leaves() - self.trees.len() + 1;
        self.scale.update(output, Squares { sum: squares, count }, rng);
        self.redraw_means(output, variance, rng);
    }

    /// Draws the means from their prior, and shares out what their total gained by their variances.
    fn redraw_means(&mut self, output: usize, total_variance: f64, rng: &mut Random) {
        let (outputs, sd, mut gain) = (self.outputs(), self.scale.values()[output], 0.0);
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

    /// Tries to scale an output's leaves together with their scale, and says whether it did.
    pub fn rescale(&mut self, metropolis: &mut Metropolis<'_>, rng: &mut Random) -> bool {
        let sum = |layout: &Layout, fit: &mut [f64]| {
            Rows { layout, bins: &self.bins }.add_trees(&self.trees, 1.0, fit)
        };
        let Some((output, change)) = self.scale.rescale(sum, metropolis, rng) else { return false };
        self.values_mut(output).for_each(|value| *value *= change);
        true
    }
}
