//! All that adapts a forest's moves, from the counts that its kernel returns.
//!
//! [`effort`] says how many moves a draw gets, within a [`budget`], and the [`planner`] divides them.
//! A [`Tuner`] is plain data, and does not change once the [`schedule`] has ended tuning.

mod autocorrelation;
mod block_size;
mod budget;
mod constants;
mod effort;
mod planner;
mod schedule;
mod window;

pub(crate) use schedule::{Phase, Schedule};

use crate::Random;
use crate::kernel::{Counts, Kernel, Plan};
use crate::settings::{Kinds, Sampling};
use crate::surrogate::Metropolis;
use arboleda_model::{ForestSite, TreeKind};
use effort::Effort;
use planner::Planner;
use rand::RngExt;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tuner {
    effort: Effort,
    planner: Planner,
}

impl Tuner {
    /// For a forest beside this many `parameters`. It plans no moves until it is [funded](Self::fund).
    pub fn new(
        site: &ForestSite<'_>,
        kind: TreeKind,
        kernel: &dyn Kernel,
        parameters: usize,
        settings: &Sampling,
    ) -> Self {
        let kinds = if settings.moves == Some(0) { Kinds::ParticleGibbs } else { settings.kinds };
        let effort = Effort::new(site, kind, kernel.leaves(), parameters, settings);
        Self { effort, planner: Planner::new(site, kind, kernel.leaves(), kinds) }
    }

    /// Shares out the work of a draw among the `tuners` of all forests of a model.
    pub fn fund<'t>(tuners: impl Iterator<Item = &'t mut Self>) {
        let efforts: Vec<_> = tuners.map(|tuner| &mut tuner.effort).collect();
        let share =
            budget::granted_share(&Vec::from_iter(efforts.iter().map(|effort| effort.need())));
        efforts.into_iter().for_each(|effort| effort.fund(share));
    }

    /// Whether the present window began in the search.
    pub fn is_searching(&self) -> bool {
        self.effort.phase == Phase::Search
    }

    /// Decides whether a cycle has the local surrogate. The search needs longer steps than that takes.
    pub fn goes_local(&self, rng: &mut Random) -> bool {
        !self.is_searching() && rng.random_bool(self.local_share())
    }

    /// The moves of each tree in a draw.
    pub fn moves(&self) -> f64 {
        self.effort.per_draw
    }

    /// The Gibbs cycles that the forest wants in a step.
    pub fn cycles(&self) -> usize {
        self.effort.cycles()
    }

    /// The share of the moves that are blocked.
    pub fn blocked_share(&self) -> f64 {
        self.planner.blocked_share()
    }

    /// The share of the cycles that have the local surrogate.
    pub fn local_share(&self) -> f64 {
        self.planner.local_share()
    }

    /// How much sharper than the target the local surrogate is.
    pub fn sharpness(&self) -> f64 {
        self.planner.sharpness
    }

    /// The work of one of a step's `cycles`.
    pub fn plan(&self, cycles: usize, is_local: bool) -> Plan {
        let Effort { per_draw, phase, .. } = self.effort;
        self.planner.plan(self.effort.per_step() / cycles as f64, per_draw, phase, is_local)
    }

    /// Learns from a cycle.
    pub fn count(&mut self, counts: Counts, metropolis: &Metropolis<'_>, is_local: bool) {
        self.planner.count(counts, is_local, metropolis.surrogate.whitening.is_widened());
        self.effort.charge_for(metropolis.linear.as_ref().map_or(0, |linear| linear.values.len()));
    }

    /// Learns from a step, after which the forest, the parameters and its leaf scale have these values.
    pub fn observe(&mut self, forest: &[f64], parameters: &[f64], leaf_sd: &[f64]) {
        self.effort.observe(forest, parameters, leaf_sd);
        self.planner.adapt_sharpness();
    }

    /// Adapts to what it has learned since the last call. The last step had this many `cycles`.
    pub fn close_window(&mut self, kernel: &dyn Kernel, cycles: usize, next: Phase) {
        self.planner.close_window(kernel.leaves(), &self.plan(cycles, false));
        self.effort.close_window(kernel.leaves(), &self.planner, next);
    }
}
