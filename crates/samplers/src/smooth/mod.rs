//! The kernel of smooth trees, whose splits send a share of each row to either side.
//!
//! Given their structures, the trees are a linear model with a *term* for each split: the share of
//! each row that reaches it, times its right share less its left. One more term is the constant that
//! all roots add up to. The [`basis`] holds the terms and their products, and a [`block`] integrates
//! out their coefficients while a [`proposal`] moves the structures. A block is the whole forest,
//! unless the Metropolis-Hastings step would reject that too often.

mod basis;
mod block;
mod gates;
mod proposal;
mod state;

use crate::Random;
use crate::error::{Error, decode};
use crate::kernel::{Counts, Kernel, Plan, about};
use crate::surrogate::{Layout, Metropolis};
use arboleda_model::{Forest, ForestSite};
use proposal::Proposal;
use rand::RngExt;
use rand::seq::index;
use state::State;

/// A *nudge* moves only the coefficients, by a share of their spread from this to 1. It brings a
/// chain back from the tails, where the surrogate is too narrow for a fresh draw to pass.
const SHORTEST_NUDGE: f64 = 0.1;

pub(crate) struct SmoothKernel<'p> {
    state: State<'p>,
    proposal: Proposal,
}

impl<'p> SmoothKernel<'p> {
    pub fn start(site: &'p ForestSite<'p>, rng: &mut Random) -> Self {
        Self { state: State::new(site, rng), proposal: Proposal::default() }
    }

    pub fn resume(site: &'p ForestSite<'p>, checkpoint: &[u8]) -> Result<Self, Error> {
        Ok(Self { state: State::restore(site, decode(checkpoint)?), proposal: Proposal::default() })
    }
}

impl Kernel for SmoothKernel<'_> {
    fn step(&mut self, metropolis: &mut Metropolis<'_>, plan: &Plan, rng: &mut Random) -> Counts {
        let (Self { state, proposal }, mut counts) = (self, Counts::default());
        state.basis.weigh(metropolis.surrogate);
        for _ in 0..about(plan.blocked.count, rng) {
            let block = index::sample(rng, state.trees.len(), plan.blocked.trees).into_vec();
            proposal.begin(state, &block, metropolis, rng);
            counts.structure += proposal.explore(state, metropolis, plan, rng);
            counts.blocked.count(proposal.finish(state, (&block, 0.0), metropolis, rng));
        }
        for _ in 0..about(plan.nudges, rng) {
            let block = index::sample(rng, state.trees.len(), plan.nudged_trees).into_vec();
            let step = SHORTEST_NUDGE.powf(rng.random());
            proposal.begin(state, &block, metropolis, rng);
            proposal.finish(state, (&block, (1.0 - step * step).sqrt()), metropolis, rng);
        }

        // Split probabilities that settled early would hide the predictors not yet found.
        if !plan.is_searching {
            state.prior.update(state.trees.iter().map(|tree| &tree.nodes[..]), rng);
        }
        if state.scale.is_learned() {
            (0..state.outputs()).for_each(|output| state.update_leaf_sd(output, rng));
            (0..about(plan.rescalings, rng))
                .for_each(|_| counts.rescalings.count(state.rescale(metropolis, rng)));
        }
        counts
    }

    fn sum(&mut self, layout: &Layout, fit: &mut [f64]) {
        self.state.scale.forget_rounding();
        let (slots, values) = self.state.terms();
        self.state.basis.add(&slots, &values, 1.0, layout, fit);
    }

    fn leaf_sd(&self) -> &[f64] {
        self.state.scale.values()
    }

    fn leaves(&self) -> usize {
        self.state.trees.iter().map(|tree| tree.slots.len() + 1).sum()
    }

    fn raise(&mut self, output: usize, amount: f64) {
        self.state.constant[output] += amount / self.state.basis.constant();
    }

    fn prior_of_raise(&self, output: usize) -> (f64, f64) {
        let (share, precision) =
            (self.state.basis.constant().recip(), self.leaf_sd()[output].powi(-2));
        (-share * precision * self.state.constant[output], share * share * precision)
    }

    fn snapshot(&self, forest: &mut Forest, rng: &mut Random) {
        forest.smooth = Some(self.state.snapshot(rng));
    }

    fn checkpoint(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.state.save()).expect("trees are plain data")
    }
}
