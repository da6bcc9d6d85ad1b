//! Backfitting: proposals in which each tree moves while all others are held.
//!
//! Such moves need only the [`residuals`], so they are cheap. In its turn a tree is [walked](walk):
//! its cuts [slide], [`particle_gibbs`] regrows some of its subtrees, and its leaves are redrawn.
//!
//! The Metropolis-Hastings step that follows is exact only if this is reversible as a whole. Each move is. The
//! trees take their turns in a random order, the same in every round, and a coin says whether all
//! walks run forwards or backwards. So every sequence of moves is as likely as its reverse.

mod cells;
mod particle_gibbs;
mod residuals;
mod scan;
mod slide;
mod sorted;
mod steps;
mod subtree;
mod walk;
mod window;

use super::state::State;
use super::tree::Tree;
use crate::Random;
use crate::kernel::{Counts, Sweep};
use crate::surrogate::{Metropolis, Surrogate};
use arboleda_simd::Aligned;
use rand::RngExt;
use residuals::Residuals;
use walk::{Tools, Walk};

pub(super) struct Backfitting {
    tools: Tools,
    residuals: Aligned<f32>,
    scratch: Aligned<f64>,
}

impl Backfitting {
    pub fn new(particles: usize) -> Self {
        Self {
            tools: Tools::new(particles),
            residuals: Aligned::default(),
            scratch: Aligned::default(),
        }
    }

    pub fn forget_layout(&mut self) {
        self.tools.forget_layout();
    }

    /// Moves the `trees` of a proposal that has begun.
    pub fn draw(
        &mut self,
        trees: &mut [Tree],
        state: &State<'_>,
        metropolis: &mut Metropolis<'_>,
        sweep: Sweep,
        rng: &mut Random,
    ) -> Counts {
        let Metropolis { surrogate, proposed: fit, linear, .. } = metropolis;
        let Surrogate { layout, whitening, .. } = &**surrogate;
        let layout = state.rows(layout);
        let residuals =
            Residuals::new(surrogate, &state.bins, fit, &mut self.residuals, &mut self.scratch);
        if trees.len() < state.trees.len() {
            layout.add_trees(trees, -1.0, fit);
        } else {
            fit.fill(0.0);
            linear.iter().for_each(|linear| linear.add_to(fit, 1.0));
        }
        trees.iter_mut().for_each(|tree| whitening.enter(&mut tree.values, &mut self.scratch));

        let mut walk = Walk::new(&mut self.tools, residuals, state, sweep, rng.random(), rng);
        for _ in 0..sweep.rounds {
            trees.iter_mut().for_each(|tree| walk.turn(tree));
        }

        trees.iter_mut().for_each(|tree| whitening.leave(&mut tree.values, &mut self.scratch));
        layout.add_trees(trees, 1.0, fit);
        walk.counts
    }
}
