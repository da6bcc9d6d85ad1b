//! One draw of a forest, and its values.

use super::bins::Bins;
use super::gate::Gate;
use super::lookup::Lookup;
use super::positions::Positions;
use super::prior::TreePrior;
use super::rule::Rule;
use super::smooth_prior::SmoothPrior;
use super::trees::{Hyperparameters, Trees};
use super::variable::{BartVariable, TreeKind};
use arboleda_simd::{WORD, shares};
use rand::{Rng, RngExt};
use rand_distr::Open01;

/// Rows are evaluated in blocks of this many, which stay in the fastest caches.
const BLOCK: usize = 32 * WORD;

/// The trees of a forest, in a part for each kind that it has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forest {
    /// Those that send each row to one leaf.
    pub hard: Option<Trees<Rule>>,
    /// Those that share each row among their leaves.
    pub smooth: Option<Trees<Gate>>,
}

/// The predictors on some rows, in the form that each part of a forest reads.
#[derive(Debug)]
pub(crate) struct Features {
    pub bins: Option<Bins>,
    pub positions: Option<Positions>,
}

/// Room to [evaluate](Forest::evaluate) one forest after another in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scratch {
    lookup: Lookup,
    block: Vec<f64>,
    stack: Vec<f32>,
}

impl Forest {
    pub(crate) fn from_prior(bart: &BartVariable, forest: usize, rng: &mut impl Rng) -> Self {
        let mut drawn = Self::default();
        for kind in bart.kinds() {
            let quantile = |output| bart.leaf_sd_quantile(kind, output, rng.sample(Open01));
            let leaf_sd = bart.outputs_of(forest).map(quantile).collect();
            match kind {
                TreeKind::Hard => drawn.hard = Some(TreePrior::draw_trees(bart, leaf_sd, rng)),
                TreeKind::Smooth => {
                    drawn.smooth = Some(SmoothPrior::draw_trees(bart, leaf_sd, rng))
                }
            }
        }
        drawn
    }

    /// Those of one part, if it has that.
    pub fn hyperparameters(&self, kind: TreeKind) -> Option<&Hyperparameters> {
        match kind {
            TreeKind::Hard => self.hard.as_ref().map(|trees| &trees.hyperparameters),
            TreeKind::Smooth => self.smooth.as_ref().map(|trees| &trees.hyperparameters),
        }
    }

    /// The [pooled](BartVariable::pooled_leaf_sd) scale of its leaves, in each output.
    pub fn leaf_sd(&self, bart: &BartVariable) -> Vec<f64> {
        let parts = bart.kinds().filter_map(|kind| self.hyperparameters(kind));
        bart.pooled_leaf_sd(parts.map(|part| &part.leaf_sd[..]))
    }

    /// The number of splits on each predictor, in both parts.
    pub fn splits(&self) -> Vec<usize> {
        let parts =
            self.hard.iter().map(Trees::splits).chain(self.smooth.iter().map(Trees::splits));
        let add = |a: Vec<usize>, b: Vec<usize>| a.iter().zip(b).map(|(a, b)| a + b).collect();
        parts.reduce(add).unwrap_or_default()
    }

    /// Writes `center` plus the sum of the trees to `out`, output by output.
    pub(crate) fn evaluate(
        &self,
        features: &Features,
        center: &[f64],
        Scratch { lookup, block, stack }: &mut Scratch,
        out: &mut [f64],
    ) {
        let rows = out.len() / center.len();
        for first in (0..rows).step_by(BLOCK) {
            let own = first..rows.min(first + BLOCK);
            let (words, places) =
                (first / WORD..own.end.div_ceil(WORD), own.len().next_multiple_of(WORD));
            block.clear();
            if let Some((trees, bins)) = self.hard.as_ref().zip(features.bins.as_ref()) {
                block.resize(center.len() * places, 0.0);
                lookup.add(center, trees, (bins, words), block);
            } else {
                center.iter().for_each(|&center| block.resize(block.len() + places, center));
            }
            if let Some((trees, positions)) = self.smooth.as_ref().zip(features.positions.as_ref())
            {
                let mut leaves = trees.whole().leaves();
                positions.for_each_leaf(trees.whole().rules(), own.clone(), stack, |rows| {
                    let sums = block.chunks_mut(places).zip(leaves.next().unwrap_or_default());
                    sums.for_each(|(sums, &value)| shares::add_scaled(sums, value, rows));
                });
            }
            for (out, sums) in out.chunks_mut(rows).zip(block.chunks(places)) {
                out[own.clone()].copy_from_slice(&sums[..own.len()]);
            }
        }
    }
}
