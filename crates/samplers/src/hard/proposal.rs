//! New trees for a block, waiting to be accepted.

use super::state::State;
use super::tree::Tree;
use crate::Random;
use crate::surrogate::Metropolis;

#[derive(Default)]
pub(super) struct Proposal {
    /// In the order of the block; any further ones are spare.
    trees: Vec<Tree>,
}

impl Proposal {
    /// Starts as a copy of the `block`'s trees, and returns them to be moved.
    pub fn begin(
        &mut self,
        state: &State<'_>,
        block: &[usize],
        metropolis: &mut Metropolis<'_>,
        rng: &mut Random,
    ) -> &mut [Tree] {
        metropolis.begin(rng);
        self.trees.resize_with(self.trees.len().max(block.len()), Tree::default);
        for (proposed, &tree) in self.trees.iter_mut().zip(block) {
            proposed.nodes.clone_from(&state.trees[tree].nodes);
            proposed.values.clone_from(&state.trees[tree].values);
        }
        &mut self.trees[..block.len()]
    }

    /// Makes it the state if it is accepted, and says whether it was.
    pub fn finish(
        &mut self,
        state: &mut State<'_>,
        block: &[usize],
        metropolis: &mut Metropolis<'_>,
        rng: &mut Random,
    ) -> bool {
        let old = state.scale.squares(block.iter().flat_map(|&tree| &state.trees[tree].values));
        let new =
            state.scale.squares(self.trees[..block.len()].iter().flat_map(|tree| &tree.values));
        let is_accepted = metropolis.accepts([old, new], rng);
        if is_accepted {
            for (&tree, proposed) in block.iter().zip(&mut self.trees) {
                std::mem::swap(&mut state.trees[tree], proposed);
            }
        }
        is_accepted
    }
}
