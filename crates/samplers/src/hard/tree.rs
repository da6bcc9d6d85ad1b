//! Trees as lists of nodes in preorder, and finding one's way in them.

use arboleda_model::{Region, Rule, TreePrior};
use serde::{Deserialize, Serialize};

/// A split, or `None` for a leaf.
pub(super) type Node = Option<Rule>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// Leaf by leaf, a value for each output.
    pub values: Vec<f64>,
}

impl Tree {
    pub fn leaves(&self) -> usize {
        self.nodes.len().div_ceil(2)
    }

    /// The mean of its leaves in one of the `outputs`.
    pub fn mean(&self, output: usize, outputs: usize) -> f64 {
        self.values[output..].iter().step_by(outputs).sum::<f64>() / self.leaves() as f64
    }

    pub fn raise(&mut self, output: usize, outputs: usize, amount: f64) {
        self.values[output..].iter_mut().step_by(outputs).for_each(|value| *value += amount);
    }
}

/// The position after the subtree at `at`.
#[inline]
pub(super) fn end(nodes: &[Node], at: usize) -> usize {
    let (mut next, mut open) = (at, 1);
    while open > 0 {
        open += 2 * usize::from(nodes[next].is_some());
        (next, open) = (next + 1, open - 1);
    }
    next
}

/// The left and the right child of the split at `at`.
#[inline]
pub(super) fn children(nodes: &[Node], at: usize) -> [usize; 2] {
    [at + 1, end(nodes, at + 1)]
}

/// The parent of a node that is not the root.
#[inline]
pub(super) fn parent(nodes: &[Node], child: usize) -> usize {
    // Going backwards, the parent is the first split that outnumbers or equals the leaves passed.
    let (mut at, mut balance) = (child, 0);
    loop {
        at -= 1;
        balance += if nodes[at].is_some() { 1 } else { -1 };
        if balance >= 0 {
            return at;
        }
    }
}

/// The position of the split, or of the leaf, with `index` of its kind before it.
#[inline]
pub(super) fn nth(nodes: &[Node], split: bool, index: usize) -> usize {
    let (mut seen, mut at) = (0, 0);
    for node in nodes {
        seen += usize::from(node.is_some() == split);
        at += usize::from(seen <= index);
    }
    at
}

/// Sets `region` to that of the node at `target`.
#[inline]
pub(super) fn locate(prior: &TreePrior, region: &mut Region, nodes: &[Node], target: usize) {
    region.clear();
    let mut at = 0;
    while let Some(rule) = nodes[at].as_ref().filter(|_| at != target) {
        let [left, right] = children(nodes, at);
        prior.descend(region, rule, target < right);
        at = if target < right { left } else { right };
    }
}
