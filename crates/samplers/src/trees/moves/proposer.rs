//! What every move is given, and what it returns.

use crate::Random;
use crate::trees::tree;
use rand::RngExt;

pub(crate) struct Move {
    /// The root of the subtree that differs.
    pub at: usize,
    /// The log of the reverse proposal's probability over its own.
    pub ln_ratio: f64,
}

/// The splitting rules of one kind of tree.
pub(crate) trait Rules {
    type Rule: Copy;

    /// How often each move is tried: insert, delete, pivot, change and shift. The first two are equal.
    fn odds(&self) -> [u32; 5];

    /// Goes to a node, for the next two methods.
    fn locate(&mut self, nodes: &[Option<Self::Rule>], at: usize);

    /// Draws a rule from its prior there, if any is available.
    fn draw(&self, rng: &mut Random) -> Option<Self::Rule>;

    /// The log probability of drawing `rule` there, as far as the tree's prior counts it.
    fn ln_drawn(&self, rule: &Self::Rule) -> f64;

    /// A rule near this one, and the [ratio](Move::ln_ratio) of that move.
    fn shift(&self, rule: Self::Rule, rng: &mut Random) -> Option<(Self::Rule, f64)>;
}

pub(crate) struct Proposer<R> {
    pub rules: R,
    /// The splits that every tree is taken to have at least.
    pub splits: usize,
}

impl<R: Rules> Proposer<R> {
    /// One of the splits that have at least `skipped` before them.
    pub(super) fn pick_split(
        &self,
        nodes: &[Option<R::Rule>],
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
