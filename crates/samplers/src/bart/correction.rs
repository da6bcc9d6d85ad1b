//! Accepting proposals that were drawn under the stand-in.
//!
//! A proposal is reversible under the prior times the stand-in, so its reverse is more likely than
//! itself by the ratio of that target. What remains of the Metropolis ratio is the change in the
//! true log density, less the change in the stand-in's.
//!
//! That ratio takes the proposal on trust, so it would accept one whose algebra has failed: leaves
//! that are far too large but cancel in the sum, or a sum that the stand-in finds even worse than
//! the true density does. Such a proposal shows itself by a fall in the density that it is
//! reversible under, and is rejected first.

use super::layout::Layout;
use super::local::Local;
use super::proposal::Proposal;
use super::squares::Squares;
use super::stand_in::StandIn;
use super::state::State;
use super::truth::Truth;
use crate::chain::Random;
use crate::schedule::Phase;
use arboleda_simd as simd;
use rand::RngExt;
use rand_distr::Exp1;

/// How far a proposal may lower the log of the leaves' prior times the stand-in, and how much
/// further for each leaf value or coefficient before or after it. A value adds a half on average,
/// and the chance of a fall decays exponentially, so a sound proposal does not get near this.
const PLAUSIBLE_FALL: [f64; 2] = [100.0, 2.0];

/// What the stand-in is to the true density.
pub(super) enum Approximation<'a> {
    Exact,
    /// It is fixed for the cycle, and has this log density at the chain's state.
    Anchored(f64),
    Local(&'a mut Local),
}

pub(super) struct Correction<'a> {
    truth: Truth<'a>,
    approximation: Approximation<'a>,
    phase: Phase,
}

impl<'a> Correction<'a> {
    pub fn new(truth: Truth<'a>, approximation: Approximation<'a>, phase: Phase) -> Self {
        Self { truth, approximation, phase }
    }

    /// The true density, for a chain whose trees now sum to `fit`.
    pub fn into_truth(mut self, layout: &Layout<'_>, fit: &[f64]) -> Truth<'a> {
        if let Approximation::Exact = self.approximation {
            self.truth.current = self.truth.at(layout, fit);
        }
        self.truth
    }

    pub fn is_local(&self) -> bool {
        matches!(self.approximation, Approximation::Local(_))
    }

    /// Readies the stand-in for a proposal.
    pub fn prepare(&mut self, stand_in: &mut StandIn<'_>, state: &State<'_>, rng: &mut Random) {
        if let Approximation::Local(local) = &mut self.approximation {
            local.observe(stand_in, &state.fit, rng);
        }
    }

    /// Makes `proposal` the state if it passes, and says whether it did. `coefficients` has those
    /// before and after it, in units of their prior.
    pub fn judge(
        &mut self,
        proposal: &mut Proposal,
        state: &mut State<'_>,
        block: &[usize],
        coefficients: [Squares; 2],
        stand_in: &mut StandIn<'_>,
        rng: &mut Random,
    ) -> bool {
        let old = block.iter().map(|&tree| &state.trees[tree]);
        let old = coefficients[0].with_leaves(old, &state.leaf_sd);
        let new = coefficients[1].with_leaves(proposal.parts().0.iter(), &state.leaf_sd);
        let plausible = PLAUSIBLE_FALL[0] + PLAUSIBLE_FALL[1] * (old.count + new.count) as f64;
        let least_gain = 0.5 * (new.sum - old.sum) - plausible;
        let passes = self.passes([&state.fit, &proposal.fit], least_gain, stand_in, rng);
        if passes {
            proposal.accept(state, block);
        }
        passes
    }

    /// The stand-in must gain more than `least_gain`, which nothing does if that is NaN.
    fn passes(
        &mut self,
        [before, fit]: [&[f64]; 2],
        least_gain: f64,
        stand_in: &mut StandIn<'_>,
        rng: &mut Random,
    ) -> bool {
        let approximation = match &mut self.approximation {
            // With equal weights the algebra is least accurate where the data do not see, so leaves
            // that their prior finds plausible need no pass over the rows.
            Approximation::Exact if least_gain < 0.0 => return simd::sum(fit).is_finite(),
            Approximation::Exact => {
                return stand_in.log_density(fit) - stand_in.log_density(before) > least_gain;
            }
            Approximation::Anchored(approximation) => approximation,
            Approximation::Local(local) => {
                return local.passes(&mut self.truth, stand_in, fit, least_gain, rng);
            }
        };
        let (density, approximated) =
            (self.truth.at(&stand_in.layout, fit), stand_in.log_density(fit));
        let gain = density - self.truth.current;
        let passes = gain - (approximated - *approximation) + rng.sample::<f64, _>(Exp1) > 0.0;
        // Far from the anchor the correction rejects nearly all, so the search takes any gain.
        let passes = passes || (self.phase == Phase::Search && gain > 0.0);
        let passes = passes && approximated - *approximation > least_gain;
        if passes {
            (self.truth.current, *approximation) = (density, approximated);
        }
        passes
    }

    /// With this chance, moves one tree's leaves under the true density, if the stand-in is anchored.
    pub fn slice(
        &mut self,
        chance: f64,
        state: &mut State<'_>,
        stand_in: &mut StandIn<'_>,
        spare: &mut Proposal,
        rng: &mut Random,
    ) {
        if let Approximation::Anchored(approximation) = &mut self.approximation
            && rng.random_bool(chance)
        {
            state.slice_leaves(&mut self.truth, &stand_in.layout, &mut spare.fit, rng);
            *approximation = stand_in.log_density(&state.fit);
        }
    }
}
