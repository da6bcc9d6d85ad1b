//! How much work a forest gets in a draw, and in what portions.
//!
//! A draw gets the work that should make successive draws nearly independent, up to a budget. Both
//! follow from the size of the problem and from what tuning sees, never from the clock.

use super::autocorrelation::Autocorrelation;
use super::knob::KNOBS;
use super::proposal::Visit;
use super::state::State;
use crate::schedule::Phase;
use crate::settings::Sampling;

pub(super) struct Effort {
    trees: usize,
    rows: usize,
    /// The local moves per tree and draw, if the user fixed them.
    moves: Option<usize>,
    /// The trees in a block.
    pub block: usize,
    pub visit: Visit,
    /// The visits to each tree in a step.
    pub sweeps: f64,
    /// The visits to each tree that a draw would need.
    wanted: f64,
    /// The share of blocks that the correction rejected in the last window.
    pub rejection: f64,
    proposed: usize,
    rejected: usize,
    pub autocorrelation: Autocorrelation,
}

impl Effort {
    pub fn new(state: &State<'_>, rows: usize, settings: &Sampling) -> Self {
        let mut effort = Self {
            trees: state.trees.len(),
            rows,
            moves: settings.moves,
            block: state.trees.len().min(4),
            visit: Visit::default(),
            sweeps: 0.0,
            wanted: 0.0,
            rejection: 0.0,
            proposed: 0,
            rejected: 0,
            autocorrelation: Autocorrelation::new(rows * state.outputs()),
        };
        // Until tuning knows better: the more rows, the narrower the posterior of the trees.
        effort.wanted = rows as f64 / 100.0;
        effort.plan(state, if settings.tune == 0 { Phase::Sampling } else { Phase::Search });
        effort
    }

    fn plan(&mut self, state: &State<'_>, phase: Phase) {
        let per_visit = KNOBS[8];
        (self.sweeps, self.visit) = match self.moves {
            Some(0) => (1.0, Visit { moves: 4, particle_share: 1.0 }),
            Some(moves) => {
                let sweeps = (moves as f64 / per_visit).ceil();
                (sweeps, Visit { moves: (moves as f64 / sweeps).round() as usize, particle_share: KNOBS[6] })
            }
            None => {
                let words = (self.rows * state.outputs()) as f64 / 64.0;
                let cost = state.leaves() as f64 * (words + 30.0);
                let budget = (KNOBS[17] + KNOBS[18] * words) / cost;
                let sweeps = if KNOBS[10] > 0.0 { KNOBS[10] } else { self.wanted.min(budget) };
                let light = (KNOBS[9] * sweeps).max(KNOBS[19] * words / cost).min(sweeps);
                (if phase == Phase::Sampling { sweeps } else { light }, Visit { moves: per_visit as usize, particle_share: KNOBS[6] })
            }
        };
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
            0.5.. => self.block * 2 / 3,
            0.35.. => self.block,
            _ => self.block * 3 / 2 + 1,
        };
        self.block = acceptable.min(affordable.max(KNOBS[21] as usize)).clamp(1, self.trees);

        let window = std::mem::replace(&mut self.autocorrelation, Autocorrelation::new(self.rows * state.outputs()));
        if let Some(time) = window.time() {
            self.wanted = (self.sweeps * time / KNOBS[20]).max(self.block as f64 / self.trees as f64);
        }
        self.plan(state, next);
        if KNOBS[23] > 0.0 && next == Phase::Sampling { eprint!("[block {} rej {:.2} leaves {} time {:.1} wanted {:.2} sweeps {:.2}] ", self.block, self.rejection, state.leaves(), window.time().unwrap_or(0.0), self.wanted, self.sweeps); }
    }
}
