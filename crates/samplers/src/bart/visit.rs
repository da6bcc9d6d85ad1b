//! The moves that one tree makes while it is in focus.

use super::block::Target;
use super::focus::{Focus, Version};
use super::moves::Proposer;
use super::neighbourhood::Neighbourhood;
use super::particle_gibbs::ParticleGibbs;
use super::state::State;
use super::tally::Tally;
use crate::chain::Random;
use arboleda_model::Region;
use rand::RngExt;
use rand_distr::Exp1;

/// The longest shift of a cut, as a share of the bins, is this over the root of the number of rows.
const SHIFT: f64 = 3.0;
/// Of a visit's moves, about this many fall to each split.
const MOVES_PER_SPLIT: usize = 6;

/// What is done to each tree of a block.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Visit {
    pub moves: usize,
    /// The chance that a move is a step of particle Gibbs.
    pub particle_share: f64,
    /// The share of changes of a rule that tuning saw accepted.
    pub change_acceptance: f64,
    /// A tree may neither enter nor leave it.
    pub neighbourhood: Neighbourhood,
}

pub(super) struct Visitor {
    pub current: Version,
    candidate: Version,
    particle_gibbs: ParticleGibbs,
    region: Region,
    pub changes: Tally,
}

impl Visitor {
    pub fn new(particles: usize) -> Self {
        Self {
            current: Version::default(),
            candidate: Version::default(),
            particle_gibbs: ParticleGibbs::new(particles),
            region: Region::default(),
            changes: Tally::default(),
        }
    }

    /// Moves the current version. Every move is reversible, and stays so when it is refused for
    /// crossing the border of the neighbourhood.
    pub fn visit(
        &mut self,
        visit: Visit,
        focus: &mut Focus,
        target: &Target<'_>,
        state: &State<'_>,
        rng: &mut Random,
    ) {
        let Self { current, candidate, particle_gibbs, region, changes } = self;
        let is_inside = visit.neighbourhood.contains(&current.nodes);
        let stays = |version: &Version| visit.neighbourhood.contains(&version.nodes) == is_inside;
        let ln_prior = |version: &Version, region: &mut Region| {
            region.clear();
            state.prior.ln_subtree(region, &version.nodes)
        };
        let mut current_prior = ln_prior(current, region);
        let mut proposer = Proposer {
            bart: state.bart,
            prior: &state.prior,
            region,
            // Where the data hold the rules loosely, a fresh one gets further than a shift.
            changes: 1 + (14.0 * visit.change_acceptance.powi(2)) as u32,
            splits: visit.moves.div_ceil(MOVES_PER_SPLIT),
            longest_shift: (SHIFT / (target.stand_in.layout.rows as f64).sqrt()).min(0.5),
        };

        for _ in 0..visit.moves {
            let top = focus.top;
            if rng.random::<f64>() < visit.particle_share {
                let chosen = particle_gibbs.step(focus, target, &state.prior, current, rng);
                if let Some(chosen) = chosen.filter(|chosen| stays(chosen)) {
                    current.copy_from(chosen);
                    current_prior = ln_prior(current, proposer.region);
                    continue;
                }
            } else if let Some(proposed) =
                proposer.propose(&current.nodes, &mut candidate.nodes, rng)
                && stays(candidate)
                && let candidate_prior = ln_prior(candidate, proposer.region)
                && candidate_prior > f64::NEG_INFINITY
            {
                focus.evaluate(target, current, candidate, proposed.at);
                let gain = (candidate.score - current.score) + (candidate_prior - current_prior);
                let is_accepted = gain + proposed.ln_ratio + rng.sample::<f64, _>(Exp1) > 0.0;
                if proposed.is_change {
                    changes.count(is_accepted);
                }
                if is_accepted {
                    std::mem::swap(current, candidate);
                    current_prior = candidate_prior;
                    continue;
                }
            }
            focus.top = top;
        }
    }
}
