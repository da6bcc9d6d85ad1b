//! How many moves a forest gets in a draw.
//!
//! It gets those that should make successive draws nearly independent, up to a
//! [budget](super::budget). Both follow from the size of the problem and from what tuning sees, never
//! from the clock.

use super::autocorrelation::Autocorrelation;
use super::constants::TUNING;
use super::planner::Planner;
use super::schedule::{Phase, Schedule};
use crate::settings::Sampling;
use arboleda_model::{ForestSite, TreeKind};
use arboleda_simd::WORD;
use serde::{Deserialize, Serialize};

/// All moves are per tree.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Effort {
    kind: TreeKind,
    trees: usize,
    tune: usize,
    /// The moves in a step, if the user fixed them.
    fixed: Option<f64>,
    words: f64,
    /// When the last window closed: the leaves of all trees, and the most turns in a backfitting proposal.
    leaves: usize,
    turns: usize,
    /// The most coefficients that a block has integrated out.
    coefficients: usize,
    /// The autocorrelation time aimed at, the moves that a draw would need for it, and the fewest.
    aim: f64,
    wanted: f64,
    fewest: f64,
    /// Which of the constants' lags applies.
    lag: f64,
    pub per_draw: f64,
    pub phase: Phase,
    learns_leaf_sd: bool,
    of_forest: Autocorrelation,
    of_leaf_sd: Autocorrelation,
    of_parameters: Autocorrelation,
}

impl Effort {
    /// It makes no moves until it is [funded](Self::fund).
    pub fn new(
        site: &ForestSite<'_>,
        kind: TreeKind,
        leaves: usize,
        parameters: usize,
        settings: &Sampling,
    ) -> Self {
        let (is_sum, trees) = (site.bart().kinds().count() > 1, site.bart().trees(kind));
        let reasons =
            [is_sum || site.linear_terms() > 0, is_sum && site.normal_weights().is_none()];
        let caution = TUNING.caution.powi(reasons.into_iter().map(i32::from).sum());
        let (values, root) = (site.rows() * site.outputs().len(), (site.rows() as f64).sqrt());
        let fixed = |moves| if moves == 0 { TUNING.moves_of_particles_alone } else { moves as f64 };
        // What smooth trees do, and leave to hard ones, drifts as slowly as the choice of predictors.
        let per_tree =
            if site.bart().predictors().len() > 1 || site.bart().trees(TreeKind::Smooth) > 0 {
                TUNING.moves_to_drift * (TUNING.drifting_trees / trees as f64).min(1.0)
            } else {
                TUNING.moves_per_turn
            };
        let fewest = per_tree.max(TUNING.fewest_moves / trees as f64);
        let longest_window = Schedule { tune: settings.tune }.last_forest_window();
        Self {
            kind,
            trees,
            tune: settings.tune,
            fixed: settings.moves.map(fixed),
            words: values as f64 / WORD as f64,
            leaves,
            turns: TUNING.small_block,
            coefficients: 0,
            aim: (TUNING.aim / root).max(TUNING.lowest_aim) / caution,
            // Until tuning knows better: the more rows, the narrower the posterior of the trees.
            wanted: (2.0 * root).clamp(fewest, TUNING.most_moves[0]),
            fewest,
            lag: TUNING.lag[usize::from(reasons[0])],
            per_draw: 0.0,
            phase: if settings.tune == 0 { Phase::Sampling } else { Phase::Search },
            learns_leaf_sd: site.bart().fixed_leaf_sd().is_none(),
            of_forest: Autocorrelation::new(values, longest_window),
            of_leaf_sd: Autocorrelation::new(site.outputs().len(), longest_window),
            of_parameters: Autocorrelation::new(parameters, longest_window),
        }
    }

    /// The cost of a move of every tree, with its part of the Metropolis-Hastings steps.
    fn cost(&self) -> f64 {
        if self.kind == TreeKind::Smooth {
            let terms = (self.leaves - self.trees + 1) as f64;
            let (block, [word, in_block, coefficient, pair, term]) =
                (terms.min(TUNING.smooth_block), TUNING.smooth_costs);
            let per_pair = word * self.words
                + in_block * block
                + coefficient * self.coefficients as f64
                + pair;
            return terms * (block + term) * per_pair / TUNING.moves_per_smooth_move;
        }
        let judgements = TUNING.moves_per_judgement / (TUNING.moves_per_turn * self.turns as f64);
        let per_leaf = self.words + TUNING.overhead + 0.5 * self.coefficients as f64;
        self.leaves as f64 * per_leaf * (1.0 + judgements)
    }

    /// What a draw would cost that reached the aim.
    pub fn need(&self) -> f64 {
        self.wanted * self.cost()
    }

    /// Sets the moves of a draw, given the `share` of its need that the budget grants.
    pub fn fund(&mut self, share: f64) {
        let granted = (share * self.need()).max(TUNING.allowance * self.words);
        let [in_all, each] = TUNING.least_moves[self.kind as usize];
        let least = (in_all / self.trees as f64).min(each);
        let moves = (granted / self.cost()).max(least).min(TUNING.most_moves[0]);
        self.per_draw = self.fixed.unwrap_or(self.wanted.min(moves));
    }

    pub fn per_step(&self) -> f64 {
        if self.phase == Phase::Sampling || self.fixed.is_some() {
            return self.per_draw;
        }
        let draws = TUNING.draws_of_tuning * (0.25 * self.wanted / self.per_draw).max(1.0);
        let is_probing = self.phase == Phase::Adaptation && self.per_draw >= self.wanted;
        self.per_draw
            * (draws / self.tune as f64).min(if is_probing { TUNING.probing } else { 1.0 })
    }

    /// The Gibbs cycles that it wants in a step.
    pub fn cycles(&self) -> usize {
        let [fewest, most] = TUNING.moves_per_cycle;
        let per_cycle = (TUNING.cost_of_cycle * self.words / self.cost()).max(fewest).min(most);
        (self.per_step() / per_cycle).round().max(1.0) as usize
    }

    pub fn charge_for(&mut self, coefficients: usize) {
        self.coefficients = self.coefficients.max(coefficients);
    }

    pub fn observe(&mut self, forest: &[f64], parameters: &[f64], leaf_sd: &[f64]) {
        self.of_forest.observe(forest);
        self.of_leaf_sd.observe(&Vec::from_iter(leaf_sd.iter().map(|sd| sd.ln())));
        self.of_parameters.observe(parameters);
    }

    /// Learns from a window that the `planner` has closed.
    pub fn close_window(&mut self, leaves: usize, planner: &Planner, next: Phase) {
        // A parameter that the trees can stand in for, such as the spread of group effects, moves
        // only as fast as they do.
        let times = self.of_forest.close().zip(self.of_parameters.close());
        let of_leaf_sd = self.of_leaf_sd.close().filter(|_| self.learns_leaf_sd);
        if let Some(([typical, _], [_, longest])) = times {
            let share = planner.blocked_share().min(TUNING.blocked_share[1]);
            let time = typical.max(0.5 * longest) * (1.0 + self.lag * share);
            let [fewest, most] = TUNING.moves_for_leaf_sd;
            let for_leaf_sd = of_leaf_sd.map_or(0.0, |[_, time]| {
                (self.per_step() * time / TUNING.leaf_sd_aim).max(fewest).min(most)
            });
            let wanted = (self.per_step() * time / self.aim).max(for_leaf_sd);
            self.wanted = (wanted * self.wanted).sqrt().max(self.fewest).min(TUNING.most_moves[1]);
        }
        (self.leaves, self.turns, self.phase) = (leaves, planner.backfitting.most, next);
    }
}
