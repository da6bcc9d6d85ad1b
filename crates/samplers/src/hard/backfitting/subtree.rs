//! The place in a tree where a move of backfitting acts.

use crate::hard::tree::Tree;
use arboleda_model::{Region, TreePrior};

/// A node of the tree whose turn it is, and what its ancestors leave it.
pub(super) struct Subtree<'a> {
    pub tree: &'a mut Tree,
    /// The position of the node, and the number of leaves before it.
    pub at: usize,
    pub leaf: usize,
    pub rows: &'a mut [u64],
    pub region: &'a mut Region,
    pub prior: &'a TreePrior,
}
