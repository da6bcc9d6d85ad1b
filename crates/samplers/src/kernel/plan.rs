//! What tuning tells a kernel to do in a cycle.

use crate::Random;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// The work of a cycle. It never depends on the chain's present trees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub blocked: Blocks,
    /// The moves that a tree makes while the other leaves of its block give way: a whole number for a
    /// hard tree, and a mean for a smooth one.
    pub moves_per_visit: f64,
    /// The mean leaves of a tree, when tuning last looked.
    pub typical_leaves: f64,
    pub backfitting: Blocks,
    pub sweep: Sweep,
    /// The mean number of tries to move only the coefficients of smooth trees, and the trees in each.
    pub nudges: f64,
    pub nudged_trees: usize,
    /// The mean number of tries to scale the leaves together with `leaf_sd`.
    pub rescalings: f64,
    /// Whether the chain may still be far from the posterior.
    pub is_searching: bool,
}

/// The proposals of one kind.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Blocks {
    /// Their mean number.
    pub count: f64,
    pub trees: usize,
    /// The chance that one is followed by slice sampling of a tree's leaves.
    pub slice_chance: f64,
}

/// A whole number with this mean.
pub(crate) fn about(mean: f64, rng: &mut Random) -> usize {
    (mean + rng.random::<f64>()) as usize
}

/// What backfitting does to the trees of a block.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// The turns of each tree.
    pub rounds: usize,
    pub has_slides: bool,
    /// The chance that particle Gibbs regrows the root, a child of the root, and any deeper node.
    pub regrowth: [f64; 3],
    /// A relaxed leaf's correlation with its last value is minus this.
    pub overrelaxation: f64,
}
