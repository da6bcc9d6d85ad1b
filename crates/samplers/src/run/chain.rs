//! A chain as data.

use super::checkpoint::Checkpoint;
use super::stats::Stats;
use arboleda_model::Draw;

/// The draws of a chain so far, and the state to go on from.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// The draws that were kept.
    pub draws: Vec<Draw>,
    /// One for each draw.
    pub stats: Vec<Stats>,
    /// Its state after the last step.
    pub checkpoint: Checkpoint,
}

impl Chain {
    /// One with no draws yet.
    pub(super) fn at(checkpoint: Checkpoint) -> Self {
        Self { draws: Vec::new(), stats: Vec::new(), checkpoint }
    }
}
