//! The moves that one tree makes while it is in focus.

use super::block::Problem;
use super::focus::{Focus, Version};
use super::neighbourhood::Neighbourhood;
use crate::Random;
use crate::hard::rules::HardRules;
use crate::hard::state::State;
use crate::kernel::Tally;
use crate::trees::moves::{self, Proposer};
use arboleda_model::Region;
use rand::RngExt;
use rand_distr::Exp1;

/// Of a visit's moves, about this many fall to each split.
const MOVES_PER_SPLIT: usize = 6;

/// What is done to each tree of a block.
#[derive(Clone, Copy, Debug)]
pub(in crate::hard) struct Visit {
    pub moves: usize,
    /// A tree may neither enter nor leave it.
    pub neighbourhood: Neighbourhood,
}

#[derive(Default)]
pub(super) struct Visitor {
    pub current: Version,
    candidate: Version,
    region: Region,
}

impl Visitor {
    /// Moves the current version. Every move is reversible, and stays so when it is refused for
    /// crossing the border of the neighbourhood.
    pub fn visit(
        &mut self,
        visit: Visit,
        focus: &mut Focus,
        problem: &Problem<'_>,
        state: &State<'_>,
        rng: &mut Random,
    ) -> Tally {
        let mut tally = Tally { proposed: visit.moves, accepted: 0 };
        let Self { current, candidate, region } = self;
        let is_inside = visit.neighbourhood.contains(&current.nodes);
        let mut proposer = Proposer {
            rules: HardRules::new(state, region, problem.surrogate.layout.rows),
            splits: visit.moves.div_ceil(MOVES_PER_SPLIT),
        };
        let mut current_prior = proposer.rules.ln_prior(&current.nodes);

        for _ in 0..visit.moves {
            let Some(proposed) =
                moves::propose(&mut proposer, &current.nodes, &mut candidate.nodes, rng)
            else {
                continue;
            };
            if visit.neighbourhood.contains(&candidate.nodes) != is_inside {
                continue;
            }
            let (candidate_prior, top) = (proposer.rules.ln_prior(&candidate.nodes), focus.top);
            if candidate_prior == f64::NEG_INFINITY {
                continue;
            }
            focus.evaluate(problem, current, candidate, proposed.at);
            let gain = (candidate.score - current.score) + (candidate_prior - current_prior);
            if gain + proposed.ln_ratio + rng.sample::<f64, _>(Exp1) > 0.0 {
                std::mem::swap(current, candidate);
                current_prior = candidate_prior;
                tally.accepted += 1;
            } else {
                focus.top = top;
            }
        }
        tally
    }
}
