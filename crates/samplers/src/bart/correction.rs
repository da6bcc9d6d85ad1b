//! Accepting proposals that were drawn under the stand-in.
//!
//! A proposal is reversible under the prior times the stand-in, so its reverse is more likely than
//! itself by the ratio of that target. What remains of the Metropolis ratio is the change in the
//! true log density, less the change in the stand-in's.

use super::effort::Effort;
use super::leaves::Truth;
use super::linear::Linear;
use super::neighbourhood::Neighbourhood;
use super::proposal::Proposal;
use super::stand_in::StandIn;
use super::state::State;
use super::visit::Visit;
use crate::chain::Random;
use crate::schedule::Phase;
use rand::RngExt;
use rand_distr::Exp1;

pub(super) struct Blocks<'a, 'p> {
    pub state: &'a mut State<'p>,
    pub stand_in: &'a mut StandIn<'p>,
    pub proposal: &'a mut Proposal,
    pub effort: &'a mut Effort,
    pub order: &'a mut [usize],
    pub linear: Option<&'a mut Linear>,
}

impl Blocks<'_, '_> {
    /// Moves blocks that have `visits` trees between them on average. With no `truth`, the stand-in
    /// is the likelihood and nothing needs correcting.
    pub fn run(
        self,
        visits: f64,
        mut truth: Option<&mut Truth<'_>>,
        phase: Phase,
        rng: &mut Random,
    ) {
        let Self { state, stand_in, proposal, effort, order, mut linear } = self;
        let mut approximation =
            if truth.is_some() { stand_in.log_density(&state.fit) } else { 0.0 };
        let blocks = (visits / effort.block as f64 + rng.random::<f64>()) as usize;
        for _ in 0..blocks {
            let neighbourhood = Neighbourhood::draw(state, rng);
            let block = neighbourhood.choose(state, order, effort.block, rng);
            let coefficients = linear.as_ref().map(|linear| linear.values.clone());
            proposal.draw(
                state,
                block,
                stand_in,
                linear.as_deref_mut(),
                Visit { neighbourhood, ..effort.visit },
                rng,
            );
            let Some(truth) = truth.as_deref_mut() else {
                proposal.accept(state, block);
                continue;
            };

            let (density, approximated) =
                (truth.at(&stand_in.layout, &proposal.fit), stand_in.log_density(&proposal.fit));
            let gain = density - truth.current;
            let is_accepted =
                gain - (approximated - approximation) + rng.sample::<f64, _>(Exp1) > 0.0;
            // Far from the anchor the correction rejects nearly all, so the search takes any gain.
            let is_accepted = is_accepted || (phase == Phase::Search && gain > 0.0);
            effort.blocks.count(is_accepted);
            if is_accepted {
                proposal.accept(state, block);
                (truth.current, approximation) = (density, approximated);
            } else if let Some((linear, coefficients)) = linear.as_mut().zip(coefficients) {
                linear.values = coefficients;
            }
            if rng.random::<f64>() < effort.slice_chance() {
                state.slice_leaves(truth, &stand_in.layout, &mut proposal.fit, rng);
                approximation = stand_in.log_density(&state.fit);
            }
        }
    }
}
