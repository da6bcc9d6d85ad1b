//! A chain's value of the hard trees of one forest.

use super::rows::Rows;
use super::tree::Tree;
use crate::Random;
use crate::surrogate::Layout;
use crate::trees::{LeafScale, Scales};
use arboleda_model::{
    BartVariable, Bins, ForestSite, Region, Rule, SplitPrior, SplitState, TreeKind, TreePrior,
    Trees,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

pub(super) struct State<'p> {
    pub bart: &'p BartVariable,
    pub trees: Vec<Tree>,
    pub prior: TreePrior,
    pub scale: LeafScale<'p>,
    /// The predictors, in the places of the rows.
    pub bins: Cow<'p, Bins>,
}

/// The part of a state that does not follow from the model.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    trees: Vec<Tree>,
    splits: SplitState,
    scales: Scales,
}

impl<'p> State<'p> {
    /// Trees from the prior, which disperse the chains, with leaves of zero.
    pub fn new(site: &'p ForestSite<'p>, rng: &mut Random) -> Self {
        let (bart, outputs) = (site.bart(), site.outputs());
        let prior = TreePrior::new(bart, SplitPrior::new(bart, TreeKind::Hard));
        let tree = |_| {
            let mut nodes = Vec::new();
            prior.draw_subtree(&mut Region::default(), &mut nodes, rng);
            Tree { values: vec![0.0; nodes.len().div_ceil(2) * outputs.len()], nodes }
        };
        let trees = (0..bart.trees(TreeKind::Hard)).map(tree).collect();
        let scales = Scales::start(site, TreeKind::Hard, rng);
        Self::restore(site, Saved { trees, splits: prior.splits.state(), scales })
    }

    pub fn restore(site: &'p ForestSite<'p>, Saved { trees, splits, scales }: Saved) -> Self {
        let (bart, scale) = (site.bart(), LeafScale::new(site, TreeKind::Hard, scales));
        let prior = TreePrior::new(bart, SplitPrior::restore(bart, TreeKind::Hard, splits));
        Self { bart, trees, prior, scale, bins: Cow::Borrowed(site.bins()) }
    }

    pub fn save(&self) -> Saved {
        let (splits, scales) = (self.prior.splits.state(), self.scale.state.clone());
        Saved { trees: self.trees.clone(), splits, scales }
    }

    pub fn rows<'a>(&'a self, layout: &'a Layout) -> Rows<'a> {
        Rows { layout, bins: &self.bins }
    }

    pub fn outputs(&self) -> usize {
        self.scale.values().len()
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

    /// The trees as a draw holds them. In a column with no missing values the coins for their side
    /// are independent of all else, so they are tossed again.
    pub fn snapshot(&self, rng: &mut Random) -> Trees<Rule> {
        let mut trees = Trees::new(self.prior.splits.hyperparameters(self.scale.values().to_vec()));
        let mut nodes = Vec::new();
        for tree in &self.trees {
            nodes.clone_from(&tree.nodes);
            for rule in nodes.iter_mut().flatten() {
                if !self.bart.predictors()[rule.column as usize].has_missing() {
                    rule.missing_left = rng.random();
                }
            }
            trees.push(&nodes, &tree.values);
        }
        trees.finished()
    }
}
