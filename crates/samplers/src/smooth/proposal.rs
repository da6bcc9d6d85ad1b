//! New trees for a block, by Metropolis-Hastings moves with its coefficients integrated out.
//!
//! Each move takes a random tree of the block, and their number does not depend on the trees. So
//! every sequence of moves is as likely as its reverse, and the proposal is reversible as a whole.
//!
//! What a move proposes depends on its own tree alone. So moves wait to be judged until a tree comes
//! up a second time, and one pass over the rows serves all of them. That changes nothing but speed.

use super::basis::{Basis, CONSTANT};
use super::block::Block;
use super::gates::Gates;
use super::state::{State, Tree};
use crate::Random;
use crate::kernel::{Plan, Tally, about};
use crate::surrogate::Metropolis;
use crate::trees::moves::{self, Proposer};
use crate::trees::tree;
use arboleda_model::Gate;
use rand::RngExt;
use rand_distr::Exp1;

/// Moves are judged once they have this many new terms between them.
const BATCH: usize = 11;

/// A move that waits to be judged.
struct Waiting {
    /// The position of its tree in the block.
    member: usize,
    nodes: Vec<Option<Gate>>,
    /// The root of the subtree that differs, and the slots of its terms.
    at: usize,
    slots: Vec<usize>,
    /// What the log likelihood must gain for the move to pass.
    least_gain: f64,
}

#[derive(Default)]
pub(super) struct Proposal {
    block: Block,
    /// In the order of the block. Their steps are stale until it is finished.
    trees: Vec<Tree>,
    /// The terms of the block in the chain's state, which must outlive a rejection.
    old_slots: Vec<usize>,
    old_values: Vec<f64>,
    waiting: Vec<Waiting>,
}

impl Proposal {
    /// Starts as a copy of the `block`'s trees, which it takes out of the proposed fit.
    pub fn begin(
        &mut self,
        state: &mut State<'_>,
        block: &[usize],
        metropolis: &mut Metropolis<'_>,
        rng: &mut Random,
    ) {
        metropolis.begin(rng);
        self.trees = block.iter().map(|&tree| state.trees[tree].clone()).collect();
        (self.old_slots, self.old_values) = state.terms_of(&self.trees);
        let Metropolis { surrogate, proposed: fit, linear, .. } = metropolis;
        if block.len() == state.trees.len() {
            fit.fill(0.0);
        } else {
            state.basis.add(&self.old_slots, &self.old_values, -1.0, &surrogate.layout, fit);
            linear.iter().for_each(|linear| linear.add_to(fit, -1.0));
        }
        self.block.open(&self.old_slots, &mut state.basis, metropolis);
    }

    /// Makes the moves.
    pub fn explore(
        &mut self,
        state: &mut State<'_>,
        metropolis: &Metropolis<'_>,
        plan: &Plan,
        rng: &mut Random,
    ) -> Tally {
        let State { bart, prior, basis, .. } = state;
        let mut proposer = Proposer {
            rules: Gates::new(bart, prior, metropolis.surrogate.layout.rows),
            splits: (plan.typical_leaves - 1.0).ceil().max(1.0) as usize,
        };
        let proposed = about(plan.moves_per_visit * self.trees.len() as f64, rng);
        let (mut accepted, mut nodes) = (0, Vec::new());
        for _ in 0..proposed {
            let member = rng.random_range(0..self.trees.len());
            let terms: usize = self.waiting.iter().map(|waiting| waiting.slots.len()).sum();
            if terms >= BATCH || self.waiting.iter().any(|waiting| waiting.member == member) {
                accepted += self.judge(basis, metropolis);
            }
            let old = &self.trees[member].nodes;
            if let Some(made) = moves::propose(&mut proposer, old, &mut nodes, rng) {
                let ln_ratio = prior.ln_shape(&nodes) - prior.ln_shape(old) + made.ln_ratio;
                self.waiting.push(Waiting {
                    member,
                    slots: basis.build(&nodes, made.at),
                    nodes: std::mem::take(&mut nodes),
                    at: made.at,
                    least_gain: -ln_ratio - rng.sample::<f64, _>(Exp1),
                });
            }
        }
        Tally { proposed, accepted: accepted + self.judge(basis, metropolis) }
    }

    /// Judges the waiting moves in turn, and returns how many passed.
    fn judge(&mut self, basis: &mut Basis<'_>, metropolis: &Metropolis<'_>) -> usize {
        let new = Vec::from_iter(self.waiting.iter().flat_map(|waiting| &waiting.slots).copied());
        basis.measure(&new, &Vec::from_iter(self.block.slots().chain(new.iter().copied())));
        let (layout, linear) = (&metropolis.surrogate.layout, metropolis.linear.as_deref());
        let (mut terms, mut accepted) =
            (self.block.describe(&new, basis, layout, linear).into_iter(), 0);
        for Waiting { member, nodes, at, mut slots, least_gain } in self.waiting.drain(..) {
            let tree = &mut self.trees[member];
            let first = tree.nodes[..at].iter().flatten().count();
            let old = first..first + (tree::end(&tree.nodes, at) - at) / 2;
            let new = terms.by_ref().take(slots.len());
            if self.block.exchange(&tree.slots[old.clone()], new, least_gain, basis) {
                (tree.nodes, slots) = (nodes, tree.slots.splice(old, slots).collect());
                accepted += 1;
            }
            basis.release(slots.into_iter().filter(|slot| !self.old_slots.contains(slot)));
        }
        accepted
    }

    /// Draws the coefficients, makes it the state if it is accepted, and says whether it was.
    ///
    /// If no tree has moved, they may keep a `correlation` with the old ones. That is reversible too
    /// (Neal 1998), and passes where a fresh draw would not.
    pub fn finish(
        &mut self,
        state: &mut State<'_>,
        (block, correlation): (&[usize], f64),
        metropolis: &mut Metropolis<'_>,
        rng: &mut Random,
    ) -> bool {
        let Metropolis { surrogate, proposed: fit, linear, .. } = metropolis;
        let of_trees = self.trees.iter().flat_map(|tree| &tree.slots).copied();
        let slots = Vec::from_iter([CONSTANT].into_iter().chain(of_trees));
        let old_coefficients = linear.as_ref().map(|linear| linear.values.clone());
        let spread = ((1.0 + correlation) / (1.0 - correlation)).sqrt();
        let mut values = self.block.draw(&slots, linear.as_deref_mut(), spread, rng);
        surrogate.whitening.leave(&mut values, &mut vec![0.0; state.outputs()]);
        let coefficients = linear.iter_mut().flat_map(|linear| &mut linear.values);
        let pairs = coefficients.zip(old_coefficients.iter().flatten());
        for (new, old) in values.iter_mut().zip(&self.old_values).chain(pairs) {
            *new += correlation * (old - *new);
        }
        state.basis.add(&slots, &values, 1.0, &surrogate.layout, fit);
        linear.iter().for_each(|linear| linear.add_to(fit, 1.0));

        let squares = [&self.old_values, &values].map(|values| state.scale.squares(values.iter()));
        let is_accepted = metropolis.accepts(squares, rng);
        let [kept, dropped] =
            if is_accepted { [&slots, &self.old_slots] } else { [&self.old_slots, &slots] };
        state.basis.release(dropped.iter().copied().filter(|slot| !kept.contains(slot)));
        if is_accepted {
            block.iter().zip(self.trees.drain(..)).for_each(|(&at, tree)| state.trees[at] = tree);
            state.set_values(block, &values);
        }
        is_accepted
    }
}
