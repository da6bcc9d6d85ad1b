//! A chain's value of the smooth trees of one forest, and the moves on it that need no surrogate.

use super::basis::{Basis, CONSTANT};
use crate::Random;
use crate::surrogate::{Layout, Metropolis, Squares};
use crate::trees::{LeafScale, Scales};
use arboleda_model::{
    BartVariable, ForestSite, Gate, SmoothPrior, SplitPrior, SplitState, TreeKind, Trees,
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tree {
    pub nodes: Vec<Option<Gate>>,
    /// Split by split, a coefficient for each output.
    steps: Vec<f64>,
    /// Split by split, the slot of its term.
    #[serde(skip)]
    pub slots: Vec<usize>,
}

pub(super) struct State<'p> {
    pub bart: &'p BartVariable,
    pub trees: Vec<Tree>,
    /// The coefficient of the constant term in each output.
    pub constant: Vec<f64>,
    pub prior: SmoothPrior<'p>,
    pub scale: LeafScale<'p>,
    pub basis: Basis<'p>,
}

/// The part of a state that does not follow from the model.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    trees: Vec<Tree>,
    constant: Vec<f64>,
    splits: SplitState,
    scales: Scales,
}

impl<'p> State<'p> {
    /// Trees from the prior, which disperse the chains, with coefficients of zero.
    pub fn new(site: &'p ForestSite<'p>, rng: &mut Random) -> Self {
        let (bart, outputs) = (site.bart(), site.outputs().len());
        let prior = SmoothPrior::new(bart, SplitPrior::new(bart, TreeKind::Smooth));
        let tree = |_| {
            let nodes = prior.draw_structure(rng);
            Tree { steps: vec![0.0; nodes.len() / 2 * outputs], nodes, slots: Vec::new() }
        };
        let trees = (0..bart.trees(TreeKind::Smooth)).map(tree).collect();
        let (constant, scales) = (vec![0.0; outputs], Scales::start(site, TreeKind::Smooth, rng));
        Self::restore(site, Saved { trees, constant, splits: prior.splits.state(), scales })
    }

    pub fn restore(site: &'p ForestSite<'p>, saved: Saved) -> Self {
        let (Saved { mut trees, constant, splits, scales }, bart) = (saved, site.bart());
        let mut basis = Basis::new(site.positions(), trees.len());
        trees.iter_mut().for_each(|tree| tree.slots = basis.build(&tree.nodes, 0));
        let prior = SmoothPrior::new(bart, SplitPrior::restore(bart, TreeKind::Smooth, splits));
        let scale = LeafScale::new(site, TreeKind::Smooth, scales);
        Self { bart, trees, constant, prior, scale, basis }
    }

    pub fn save(&self) -> Saved {
        let (splits, scales) = (self.prior.splits.state(), self.scale.state.clone());
        Saved { trees: self.trees.clone(), constant: self.constant.clone(), splits, scales }
    }

    pub fn outputs(&self) -> usize {
        self.constant.len()
    }

    /// The slots of the constant and of the terms of `trees`, and their coefficients in turn.
    pub fn terms_of(&self, trees: &[Tree]) -> (Vec<usize>, Vec<f64>) {
        let slots = [&CONSTANT].into_iter().chain(trees.iter().flat_map(|tree| &tree.slots));
        let values = self.constant.iter().chain(trees.iter().flat_map(|tree| &tree.steps));
        (slots.copied().collect(), values.copied().collect())
    }

    /// Those of all trees.
    pub fn terms(&self) -> (Vec<usize>, Vec<f64>) {
        self.terms_of(&self.trees)
    }

    /// Sets the coefficients of the constant and of some `trees`, given in that order.
    pub fn set_values(&mut self, trees: &[usize], values: &[f64]) {
        let (outputs, mut values) = (self.outputs(), values.iter().copied());
        self.constant = values.by_ref().take(outputs).collect();
        for &tree in trees {
            let tree = &mut self.trees[tree];
            tree.steps = values.by_ref().take(tree.slots.len() * outputs).collect();
        }
    }

    /// Every coefficient of one output.
    fn values_mut(&mut self, output: usize) -> impl Iterator<Item = &mut f64> {
        let (outputs, steps) =
            (self.outputs(), self.trees.iter_mut().flat_map(|tree| &mut tree.steps));
        self.constant.iter_mut().chain(steps).skip(output).step_by(outputs)
    }

    /// Moves an output's scale given its coefficients.
    pub fn update_leaf_sd(&mut self, output: usize, rng: &mut Random) {
        let sd = self.scale.values()[output];
        let squares = Squares::default().with(self.values_mut(output).map(|value| *value / sd));
        self.scale.update(output, squares, rng);
    }

    /// Tries to scale an output's coefficients together with their scale, and says whether it did.
    pub fn rescale(&mut self, metropolis: &mut Metropolis<'_>, rng: &mut Random) -> bool {
        let (slots, values) = self.terms();
        let sum =
            |layout: &Layout, fit: &mut [f64]| self.basis.add(&slots, &values, 1.0, layout, fit);
        let Some((output, change)) = self.scale.rescale(sum, metropolis, rng) else { return false };
        self.values_mut(output).for_each(|value| *value *= change);
        true
    }

    /// The trees as a draw holds them. The constant goes to their roots in equal parts.
    pub fn snapshot(&self, rng: &mut Random) -> Trees<Gate> {
        let share = self.basis.constant() / self.trees.len() as f64;
        let root = Vec::from_iter(self.constant.iter().map(|value| share * value));
        let trees = self.trees.iter().map(|tree| (&tree.nodes[..], &root[..], &tree.steps[..]));
        self.prior.pack(trees, self.scale.values().to_vec(), rng)
    }
}
