//! What every move is given, and what it returns.

use crate::Random;
use crate::hard::tree::{self, Node};
use arboleda_model::{BartVariable, Region, TreePrior};
use rand::RngExt;

pub(in crate::hard) struct Move {
    /// The root of the subtree that differs.
    pub at: usize,
    /// The log of the reverse proposal's probability over its own.
    pub ln_ratio: f64,
}

pub(in crate::hard) struct Proposer<'a> {
    pub bart: &'a BartVariable,
    pub prior: &'a TreePrior,
    pub region: &'a mut Region,
    /// The splits that every tree is taken to have at least.
    pub splits: usize,
    /// The longest shift, as a share of a predictor's bins.
    pub longest_shift: f64,
}

impl Proposer<'_> {
    /// One of the splits that have at least `skipped` before them.
    pub(super) fn pick_split(
        &self,
        nodes: &[Node],
        skipped: usize,
        rng: &mut Random,
    ) -> Option<usize> {
        let splits = nodes.len() / 2;
        let index = skipped + pick(self.splits.max(splits), splits.saturating_sub(skipped), rng)?;
        Some(tree::nth(nodes, true, index))
    }
}

/// One of `choices`, if it is among the first `existing`.
#[inline]
pub(super) fn pick(choices: usize, existing: usize, rng: &mut Random) -> Option<usize> {
    Some(rng.random_range(0..choices as u32) as usize).filter(|&choice| choice < existing)
}
