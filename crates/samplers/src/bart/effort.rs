//! How many moves a forest gets in a draw.
//!
//! It gets those that should make successive draws nearly independent, up to a
//! [budget](super::budget). Both follow from the size of the problem and from what tuning sees, never
//! from the clock.

use super::autocorrelation::Autocorrelation;
use super::block_size::SMALL_BLOCK;
use super::plan::{MOVES_PER_TURN, Planner};
use super::state::State;
use crate::schedule::{Phase, Schedule};
use crate::settings::Sampling;
use arboleda_model::ForestSite;
use arboleda_simd::WORD;

/// The autocorrelation time aimed at, in draws, is this over the root of the number of rows: the
/// more rows, the further the slowest one lags behind the typical one.
const AIM: f64 = 10.0;
const LOWEST_AIM: f64 = 0.58;
/// The same for `leaf_sd`, which only has to pass the check, and the most moves that it may ask for.
const LEAF_SD_AIM: f64 = 2.0;
const MOST_FOR_LEAF_SD: f64 = 150.0;
/// What a forest may spend on a draw whatever the budget, for each word of a row set.
const ALLOWANCE: f64 = 1100.0;
/// More words than this outgrow the cache, and each takes longer. The allowance then falls by this
/// power of their number, so that time stays nearly in proportion to the rows.
const CACHED_WORDS: f64 = 2048.0;
const SLOWDOWN: f64 = 0.25;
/// Tuning does the work of this many draws, or of more if the budget leaves the draws correlated.
const DRAWS_OF_TUNING: f64 = 100.0;
/// Steps that are nearly independent do not show how many fewer moves would do. So a step that
/// measures them makes at most this share of a draw's moves, unless the budget holds it back already.
const PROBING: f64 = 1.0 / 3.0;
/// A move costs the words of a row set, plus this much, for each leaf of its tree.
const OVERHEAD: f64 = 30.0;
/// Setting up and judging a proposal takes about as long as this many moves.
const MOVES_PER_CORRECTION: f64 = 6.0;
/// The fewest and the most moves per tree between two updates of the rest of the model. In between,
/// they cost this much for each word. On few rows those updates are cheap, and the scales need many:
/// the trees can take up the noise, so each holds the other still.
const MOVES_PER_CYCLE: [f64; 2] = [6.0, 30.0];
const COST_OF_CYCLE: f64 = 16_000.0;
/// The moves per tree and draw that particle Gibbs stands for when it is alone.
const MOVES_OF_PARTICLES_ALONE: f64 = 24.0;
/// Fewer moves than this in a draw would cost less than the rest of the draw.
const FEWEST_MOVES: f64 = 60.0;
/// The moves per tree that a choice of predictors needs at least. The splits and their probabilities
/// drift together over some fifty renewals of the forest, which is too slow for tuning to see.
const MOVES_TO_DRIFT: f64 = 60.0;
/// A need of more moves per tree than this is mostly the noise of measuring it.
const MOST_MOVES: f64 = 400.0;

/// All moves are per tree.
pub(super) struct Effort {
    tune: usize,
    /// The moves in a step, if the user fixed them.
    fixed: Option<f64>,
    words: f64,
    /// When the last window closed: the leaves of all trees, and the most turns in a solo proposal.
    leaves: usize,
    turns: usize,
    /// The most coefficients that a block has integrated out.
    coefficients: usize,
    /// The autocorrelation time aimed at, the moves that a draw would need for it, and the fewest.
    aim: f64,
    wanted: f64,
    fewest: f64,
    pub per_draw: f64,
    pub phase: Phase,
    of_forest: Autocorrelation,
    of_leaf_sd: Autocorrelation,
    of_parameters: Autocorrelation,
}

impl Effort {
    /// It makes no moves until it is [funded](Self::fund).
    pub fn new(
        state: &State<'_>,
        site: &ForestSite<'_>,
        parameters: usize,
        settings: &Sampling,
    ) -> Self {
        // What trees share with a linear term changes slowly, and is too little of them to be seen.
        let caution = if site.linear_terms() > 0 { 1.4 } else { 1.0 };
        let (values, root) = (site.rows() * state.outputs(), (site.rows() as f64).sqrt());
        let fixed = |moves| if moves == 0 { MOVES_OF_PARTICLES_ALONE } else { moves as f64 };
        let per_tree =
            if state.bart.predictors().len() > 1 { MOVES_TO_DRIFT } else { MOVES_PER_TURN };
        let fewest = per_tree.max(FEWEST_MOVES / state.trees.len() as f64);
        let longest_window = Schedule { tune: settings.tune }.last_forest_window();
        Self {
            tune: settings.tune,
            fixed: settings.moves.map(fixed),
            words: values as f64 / WORD as f64,
            leaves: state.leaves(),
            turns: SMALL_BLOCK,
            coefficients: 0,
            aim: (AIM / root).max(LOWEST_AIM) / caution,
            // Until tuning knows better: the more rows, the narrower the posterior of the trees.
            wanted: (2.0 * root).clamp(fewest, MOST_MOVES),
            fewest,
            per_draw: 0.0,
            phase: if settings.tune == 0 { Phase::Sampling } else { Phase::Search },
            of_forest: Autocorrelation::new(values, longest_window),
            of_leaf_sd: Autocorrelation::new(state.outputs(), longest_window),
            of_parameters: Autocorrelation::new(parameters, longest_window),
        }
    }

    /// The cost of a move of every tree, with its part of the corrections.
    fn cost(&self) -> f64 {
        let corrections = MOVES_PER_CORRECTION / (MOVES_PER_TURN * self.turns as f64);
        let per_leaf = self.words + OVERHEAD + 0.5 * self.coefficients as f64;
        self.leaves as f64 * per_leaf * (1.0 + corrections)
    }

    /// What a draw would cost that reached the aim.
    pub fn need(&self) -> f64 {
        self.wanted * self.cost()
    }

    /// Sets the moves of a draw, given the `share` of its need that the budget grants.
    pub fn fund(&mut self, share: f64) {
        let slowdown = (self.words / CACHED_WORDS).max(1.0).powf(SLOWDOWN);
        let granted = (share * self.need()).max(ALLOWANCE * self.words / slowdown);
        self.per_draw = self.fixed.unwrap_or(self.wanted.min(granted / self.cost()));
    }

    pub fn per_step(&self) -> f64 {
        if self.phase == Phase::Sampling || self.fixed.is_some() {
            return self.per_draw;
        }
        let draws = DRAWS_OF_TUNING * (0.25 * self.wanted / self.per_draw).max(1.0);
        let is_probing = self.phase == Phase::Adaptation && self.per_draw >= self.wanted;
        self.per_draw * (draws / self.tune as f64).min(if is_probing { PROBING } else { 1.0 })
    }

    /// The Gibbs cycles that it wants in a step.
    pub fn cycles(&self) -> usize {
        let [fewest, most] = MOVES_PER_CYCLE;
        let per_cycle = (COST_OF_CYCLE * self.words / self.cost()).max(fewest).min(most);
        (self.per_step() / per_cycle).round().max(1.0) as usize
    }

    pub fn charge_for(&mut self, coefficients: usize) {
        if self.phase != Phase::Sampling {
            self.coefficients = self.coefficients.max(coefficients);
        }
    }

    pub fn observe(&mut self, forest: &[f64], parameters: &[f64], state: &State<'_>) {
        self.of_forest.observe(forest);
        self.of_leaf_sd.observe(&Vec::from_iter(state.leaf_sd.iter().map(|sd| sd.ln())));
        self.of_parameters.observe(parameters);
    }

    /// Learns from a window that the `planner` has closed.
    pub fn close_window(&mut self, state: &State<'_>, planner: &Planner, next: Phase) {
        // A parameter that the trees can stand in for, such as the spread of group effects, moves
        // only as fast as they do.
        let times = self.of_forest.close().zip(self.of_parameters.close());
        let of_leaf_sd = self.of_leaf_sd.close().filter(|_| state.bart.fixed_leaf_sd().is_none());
        if let Some(([typical, _], [_, longest])) = times {
            // The more the trees need each other to move, the further the slowest rows lag.
            let time = typical.max(0.5 * longest) * (1.0 + planner.joint_share());
            let for_leaf_sd =
                of_leaf_sd.map_or(0.0, |[_, time]| self.per_step() * time / LEAF_SD_AIM);
            let wanted = (self.per_step() * time / self.aim).max(for_leaf_sd.min(MOST_FOR_LEAF_SD));
            self.wanted = (wanted * self.wanted).sqrt().max(self.fewest).min(MOST_MOVES);
        }
        (self.leaves, self.turns, self.phase) = (state.leaves(), planner.solo.most, next);
    }
}
