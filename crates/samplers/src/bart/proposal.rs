//! New structures and leaves for a block of trees, drawn under the stand-in.
//!
//! The correction that follows is exact only if this is reversible as a whole. Each move is, and
//! has the same target. A visit makes a fixed number of moves of random kinds, and the trees are
//! visited in a random order, so every sequence of moves is as likely as its reverse.

use super::block::Target;
use super::focus::{Focus, Version};
use super::linear::Linear;
use super::moves::Proposer;
use super::neighbourhood::Neighbourhood;
use super::particle_gibbs::ParticleGibbs;
use super::stand_in::StandIn;
use super::state::State;
use super::tree::Tree;
use super::workers::Workers;
use crate::chain::Random;
use arboleda_model::Region;
use arboleda_simd::{self as simd, Aligned};
use rand::RngExt;
use rand_distr::Exp1;

/// What is done to each tree of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Visit {
    pub moves: usize,
    /// The chance that a move is a step of particle Gibbs.
    pub particle_share: f64,
}

pub(super) struct Proposal {
    /// The proposed trees, in the order of the block, and the sum of the forest with them.
    trees: Vec<Tree>,
    pub fit: Aligned<f64>,
    slots: Vec<Vec<usize>>,
    residuals: Aligned<f64>,
    focus: Focus,
    particle_gibbs: ParticleGibbs,
    current: Version,
    candidate: Version,
    region: Region,
    root: Region,
    stack: Vec<u64>,
    /// By channel and slot, and by slot for one output.
    values: Vec<f64>,
    amounts: Vec<f64>,
    workers: Workers,
}

impl Proposal {
    pub fn new(particles: usize, workers: Workers) -> Self {
        Self {
            trees: Vec::new(),
            fit: Aligned::default(),
            slots: Vec::new(),
            residuals: Aligned::default(),
            focus: Focus::default(),
            particle_gibbs: ParticleGibbs::new(particles),
            current: Version::default(),
            candidate: Version::default(),
            region: Region::default(),
            root: Region::default(),
            stack: Vec::new(),
            values: Vec::new(),
            amounts: Vec::new(),
            workers,
        }
    }

    /// Proposes new trees for those of `block`, and sets new coefficients in `linear`.
    pub fn draw(&mut self, state: &State<'_>, block: &[usize], stand_in: &StandIn<'_>, mut linear: Option<&mut Linear>, (visit, neighbourhood): (Visit, Neighbourhood), rng: &mut Random) {
        self.take_out(state, block, stand_in, linear.as_deref());
        let mut residuals = std::mem::take(&mut self.residuals);
        residuals.resize(self.fit.len());
        stand_in.residuals(&self.fit, &mut residuals);
        if let Some(linear) = &mut linear {
            linear.integrate(stand_in, &mut residuals);
        }

        let target = Target { stand_in, residuals: &residuals, linear: linear.as_deref(), workers: self.workers };
        self.slots[..block.len()].iter().for_each(|slots| self.focus.admit(&target, slots));
        for (proposed, &tree) in self.trees.iter_mut().zip(block) {
            proposed.nodes.clone_from(&state.trees[tree].nodes);
        }
        for member in (0..block.len()).cycle().take(block.len() * super::knob::KNOBS[15].max(1.0) as usize) {
            std::mem::swap(&mut self.current.nodes, &mut self.trees[member].nodes);
            self.focus.open(&target, &self.slots[member], &mut self.current);
            self.visit(state, &target, visit, neighbourhood, rng);
            self.focus.close(&self.current, &mut self.slots[member]);
            std::mem::swap(&mut self.current.nodes, &mut self.trees[member].nodes);
        }
        self.residuals = residuals;
        self.put_back(block.len(), stand_in, linear, rng);
    }

    /// Makes the proposal the state.
    pub fn accept(&mut self, state: &mut State<'_>, block: &[usize]) {
        for (&tree, proposed) in block.iter().zip(&mut self.trees) {
            std::mem::swap(&mut state.trees[tree], proposed);
        }
        std::mem::swap(&mut state.fit, &mut self.fit);
    }

    /// Claims slots for the block's leaves, and sets `fit` to the sum without them.
    fn take_out(&mut self, state: &State<'_>, block: &[usize], stand_in: &StandIn<'_>, linear: Option<&Linear>) {
        let (layout, leaves) = (&stand_in.layout, &mut self.focus.block);
        self.trees.resize_with(self.trees.len().max(block.len()), Tree::default);
        self.slots.resize_with(self.trees.len(), Vec::new);
        leaves.clear(stand_in, linear);
        for (&tree, slots) in block.iter().zip(&mut self.slots) {
            slots.clear();
            let nodes = state.trees[tree].nodes.iter().copied();
            layout.bins.for_each_leaf(nodes, 0..layout.words(), &mut self.stack, |rows| slots.push(leaves.claim(rows)));
        }
        self.fit.resize(state.fit.len());
        self.fit.copy_from_slice(&state.fit);
        for (output, fit) in self.fit.chunks_mut(layout.places()).enumerate() {
            let values = block.iter().flat_map(|&tree| state.trees[tree].values.chunks(state.outputs()));
            self.amounts.clear();
            self.amounts.extend(values.map(|leaf| -leaf[output]));
            leaves.add_to(fit, &self.amounts, self.workers);
        }
        if let Some(linear) = linear {
            linear.add_to(&mut self.fit, -1.0);
        }
    }

    fn visit(&mut self, state: &State<'_>, target: &Target<'_>, visit: Visit, neighbourhood: Neighbourhood, rng: &mut Random) {
        let prior = &state.prior;
        let mut root = std::mem::take(&mut self.root);
        let mut ln_prior = |version: &Version| prior.ln_subtree(&mut root, &version.nodes);
        let mut current_prior = ln_prior(&self.current);
        let is_inside = neighbourhood.contains(&self.current.nodes);
        let may_be = |version: &Version| neighbourhood.contains(&version.nodes) == is_inside;
        let reach = (super::knob::KNOBS[4] / (target.stand_in.layout.rows as f64).sqrt()).min(0.5);
        for _ in 0..visit.moves {
            let top = self.focus.top;
            if rng.random::<f64>() < visit.particle_share {
                let chosen = self.particle_gibbs.step(&mut self.focus, target, prior, &self.current, rng);
                match chosen.filter(|chosen| may_be(chosen)) {
                    Some(chosen) => {
                        self.current.copy_from(chosen);
                        current_prior = ln_prior(chosen);
                    }
                    None => self.focus.top = top,
                }
                continue;
            }
            let mut proposer = Proposer { bart: state.bart, prior, region: &mut self.region, rng, reach };
            let Some(proposal) = proposer.propose(&self.current.nodes, &mut self.candidate.nodes) else {
                continue;
            };
            let candidate_prior = if may_be(&self.candidate) { ln_prior(&self.candidate) } else { f64::NEG_INFINITY };
            if candidate_prior == f64::NEG_INFINITY {
                continue;
            }
            self.focus.evaluate(target, &self.current, &mut self.candidate, proposal.at);
            let gain = (self.candidate.score - self.current.score) + (candidate_prior - current_prior);
            if gain + proposal.ln_ratio + rng.sample::<f64, _>(Exp1) > 0.0 {
                std::mem::swap(&mut self.current, &mut self.candidate);
                current_prior = candidate_prior;
            } else {
                self.focus.top = top;
            }
        }
        self.root = root;
    }

    /// Draws the leaves of the first `members` trees jointly, and adds them to `fit`.
    fn put_back(&mut self, members: usize, stand_in: &StandIn<'_>, mut linear: Option<&mut Linear>, rng: &mut Random) {
        let (leaves, outputs) = (&mut self.focus.block, stand_in.channels.precisions.len());
        self.values.resize(outputs * leaves.slots(), 0.0);
        leaves.draw(&mut self.values, linear.as_deref_mut(), rng);
        if let Some(linear) = linear {
            linear.add_to(&mut self.fit, 1.0);
        }
        for (output, fit) in self.fit.chunks_mut(stand_in.layout.places()).enumerate() {
            self.amounts.clear();
            self.amounts.resize(leaves.slots(), 0.0);
            for (values, mix) in self.values.chunks(leaves.slots()).zip(stand_in.channels.to_outputs.chunks(outputs)) {
                simd::add_scaled(&mut self.amounts, mix[output], values);
            }
            leaves.add_to(fit, &self.amounts, self.workers);
            for (tree, slots) in self.trees[..members].iter_mut().zip(&self.slots) {
                tree.values.resize(slots.len() * outputs, 0.0);
                for (leaf, &slot) in tree.values.chunks_mut(outputs).zip(slots) {
                    leaf[output] = self.amounts[slot];
                }
            }
        }
    }
}
