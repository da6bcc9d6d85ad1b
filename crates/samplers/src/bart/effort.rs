//! How much work a forest gets in a draw, and in what portions.
//!
//! A draw gets the moves that should make successive draws nearly independent, up to a budget. Both
//! follow from the size of the problem and from what tuning sees, never from the clock.

use super::autocorrelation::Autocorrelation;
use super::knob::KNOBS;
use super::state::State;
use super::visit::Visit;
use crate::schedule::Phase;
use crate::settings::Sampling;
use arboleda_simd::WORD;

/// A move costs the words of a row set, plus this much, for each leaf of its tree.
const OVERHEAD: f64 = 30.0;
/// The fewest and the most moves in a visit. Past the most, the tree has little left to learn until
/// the others have moved.
const MOVES_PER_VISIT: [f64; 2] = [6.0, 18.0];
/// A step of particle Gibbs costs about as much as ten local moves.
const PARTICLE_SHARE: f64 = 0.005;
/// The steps of particle Gibbs per tree and draw, when there are no local moves.
const PARTICLE_STEPS_ALONE: f64 = 4.0;
/// Blocks grow while the correction rejects less than the first share, and shrink past the second.
const REJECTION: [f64; 2] = [0.35, 0.5];
const SMALLEST_BLOCK: usize = 4;

pub(super) struct Effort {
    rows: usize,
    /// The local moves per tree and draw, if the user fixed them.
    fixed: Option<usize>,
    /// The moves per tree that a draw would need.
    wanted: f64,
    /// The trees in a block, and the most that the correction allows.
    pub block: usize,
    acceptable_block: usize,
    pub visit: Visit,
    /// The visits to each tree in a step.
    pub sweeps: f64,
    /// The share of blocks that the correction rejected in the last window.
    pub rejection: f64,
    proposed: usize,
    rejected: usize,
    of_forest: Autocorrelation,
    of_parameters: Autocorrelation,
}

impl Effort {
    pub fn new(state: &State<'_>, rows: usize, parameters: usize, settings: &Sampling) -> Self {
        let mut effort = Self {
            rows,
            fixed: settings.moves,
            // Until tuning knows better: the more rows, the narrower the posterior of the trees.
            wanted: 2.0 * (rows as f64).sqrt(),
            block: 0,
            acceptable_block: SMALLEST_BLOCK,
            visit: Visit::default(),
            sweeps: 0.0,
            rejection: 0.0,
            proposed: 0,
            rejected: 0,
            of_forest: Autocorrelation::new(rows * state.outputs()),
            of_parameters: Autocorrelation::new(parameters),
        };
        effort.plan(state, if settings.tune == 0 { Phase::Sampling } else { Phase::Search });
        effort
    }

    fn plan(&mut self, state: &State<'_>, phase: Phase) {
        let [fewest, most] = MOVES_PER_VISIT;
        let (moves, per_visit) = match self.fixed {
            Some(0) => (PARTICLE_STEPS_ALONE, PARTICLE_STEPS_ALONE),
            Some(moves) => (moves as f64, most.min(moves as f64)),
            None => (self.affordable(state, phase), (0.5 * self.wanted).round().clamp(fewest, most)),
        };
        self.sweeps = moves / per_visit;
        self.visit.moves = per_visit as usize;
        self.visit.particle_share = if self.fixed == Some(0) { 1.0 } else { PARTICLE_SHARE };
        // The algebra of a block grows with the square of its leaves, which long visits repay.
        let (trees, leaves) = (state.trees.len(), KNOBS[7] * per_visit + 4.0);
        let affordable = (leaves * trees as f64 / state.leaves() as f64).ceil() as usize;
        self.block = affordable.max(SMALLEST_BLOCK).min(self.acceptable_block).min(trees);
    }

    /// The moves per tree in a step.
    fn affordable(&self, state: &State<'_>, phase: Phase) -> f64 {
        let words = (self.rows * state.outputs()) as f64 / WORD as f64;
        let cost = state.leaves() as f64 * (words + OVERHEAD);
        let moves = if KNOBS[10] > 0.0 { KNOBS[10] } else { self.wanted.min((KNOBS[17] + KNOBS[18] * words) / cost) };
        let for_tuning = (KNOBS[9] * moves).max(KNOBS[18] * words / cost);
        if phase == Phase::Sampling { moves } else { for_tuning.min(moves) }
    }

    pub fn count(&mut self, accepted: bool) {
        self.proposed += 1;
        self.rejected += usize::from(!accepted);
    }

    pub fn observe(&mut self, forest: &[f64], parameters: &[f64]) {
        self.of_forest.observe(forest);
        self.of_parameters.observe(parameters);
    }

    pub fn close_window(&mut self, state: &State<'_>, next: Phase) {
        if self.proposed >= 10 {
            self.rejection = self.rejected as f64 / self.proposed as f64;
            (self.proposed, self.rejected) = (0, 0);
        }
        self.acceptable_block = match REJECTION.partition_point(|&limit| limit < self.rejection) {
            0 => self.block * 3 / 2 + 1,
            1 => self.block,
            _ => (self.block * 2 / 3).max(1),
        };
        // A parameter that the trees can stand in for, such as the spread of group effects, moves
        // only as fast as they do.
        let times = self.of_forest.close().zip(self.of_parameters.close());
        let time = times.map(|([typical, _], [_, longest])| typical.max(0.5 * longest));
        if let Some(time) = time {
            let wanted = self.sweeps * self.visit.moves as f64 * time / KNOBS[20];
            self.wanted = (wanted * self.wanted).sqrt().max(MOVES_PER_VISIT[0]);
        }
        self.plan(state, next);
        if KNOBS[23] > 0.0 && next == Phase::Sampling { eprint!("[block {} rej {:.2} leaves {} time {:.1} wanted {:.0} moves {:.1}] ", self.block, self.rejection, state.leaves(), time.unwrap_or(0.0), self.wanted, self.sweeps * self.visit.moves as f64); }
    }
}
