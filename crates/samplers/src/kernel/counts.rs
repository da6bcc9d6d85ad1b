//! What a kernel reports of its moves.

use serde::{Deserialize, Serialize};
use std::ops::AddAssign;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub proposed: usize,
    pub accepted: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    /// The Metropolis-Hastings steps after each kind of proposal.
    pub blocked: Tally,
    pub backfitting: Tally,
    /// The moves on a tree's structure within blocked proposals.
    pub structure: Tally,
    pub slides: Tally,
    /// The regrowths of whole trees, which count as accepted if the root has another rule.
    pub roots: Tally,
    pub rescalings: Tally,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, is_accepted: bool) {
        self.proposed += 1;
        self.accepted += usize::from(is_accepted);
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.proposed += other.proposed;
        self.accepted += other.accepted;
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.blocked += other.blocked;
        self.backfitting += other.backfitting;
        self.structure += other.structure;
        self.slides += other.slides;
        self.roots += other.roots;
        self.rescalings += other.rescalings;
    }
}
