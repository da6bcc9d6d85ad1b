//! How much work a forest gets in a draw, and in what portions.
//!
//! A draw gets the moves that should make successive draws nearly independent, up to a budget. Both
//! follow from the size of the problem and from what tuning sees, never from the clock.

use super::autocorrelation::Autocorrelation;
use super::state::State;
use super::tally::Tally;
use super::visit::Visit;
use crate::schedule::Phase;
use arboleda_model::ForestSite;
use arboleda_simd::{LANES, WORD};

/// The autocorrelation time aimed at, in draws, is this over the cube root of the number of rows:
/// the more rows, the further the slowest one lags behind the typical one.
const AIM: f64 = 6.0;
/// What all forests may cost in a draw, and what each may cost on top for each word of a row set.
const BUDGET: f64 = 350_000.0;
const BUDGET_PER_WORD: f64 = 800.0;
/// Tuning does the work of this many draws, or of more if the budget leaves the draws correlated.
const DRAWS_OF_TUNING: f64 = 100.0;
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
const REJECTION: [f64; 2] = [0.45, 0.6];
const SMALLEST_BLOCK: usize = 4;
/// Fewer moves than this in a draw would cost less than the rest of the draw.
const FEWEST_MOVES: f64 = 60.0;
const RAREST_SLICE: f64 = 0.02;
const FEW_ROWS: f64 = 30.0;

/// What the effort depends on besides the forest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Circumstances {
    pub forests: usize,
    pub parameters: usize,
    pub tune: usize,
    /// The local moves per tree and draw, if the user fixed them.
    pub moves: Option<usize>,
}

pub(super) struct Effort {
    rows: usize,
    given: Circumstances,
    /// The most coefficients that a block has integrated out.
    coefficients: usize,
    /// The autocorrelation time aimed at, and the moves per tree that a draw would need for it.
    aim: f64,
    wanted: f64,
    /// The trees in a block, and the most that the correction allows.
    pub block: usize,
    acceptable_block: usize,
    pub visit: Visit,
    /// The visits to each tree in a step.
    pub sweeps: f64,
    /// The share of blocks that the correction rejected in the last window.
    rejection: f64,
    pub blocks: Tally,
    of_forest: Autocorrelation,
    of_parameters: Autocorrelation,
}

impl Effort {
    pub fn new(state: &State<'_>, site: &ForestSite<'_>, given: Circumstances) -> Self {
        // What trees share with a linear term changes slowly, and is too little of them to be seen.
        let (rows, caution) = (site.rows(), if site.linear_terms() > 0 { 2.0 } else { 1.0 });
        let mut effort = Self {
            rows,
            given,
            coefficients: 0,
            aim: AIM / (caution * (rows as f64).cbrt()),
            // Until tuning knows better: the more rows, the narrower the posterior of the trees.
            wanted: 2.0 * (rows as f64).sqrt(),
            block: 0,
            acceptable_block: SMALLEST_BLOCK,
            visit: Visit::default(),
            sweeps: 0.0,
            rejection: 0.0,
            blocks: Tally::default(),
            of_forest: Autocorrelation::new(rows * state.outputs()),
            of_parameters: Autocorrelation::new(given.parameters),
        };
        effort.plan(state, if given.tune == 0 { Phase::Sampling } else { Phase::Search });
        effort
    }

    fn plan(&mut self, state: &State<'_>, phase: Phase) {
        let [fewest, most] = MOVES_PER_VISIT;
        let (moves, per_visit) = match self.given.moves {
            Some(0) => (PARTICLE_STEPS_ALONE, PARTICLE_STEPS_ALONE),
            Some(moves) => (moves as f64, most.min(moves as f64)),
            None => {
                (self.affordable(state, phase), (0.5 * self.wanted).round().clamp(fewest, most))
            }
        };
        self.sweeps = moves / per_visit;
        self.visit.moves = per_visit as usize;
        self.visit.particle_share = if self.given.moves == Some(0) { 1.0 } else { PARTICLE_SHARE };
        // The algebra of a block grows with the square of its leaves, which long visits repay.
        let (trees, leaves) = (state.trees.len(), 0.8 * per_visit + 4.0);
        let affordable = (leaves * trees as f64 / state.leaves() as f64).ceil() as usize;
        self.block = affordable.max(SMALLEST_BLOCK).min(self.acceptable_block).min(trees);
    }

    /// The moves per tree in a step.
    fn affordable(&self, state: &State<'_>, phase: Phase) -> f64 {
        let words = (self.rows * state.outputs()) as f64 / WORD as f64;
        let cost = state.leaves() as f64 * (words + OVERHEAD + (self.coefficients / LANES) as f64);
        let budget = BUDGET / self.given.forests as f64 + BUDGET_PER_WORD * words;
        let moves = self.wanted.min(budget / cost);
        if phase == Phase::Sampling {
            return moves;
        }
        moves.min(DRAWS_OF_TUNING * moves.max(0.25 * self.wanted) / self.given.tune as f64)
    }

    /// The Gibbs cycles of a draw: one a sweep, and more where forests wait for each other.
    pub fn cycles(&self) -> usize {
        let per_sweep = if self.given.forests > 1 { 1.5 } else { 1.0 };
        (per_sweep * self.sweeps).round().max(1.0) as usize
    }

    pub fn charge_for(&mut self, coefficients: usize) {
        self.coefficients = self.coefficients.max(coefficients);
    }

    /// The chance that a block is followed by a slice of one tree's leaves. It is needed where the
    /// stand-in fails altogether, and where few rows leave the posterior with heavier tails.
    pub fn slice_chance(&self) -> f64 {
        let for_tails = self.rejection * (FEW_ROWS / self.rows as f64).min(1.0);
        self.rejection.powi(4).max(for_tails).max(RAREST_SLICE)
    }

    pub fn observe(&mut self, forest: &[f64], parameters: &[f64]) {
        self.of_forest.observe(forest);
        self.of_parameters.observe(parameters);
    }

    pub fn close_window(&mut self, state: &State<'_>, changes: &mut Tally, next: Phase) {
        self.rejection = self.blocks.close().map_or(self.rejection, |accepted| 1.0 - accepted);
        self.visit.change_acceptance = changes.close().unwrap_or(self.visit.change_acceptance);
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
            let wanted = self.sweeps * self.visit.moves as f64 * time / self.aim;
            let fewest = MOVES_PER_VISIT[0].max(FEWEST_MOVES / state.trees.len() as f64);
            self.wanted = (wanted * self.wanted).sqrt().max(fewest);
        }
        self.plan(state, next);
    }
}
