//! A hard tree with its leaves.

pub(super) use crate::trees::tree::{children, end};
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
