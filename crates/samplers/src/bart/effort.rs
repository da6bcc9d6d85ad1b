//! How much work a forest gets in a draw, and in what portions.

use super::knob::KNOBS;
use super::proposal::Visit;
use super::state::State;
use crate::schedule::Phase;
use crate::settings::Sampling;

pub(super) struct Effort {
    trees: usize,
    /// The trees in a block.
    pub block: usize,
    pub visit: Visit,
    /// The visits to each tree in a draw.
    pub sweeps: f64,
    /// The share of blocks that the correction rejected in the last window.
    pub rejection: f64,
    proposed: usize,
    rejected: usize,
    moves: Option<usize>,
}

impl Effort {
    pub fn new(trees: usize, settings: &Sampling) -> Self {
        let mut effort = Self { trees, block: trees.min(4), visit: Visit { moves: 1, particle_share: 1.0 }, sweeps: 1.0, rejection: 0.0, proposed: 0, rejected: 0, moves: settings.moves };
        effort.plan(Phase::Search);
        effort
    }

    fn plan(&mut self, phase: Phase) {
        let moves = self.moves.unwrap_or(24) as f64;
        if moves > 0.0 {
            let per_visit = KNOBS[8].min(moves);
            self.visit = Visit { moves: per_visit as usize, particle_share: KNOBS[6] };
            self.sweeps = moves / per_visit * if phase == Phase::Sampling || self.moves.is_some() && KNOBS[9] == 0.0 { 1.0 } else if KNOBS[9] > 0.0 { KNOBS[9] } else { 0.5 };
            if KNOBS[10] > 0.0 { self.sweeps *= KNOBS[10]; }
        }
    }

    pub fn count(&mut self, accepted: bool) {
        self.proposed += 1;
        self.rejected += usize::from(!accepted);
    }

    pub fn close_window(&mut self, state: &State<'_>, next: Phase) {
        self.rejection = self.rejected as f64 / self.proposed.max(1) as f64;
        (self.proposed, self.rejected) = (0, 0);
        let affordable = (KNOBS[7] * self.trees as f64 / state.leaves() as f64).ceil() as usize;
        let acceptable = match self.rejection {
            0.45.. => self.block * 2 / 3,
            0.3.. => self.block,
            _ => self.block * 3 / 2 + 1,
        };
        self.block = acceptable.min(affordable).clamp(1, self.trees);
        if KNOBS[23] > 0.0 && next == Phase::Sampling { eprintln!("block {} rej {:.2} leaves {} sd {:?}", self.block, self.rejection, state.leaves(), state.leaf_sd); }
        self.plan(next);
    }
}
