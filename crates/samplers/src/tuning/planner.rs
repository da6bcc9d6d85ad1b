//! How a cycle's moves are divided among proposals, from what tuning sees accepted.

use super::block_size::BlockSize;
use super::constants::TUNING;
use super::schedule::Phase;
use super::window::Window;
use crate::kernel::{Blocks, Counts, Plan, Sweep};
use crate::settings::Kinds;
use arboleda_model::{ForestSite, TreeKind};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Planner {
    kind: TreeKind,
    kinds: Kinds,
    rows: usize,
    trees: usize,
    outputs: usize,
    has_linear_terms: bool,
    /// The mean leaves of a tree when the last window closed.
    typical_leaves: f64,
    blocked: BlockSize,
    pub backfitting: BlockSize,
    slides: Window,
    roots: Window,
    rescalings: Window,
    local: Window,
    /// The local surrogate's curvature over the mean of the target's. It shortens the steps.
    pub sharpness: f64,
}

impl Planner {
    pub fn new(site: &ForestSite<'_>, kind: TreeKind, leaves: usize, kinds: Kinds) -> Self {
        let trees = site.bart().trees(kind);
        Self {
            kind,
            kinds,
            rows: site.rows(),
            trees,
            outputs: site.outputs().len(),
            has_linear_terms: site.linear_terms() > 0,
            typical_leaves: leaves as f64 / trees as f64,
            blocked: BlockSize::new(TUNING.blocked_rejection),
            backfitting: BlockSize::new(TUNING.backfitting_rejection),
            slides: Window::default(),
            roots: Window::default(),
            rescalings: Window::default(),
            local: Window::default(),
            sharpness: TUNING.sharpness[1],
        }
    }

    /// Takes in the `counts` of a cycle. Where the surrogate `is_widened`, a smaller block would be
    /// rejected as often, and could no longer move along the ridge that such sharp rows make.
    pub fn count(&mut self, counts: Counts, is_local: bool, is_widened: bool) {
        if is_local {
            self.local.add(counts.blocked);
            self.local.add(counts.backfitting);
        } else if !is_widened {
            self.blocked.verdicts.add(counts.blocked);
            self.backfitting.verdicts.add(counts.backfitting);
        }
        self.slides.add(counts.slides);
        self.roots.add(counts.roots);
        self.rescalings.add(counts.rescalings);
    }

    /// Learns from a step.
    pub fn adapt_sharpness(&mut self) {
        let Some(acceptance) = self.local.close() else { return };
        let change = TUNING.learning_rate * (TUNING.local_acceptance - acceptance);
        self.sharpness =
            (self.sharpness * change.exp()).clamp(TUNING.sharpness[0], TUNING.sharpness[2]);
    }

    /// Cuts that cannot slide alone need the other trees to give way, and so do linear terms.
    pub fn blocked_share(&self) -> f64 {
        let [least, most] = TUNING.blocked_share;
        match self.kinds {
            _ if self.kind == TreeKind::Smooth => 1.0,
            Kinds::ParticleGibbs | Kinds::Backfitting => 0.0,
            Kinds::Blocked => 1.0,
            Kinds::All | Kinds::Local if self.has_linear_terms => most,
            Kinds::All | Kinds::Local => {
                (1.0 - self.slides.acceptance() - TUNING.idle_slides).clamp(least, most)
            }
        }
    }

    /// Where data are weak, the slowest thing is how the splits divide among the predictors. Most
    /// splits are roots, so those are regrown the more often, the more often that changes them.
    /// With no blocked moves, nothing else changes the shape of a tree.
    fn regrowth(&self) -> [f64; 3] {
        let [root, child, deeper] = TUNING.regrowth;
        match self.kinds {
            Kinds::ParticleGibbs | Kinds::Backfitting => [1.0; 3],
            Kinds::Blocked | Kinds::All | Kinds::Local => {
                [self.roots.acceptance().powi(2).max(root), child, deeper]
            }
        }
    }

    /// The share of the cycles that have the local surrogate. It rises from none where the fixed
    /// one is rejected more often than the size of the blocks aims at.
    pub fn local_share(&self) -> f64 {
        let usual = if self.kind == TreeKind::Hard { &self.backfitting } else { &self.blocked };
        match self.kinds {
            Kinds::Local => 1.0,
            _ => usual.excess_rejection().powi(2).min(TUNING.most_local),
        }
    }

    /// Divides the moves of a cycle, given those per tree in it and in a whole draw.
    pub fn plan(&self, per_cycle: f64, per_draw: f64, phase: Phase, is_local: bool) -> Plan {
        let (trees, share) = (self.trees as f64, self.blocked_share());
        let most_trees = |size: &BlockSize| if is_local { TUNING.local_block } else { size.most };
        let blocks = |size: &BlockSize, visits: f64, wanted: f64| {
            let trees = (wanted.ceil() as usize)
                .max(TUNING.small_block)
                .min(most_trees(size))
                .min(self.trees);
            let slice_chance = size.slice_chance(self.rows);
            Blocks { count: visits / trees as f64, trees, slice_chance }
        };

        let (blocked_moves, per_visit, blocked_trees) = match self.kind {
            TreeKind::Hard => {
                let [fewest, most] = TUNING.moves_per_visit;
                let per_visit = (0.5 * per_draw).round().clamp(fewest, most);
                // The algebra of a block grows with the square of its leaves, which long visits repay.
                (share * per_cycle, per_visit, (0.8 * per_visit + 4.0) / self.typical_leaves)
            }
            TreeKind::Smooth => {
                let moves = per_cycle / TUNING.moves_per_smooth_move;
                let is_judged = is_local || self.blocked.rejects();
                (
                    moves,
                    if is_judged { moves.min(TUNING.most_judged_moves) } else { moves },
                    self.smooth_block(),
                )
            }
        };

        let regrowth = self.regrowth();
        let turns =
            (1.0 - share) * trees * per_cycle / (TUNING.moves_per_turn * (1.0 + regrowth[0]));
        let most =
            if self.backfitting.rejects() { TUNING.most_judged_rounds } else { f64::INFINITY };
        let rounds = (turns / trees)
            .round()
            .min((most_trees(&self.backfitting) / self.trees) as f64)
            .clamp(1.0, most);
        Plan {
            blocked: blocks(&self.blocked, trees * blocked_moves / per_visit, blocked_trees),
            moves_per_visit: per_visit,
            typical_leaves: self.typical_leaves,
            backfitting: blocks(&self.backfitting, turns / rounds, turns),
            sweep: Sweep {
                rounds: rounds as usize,
                has_slides: self.kinds != Kinds::ParticleGibbs,
                regrowth,
                // Overshooting a mean that is far away would only swing around it.
                overrelaxation: if phase == Phase::Search { 0.0 } else { TUNING.overrelaxation },
            },
            nudges: TUNING.nudges * self.blocked.rejection,
            nudged_trees: (self.smooth_block().ceil() as usize).min(self.trees),
            rescalings: self.tries_to_rescale(),
            is_searching: phase == Phase::Search,
        }
    }

    /// The trees that a block of smooth ones should have.
    fn smooth_block(&self) -> f64 {
        TUNING.smooth_block / (self.typical_leaves - 1.0).max(1.0)
    }

    /// The mean number of tries to rescale in a cycle. They are accepted only where data are weak.
    fn tries_to_rescale(&self) -> f64 {
        let [fewest, most] = TUNING.rescalings;
        (most * self.rescalings.acceptance() * self.outputs.min(TUNING.most_rescaled) as f64)
            .max(fewest)
    }

    /// Learns from a window that followed the plan `used`.
    pub fn close_window(&mut self, leaves: usize, used: &Plan) {
        self.blocked.close_window(used.blocked.trees);
        self.backfitting.close_window(used.backfitting.trees * used.sweep.rounds);
        self.slides.close();
        self.roots.close();
        self.rescalings.close();
        self.typical_leaves = leaves as f64 / self.trees as f64;
    }
}
