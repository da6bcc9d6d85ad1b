//! One draw of a forest, and its values.

use super::bins::Bins;
use super::codes::Split;
use super::gate::Gate;
use super::positions::Positions;
use super::prior::TreePrior;
use super::rule::Rule;
use super::smooth_prior::SmoothPrior;
use super::trees::{Hyperparameters, Trees};
use super::variable::{BartVariable, TreeKind};
use arboleda_simd::{self as simd, WORD, shares};
use rand::{Rng, RngExt};
use rand_distr::Open01;

/// Rows are evaluated in blocks of this many words, which stay in the fastest caches.
const BLOCK_WORDS: usize = 32;
/// Up to this many rows go through the trees one by one, which is quicker than a whole word of them.
const FEW_ROWS: usize = 2;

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
    pub(crate) fn evaluate(&self, features: &Features, center: &[f64], out: &mut [f64]) {
        match out.len() / center.len() {
            rows @ ..=FEW_ROWS => {
                (0..rows).for_each(|row| self.evaluate_row(features, center, row, out))
            }
            _ => self.evaluate_blocks(features, center, out),
        }
    }

    /// It does the same arithmetic as the blocks, and so gives the same bits.
    fn evaluate_row(&self, features: &Features, center: &[f64], row: usize, out: &mut [f64]) {
        let (rows, mut sums) = (out.len() / center.len(), center.to_vec());
        if let Some((trees, bins)) = self.hard.as_ref().zip(features.bins.as_ref()) {
            add_leaves(trees, &mut sums, |rule| {
                f32::from(!rule.sends_left(bins.column(rule.column())[row]))
            });
        }
        if let Some((trees, positions)) = self.smooth.as_ref().zip(features.positions.as_ref()) {
            add_leaves(trees, &mut sums, |gate| gate.right(positions.read_by(gate)[row]));
        }
        out.chunks_mut(rows).zip(sums).for_each(|(out, sum)| out[row] = sum);
    }

    fn evaluate_blocks(&self, features: &Features, center: &[f64], out: &mut [f64]) {
        let rows = out.len() / center.len();
        let (mut block, mut sets, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        for start in (0..rows.div_ceil(WORD)).step_by(BLOCK_WORDS) {
            let words = start..rows.div_ceil(WORD).min(start + BLOCK_WORDS);
            let places = words.start * WORD..words.end * WORD;
            block.clear();
            center.iter().for_each(|&center| block.resize(block.len() + places.len(), center));
            if let Some((trees, bins)) = self.hard.as_ref().zip(features.bins.as_ref()) {
                let mut leaves = trees.whole().leaves();
                bins.for_each_leaf(trees.whole().rules(), words, &mut sets, |rows| {
                    let sums =
                        block.chunks_mut(places.len()).zip(leaves.next().unwrap_or_default());
                    sums.for_each(|(sums, &value)| simd::masked_add(sums, rows, value));
                });
            }
            if let Some((trees, positions)) = self.smooth.as_ref().zip(features.positions.as_ref())
            {
                let mut leaves = trees.whole().leaves();
                positions.for_each_leaf(
                    trees.whole().rules(),
                    places.clone(),
                    &mut stack,
                    |rows| {
                        let sums =
                            block.chunks_mut(places.len()).zip(leaves.next().unwrap_or_default());
                        sums.for_each(|(sums, &value)| shares::add_scaled(sums, value, rows));
                    },
                );
            }
            for (out, sums) in out.chunks_mut(rows).zip(block.chunks(places.len())) {
                let len = places.len().min(rows - places.start);
                out[places.start..][..len].copy_from_slice(&sums[..len]);
            }
        }
    }
}

/// Adds the leaves that one row reaches, given the share of it that each split sends `right`.
fn add_leaves<S: Split>(trees: &Trees<S>, sums: &mut [f64], right: impl Fn(&S) -> f32) {
    let (mut leaves, mut pending) = (trees.whole().leaves(), Vec::with_capacity(16));
    for node in trees.whole().rules() {
        let share = pending.pop().unwrap_or(1.0);
        if let Some(right) = node.as_ref().map(&right) {
            pending.extend([share * right, share * (1.0 - right)]);
        } else {
            let values = sums.iter_mut().zip(leaves.next().unwrap_or_default());
            values.for_each(|(sum, value)| *sum += value * f64::from(share));
        }
    }
}
