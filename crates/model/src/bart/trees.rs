//! One draw of the trees of one kind in a forest, packed as it is stored.

use super::codes::{Split, take_node};
use std::marker::PhantomData;

/// Stored trees may not be deeper, so that code which walks them may recurse.
const MAX_DEPTH: usize = 1000;

/// What the prior of some trees has at one draw, whether learned or given.
#[derive(Clone, Debug, PartialEq)]
pub struct Hyperparameters {
    /// The scale of the leaves, for each output of the forest.
    pub leaf_sd: Vec<f64>,
    /// The probability of splitting on each predictor.
    pub split_probabilities: Vec<f64>,
    /// How quickly splits become rarer with depth, if that is learned.
    pub beta: Option<f64>,
    /// The total weight of the split probabilities' Dirichlet prior, if that is learned.
    pub concentration: Option<f64>,
}

/// Trees that split by `S`, with their leaves.
#[derive(Clone, Debug, PartialEq)]
pub struct Trees<S> {
    pub(crate) codes: Vec<u32>,
    pub(crate) leaves: Vec<f64>,
    /// Those of their prior.
    pub hyperparameters: Hyperparameters,
    split: PhantomData<S>,
}

/// One of some [`Trees`].
#[derive(Clone, Copy, Debug)]
pub struct Tree<'f, S> {
    codes: &'f [u32],
    leaves: &'f [f64],
    width: usize,
    split: PhantomData<S>,
}

/// A node of a [`Tree`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node<'f, S> {
    /// In preorder its left subtree follows, then its right.
    Split(S),
    /// A value for each output of the forest.
    Leaf(&'f [f64]),
}

impl<S: Split> Trees<S> {
    /// No trees yet.
    pub fn new(hyperparameters: Hyperparameters) -> Self {
        Self { codes: Vec::new(), leaves: Vec::new(), hyperparameters, split: PhantomData }
    }

    /// Adds a tree, given its nodes in preorder and the values of its leaves, leaf by leaf.
    pub fn push(&mut self, nodes: &[Option<S>], leaves: &[f64]) {
        self.leaves.extend_from_slice(leaves);
        for node in nodes {
            match node {
                Some(split) => split.encode(&mut self.codes),
                None => self.codes.push(0),
            }
        }
    }

    /// Gives back the room for more trees, since thousands of draws are kept.
    #[must_use]
    pub fn finished(mut self) -> Self {
        self.codes.shrink_to_fit();
        self.leaves.shrink_to_fit();
        self
    }

    /// Takes `count` trees off the front of stored codes and leaves, if they are sound.
    pub(crate) fn take<'f>(
        hyperparameters: Hyperparameters,
        count: usize,
        codes: &mut &'f [u32],
        leaves: &mut &'f [f64],
    ) -> Option<Self> {
        let mut trees = Self::new(hyperparameters);
        for _ in 0..count {
            let tree = trees.take_tree(codes, leaves)?;
            let is_too_deep = tree.leaves.len() > MAX_DEPTH && tree.depth() > MAX_DEPTH;
            if is_too_deep || !tree.leaves.iter().all(|leaf| leaf.is_finite()) {
                return None;
            }
            trees.codes.extend_from_slice(tree.codes);
            trees.leaves.extend_from_slice(tree.leaves);
        }
        Some(trees.finished())
    }

    /// The tree that `codes` and `leaves` start with, if it is whole and its predictors exist.
    fn take_tree<'f>(&self, codes: &mut &'f [u32], leaves: &mut &'f [f64]) -> Option<Tree<'f, S>> {
        let (all, mut open, mut count) = (*codes, 1, 0);
        while open > 0 {
            match take_node::<S>(codes)? {
                Some(split) if split.column() >= self.columns() => return None,
                Some(_) => open += 1,
                None => (open, count) = (open - 1, count + 1),
            }
        }
        let (codes, width) = (&all[..all.len() - codes.len()], self.outputs());
        Some(Tree { codes, leaves: leaves.split_off(..count * width)?, width, split: PhantomData })
    }

    fn outputs(&self) -> usize {
        self.hyperparameters.leaf_sd.len()
    }

    /// The number of predictors.
    pub fn columns(&self) -> usize {
        self.hyperparameters.split_probabilities.len()
    }

    /// The trees.
    pub fn iter(&self) -> impl Iterator<Item = Tree<'_, S>> {
        let (mut codes, mut leaves) = (&self.codes[..], &self.leaves[..]);
        std::iter::from_fn(move || self.take_tree(&mut codes, &mut leaves))
    }

    /// All trees as if they were one, so that its nodes are theirs, tree after tree.
    pub fn whole(&self) -> Tree<'_, S> {
        Tree { codes: &self.codes, leaves: &self.leaves, width: self.outputs(), split: PhantomData }
    }

    /// The number of splits on each predictor.
    pub fn splits(&self) -> Vec<usize> {
        let mut counts = vec![0; self.columns()];
        self.whole().rules().flatten().for_each(|split| counts[split.column()] += 1);
        counts
    }
}

impl<'f, S: Split> Tree<'f, S> {
    /// The nodes in preorder, with `None` for a leaf.
    pub fn rules(self) -> impl Iterator<Item = Option<S>> + Clone {
        let mut codes = self.codes;
        std::iter::from_fn(move || take_node(&mut codes))
    }

    /// The leaves in preorder, each with a value for each output.
    pub fn leaves(self) -> impl Iterator<Item = &'f [f64]> {
        self.leaves.chunks(self.width)
    }

    /// The nodes in preorder.
    pub fn nodes(self) -> impl Iterator<Item = Node<'f, S>> {
        let mut leaves = self.leaves();
        self.rules()
            .map_while(move |rule| rule.map(Node::Split).or_else(|| leaves.next().map(Node::Leaf)))
    }

    fn depth(self) -> usize {
        with_depths(self.rules()).map(|(depth, _)| depth).max().unwrap_or_default()
    }
}

/// Each of the `nodes` of a tree in preorder, with its depth.
pub(super) fn with_depths<S>(
    nodes: impl Iterator<Item = Option<S>>,
) -> impl Iterator<Item = (usize, Option<S>)> {
    let mut pending = vec![0];
    nodes.map(move |node| {
        let depth = pending.pop().unwrap_or_default();
        pending.extend(node.iter().flat_map(|_| [depth + 1; 2]));
        (depth, node)
    })
}
