//! The moves that a forest makes in one Gibbs cycle. Each proposal is exact by itself, so their
//! order is free.

use super::correction::Correction;
use super::effort::Effort;
use super::joint::{Joint, Neighbourhood, Visit};
use super::layout::Layout;
use super::linear::Linear;
use super::plan::{Plan, Planner};
use super::proposal::Proposal;
use super::solo::Solo;
use super::stand_in::StandIn;
use super::state::State;
use crate::chain::Random;
use crate::schedule::Phase;
use crate::settings::{Kinds, Sampling};
use arboleda_model::ForestSite;
use rand::RngExt;
use rand::seq::SliceRandom;

pub(super) struct Mixture {
    pub effort: Effort,
    planner: Planner,
    /// The number of cycles in the last step.
    cycles: usize,
    joint: Joint,
    solo: Solo,
    proposal: Proposal,
    /// The positions of all trees, in any order.
    order: Vec<usize>,
}

/// A whole number with this mean.
fn about(mean: f64, rng: &mut Random) -> usize {
    (mean + rng.random::<f64>()) as usize
}

impl Mixture {
    pub fn new(
        state: &State<'_>,
        site: &ForestSite<'_>,
        parameters: usize,
        settings: &Sampling,
    ) -> Self {
        let kinds = if settings.moves == Some(0) { Kinds::ParticleGibbs } else { settings.kinds };
        let mut mixture = Self {
            effort: Effort::new(state, site, parameters, settings),
            planner: Planner::new(state, site, kinds),
            cycles: 1,
            joint: Joint::default(),
            solo: Solo::new(settings.particles),
            proposal: Proposal::default(),
            order: (0..state.trees.len()).collect(),
        };
        mixture.rearrange(state);
        mixture
    }

    /// Follows a new layout of the rows.
    pub fn rearrange(&mut self, state: &State<'_>) {
        self.proposal.fit.resize(state.fit.len());
        self.solo.forget_layout();
    }

    fn plan(&self, is_local: bool) -> Plan {
        let Effort { per_draw, phase, .. } = self.effort;
        self.planner.plan(self.effort.per_step() / self.cycles as f64, per_draw, phase, is_local)
    }

    /// Decides whether a cycle has the local stand-in. The search needs longer steps than that takes.
    pub fn goes_local(&self, rng: &mut Random) -> bool {
        self.effort.phase != Phase::Search && rng.random_bool(self.planner.local_share())
    }

    pub fn close_window(&mut self, state: &State<'_>, next: Phase) {
        self.planner.close_window(state, &self.plan(false));
        self.effort.close_window(state, &self.planner, next);
    }

    /// Makes the share of a draw's moves that falls to one of its `cycles`.
    pub fn move_trees(
        &mut self,
        state: &mut State<'_>,
        stand_in: &mut StandIn<'_>,
        correction: &mut Correction<'_>,
        mut linear: Option<&mut Linear>,
        cycles: usize,
        rng: &mut Random,
    ) {
        self.cycles = cycles;
        let is_local = correction.is_local();
        let plan = self.plan(is_local);
        let Self { planner, joint, solo, proposal, order, .. } = self;
        for _ in 0..about(plan.joint.count, rng) {
            let neighbourhood = Neighbourhood::draw(state, plan.typical_leaves, rng);
            let block = neighbourhood.choose(state, order, plan.joint.trees, rng);
            let coefficients = linear.as_ref().map(|linear| linear.values.clone());
            let squares = |linear: Option<&Linear>| linear.map(Linear::squares).unwrap_or_default();
            let before = squares(linear.as_deref());
            let visit = Visit { moves: plan.moves_per_visit, neighbourhood };
            correction.prepare(stand_in, state, rng);
            proposal.begin(state, block);
            joint.draw(proposal, state, stand_in, linear.as_deref_mut(), visit, rng);
            let change = [before, squares(linear.as_deref())];
            let is_accepted = correction.judge(proposal, state, block, change, stand_in, rng);
            if !is_local {
                planner.joint.verdicts.count(is_accepted);
            }
            if let Some((linear, coefficients)) = linear.as_mut().zip(coefficients)
                && !is_accepted
            {
                linear.values = coefficients;
            }
            correction.slice(plan.joint.slice_chance, state, stand_in, proposal, rng);
        }
        for _ in 0..about(plan.solo.count, rng) {
            let block = order.partial_shuffle(rng, plan.solo.trees).0;
            correction.prepare(stand_in, state, rng);
            proposal.begin(state, block);
            let changes = solo.draw(proposal, state, stand_in, linear.as_deref(), plan.sweep, rng);
            planner.slides.add(changes.slides);
            planner.roots.add(changes.roots);
            let is_accepted =
                correction.judge(proposal, state, block, Default::default(), stand_in, rng);
            if !is_local {
                planner.solo.verdicts.count(is_accepted);
            }
            correction.slice(plan.solo.slice_chance, state, stand_in, proposal, rng);
        }
    }

    pub fn move_scales(
        &mut self,
        state: &mut State<'_>,
        correction: Correction<'_>,
        layout: &Layout<'_>,
        linear: Option<&Linear>,
        rng: &mut Random,
    ) {
        (0..state.outputs()).for_each(|output| state.update_leaf_sd(output, rng));
        let tries = about(self.planner.tries_to_rescale(state.outputs()), rng);
        if tries == 0 {
            return;
        }
        let mut truth = correction.into_truth(layout, &state.fit);
        for _ in 0..tries {
            let is_accepted =
                state.rescale(&mut truth, layout, linear, &mut self.proposal.fit, rng);
            self.planner.rescalings.count(is_accepted);
        }
    }
}
