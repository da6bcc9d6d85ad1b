//! The kernel of hard trees, whose splits send each row wholly to one side.
//!
//! It makes two kinds of [`proposal`] for a block of trees. In [`blocked`] a tree makes dear moves
//! while the leaves of the others give way; in [`backfitting`] it makes cheap ones while they are
//! held. Each is exact by itself, so their order is free.

mod backfitting;
mod blocked;
mod curve;
mod proposal;
mod rows;
mod rules;
mod scale;
mod slice;
mod state;
mod tree;

use crate::Random;
use crate::error::{Error, decode};
use crate::kernel::{Counts, Kernel, Plan, about};
use crate::surrogate::{Layout, Metropolis};
use arboleda_model::{Forest, ForestSite, TreeKind};
use backfitting::Backfitting;
use blocked::{Blocked, Neighbourhood, Visit};
use proposal::Proposal;
use rand::seq::SliceRandom;
use state::{Saved, State};
use std::borrow::Cow;

pub(crate) struct HardKernel<'p> {
    site: &'p ForestSite<'p>,
    state: State<'p>,
    /// The positions of all trees, in any order.
    order: Vec<usize>,
    blocked: Blocked,
    backfitting: Backfitting,
    proposal: Proposal,
}

impl<'p> HardKernel<'p> {
    pub fn start(site: &'p ForestSite<'p>, particles: usize, rng: &mut Random) -> Self {
        let order = (0..site.bart().trees(TreeKind::Hard)).collect();
        Self::of(site, particles, State::new(site, rng), order)
    }

    pub fn resume(
        site: &'p ForestSite<'p>,
        particles: usize,
        checkpoint: &[u8],
    ) -> Result<Self, Error> {
        let (saved, order): (Saved, _) = decode(checkpoint)?;
        Ok(Self::of(site, particles, State::restore(site, saved), order))
    }

    fn of(site: &'p ForestSite<'p>, particles: usize, state: State<'p>, order: Vec<usize>) -> Self {
        let (blocked, backfitting) = (Blocked::default(), Backfitting::new(particles));
        Self { site, state, order, blocked, backfitting, proposal: Proposal::default() }
    }
}

impl Kernel for HardKernel<'_> {
    fn step(&mut self, metropolis: &mut Metropolis<'_>, plan: &Plan, rng: &mut Random) -> Counts {
        let Self { state, order, blocked, backfitting, proposal, .. } = self;
        let mut counts = Counts::default();
        for _ in 0..about(plan.blocked.count, rng) {
            let neighbourhood = Neighbourhood::draw(state, plan.typical_leaves, rng);
            let block = neighbourhood.choose(state, order, plan.blocked.trees, rng);
            let visit = Visit { moves: plan.moves_per_visit as usize, neighbourhood };
            let trees = proposal.begin(state, block, metropolis, rng);
            counts.structure += blocked.draw(trees, state, metropolis, visit, rng);
            counts.blocked.count(proposal.finish(state, block, metropolis, rng));
            slice::now_and_then(plan.blocked.slice_chance, state, metropolis, rng);
        }
        for _ in 0..about(plan.backfitting.count, rng) {
            let block = order.partial_shuffle(rng, plan.backfitting.trees).0;
            let trees = proposal.begin(state, block, metropolis, rng);
            counts += backfitting.draw(trees, state, metropolis, plan.sweep, rng);
            counts.backfitting.count(proposal.finish(state, block, metropolis, rng));
            slice::now_and_then(plan.backfitting.slice_chance, state, metropolis, rng);
        }

        state.prior.update(state.trees.iter().map(|tree| &tree.nodes[..]), rng);
        if state.scale.is_learned() {
            (0..state.outputs()).for_each(|output| state.update_leaf_sd(output, rng));
            (0..about(plan.rescalings, rng))
                .for_each(|_| counts.rescalings.count(state.rescale(metropolis, rng)));
        }
        counts
    }

    fn sum(&mut self, layout: &Layout, fit: &mut [f64]) {
        self.state.scale.forget_rounding();
        self.state.rows(layout).add_trees(&self.state.trees, 1.0, fit);
    }

    fn leaf_sd(&self) -> &[f64] {
        self.state.scale.values()
    }

    fn leaves(&self) -> usize {
        self.state.leaves()
    }

    /// The amount goes in equal parts to all trees.
    fn raise(&mut self, output: usize, amount: f64) {
        let part = amount / self.state.trees.len() as f64;
        self.state.values_mut(output).for_each(|value| *value += part);
    }

    fn prior_of_raise(&self, output: usize) -> (f64, f64) {
        let total: f64 = self.state.values(output).sum();
        let (share, precision) =
            ((self.state.trees.len() as f64).recip(), self.leaf_sd()[output].powi(-2));
        (-share * precision * total, share * share * precision * self.leaves() as f64)
    }

    fn row_positions(&self) -> Vec<u32> {
        curve::positions(&self.state, self.site.bins(), self.site.rows())
    }

    fn arrange(&mut self, layout: &Layout) {
        self.state.bins = match &layout.row_places[..] {
            [] => Cow::Borrowed(self.site.bins()),
            places => Cow::Owned(self.site.bins().arranged(places, layout.words())),
        };
        self.backfitting.forget_layout();
    }

    fn snapshot(&self, forest: &mut Forest, rng: &mut Random) {
        forest.hard = Some(self.state.snapshot(rng));
    }

    fn checkpoint(&self) -> Vec<u8> {
        postcard::to_stdvec(&(self.state.save(), &self.order)).expect("trees are plain data")
    }
}
