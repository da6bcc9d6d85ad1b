//! A chain's value of one forest.

use super::rows::Rows;
use super::tree::Tree;
use crate::Random;
use crate::surrogate::Layout;
use arboleda_model::{BartVariable, Bins, Forest, ForestSite, Region, TreePrior};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub(super) struct State<'p> {
    pub bart: &'p BartVariable,
    /// The position of its first output among the variable's.
    pub first_output: usize,
    pub trees: Vec<Tree>,
    /// It holds the split probabilities.
    pub prior: TreePrior,
    pub leaf_sd: Vec<f64>,
    /// The predictors, in the places of the rows.
    pub bins: Cow<'p, Bins>,
    /// A bound on what any rounding error in the sum of the trees has been multiplied by.
    pub magnification: f64,
}

/// The part of a state that does not follow from the model.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    trees: Vec<Tree>,
    ln_split_probabilities: Vec<f64>,
    leaf_sd: Vec<f64>,
    magnification: f64,
}

impl<'p> State<'p> {
    /// Trees from the prior, which disperse the chains, with leaves of zero.
    pub fn new(site: &'p ForestSite<'p>, rng: &mut Random) -> Self {
        let (bart, outputs) = (site.bart(), site.outputs());
        let prior = TreePrior::new(bart);
        let tree = |_| {
            let mut nodes = Vec::new();
            prior.draw_subtree(&mut Region::default(), &mut nodes, rng);
            Tree { values: vec![0.0; nodes.len().div_ceil(2) * outputs.len()], nodes }
        };
        let trees = (0..bart.trees()).map(tree).collect();
        let leaf_sd =
            outputs.clone().map(|output| bart.leaf_sd_quantile(output, rng.random_range(0.3..0.8)));
        let ln_split_probabilities = prior.ln_split_probabilities().to_vec();
        Self::restore(
            site,
            Saved { trees, ln_split_probabilities, leaf_sd: leaf_sd.collect(), magnification: 1.0 },
        )
    }

    pub fn restore(site: &'p ForestSite<'p>, saved: Saved) -> Self {
        let Saved { trees, ln_split_probabilities, leaf_sd, magnification } = saved;
        let (bart, first_output, bins) =
            (site.bart(), site.outputs().start, Cow::Borrowed(site.bins()));
        let prior = TreePrior::new(bart).with_ln_split_probabilities(ln_split_probabilities);
        Self { bart, first_output, trees, prior, leaf_sd, bins, magnification }
    }

    pub fn save(&self) -> Saved {
        Saved {
            trees: self.trees.clone(),
            ln_split_probabilities: self.prior.ln_split_probabilities().to_vec(),
            leaf_sd: self.leaf_sd.clone(),
            magnification: self.magnification,
        }
    }

    pub fn rows<'a>(&'a self, layout: &'a Layout) -> Rows<'a> {
        Rows { layout, bins: &self.bins }
    }

    pub fn outputs(&self) -> usize {
        self.leaf_sd.len()
    }

    pub fn leaves(&self) -> usize {
        self.trees.iter().map(Tree::leaves).sum()
    }

    /// The value of every leaf in one output.
    pub fn values(&self, output: usize) -> impl Iterator<Item = &f64> {
        let outputs = self.outputs();
        self.trees.iter().flat_map(move |tree| tree.values[output..].iter().step_by(outputs))
    }

    pub fn values_mut(&mut self, output: usize) -> impl Iterator<Item = &mut f64> {
        let outputs = self.outputs();
        self.trees
            .iter_mut()
            .flat_map(move |tree| tree.values[output..].iter_mut().step_by(outputs))
    }

    /// The forest as a draw holds it. In a column with no missing values the coins for their side
    /// are independent of all else, so they are tossed again.
    pub fn snapshot(&self, rng: &mut Random) -> Forest {
        let mut forest =
            Forest::new(self.leaf_sd.clone(), self.prior.split_probabilities().to_vec());
        let mut nodes = Vec::new();
        forest.reserve(2 * self.leaves() - self.trees.len(), self.leaves());
        for tree in &self.trees {
            nodes.clone_from(&tree.nodes);
            for rule in nodes.iter_mut().flatten() {
                if !self.bart.predictors()[rule.column as usize].has_missing() {
                    rule.missing_left = rng.random();
                }
            }
            forest.push(&nodes, &tree.values);
        }
        forest
    }
}
