//! The seam between a chain and a kind of tree.

mod counts;
mod plan;

pub(crate) use counts::{Counts, Tally};
pub(crate) use plan::{Blocks, Plan, Sweep, about};

use crate::Random;
use crate::surrogate::{Layout, Metropolis};
use arboleda_model::Forest;

/// The trees of one kind in one forest of a chain, with the moves on them.
///
/// A kernel never adapts. It does what a [`Plan`] says, and tuning reads the [`Counts`] that it returns.
pub(crate) trait Kernel: Send {
    /// Moves the trees and their hyperparameters, leaving the posterior invariant and the fit in
    /// `metropolis` their sum.
    fn step(&mut self, metropolis: &mut Metropolis<'_>, plan: &Plan, rng: &mut Random) -> Counts;

    /// Writes the sum of the trees, by output and place, to a `fit` of zeros.
    fn sum(&mut self, layout: &Layout, fit: &mut [f64]);

    /// The standard deviation of the leaves in each output.
    fn leaf_sd(&self) -> &[f64];

    /// The leaves of all trees, which the cost of a move follows.
    fn leaves(&self) -> usize;

    /// Adds a constant to one output of the forest.
    fn raise(&mut self, output: usize, amount: f64);

    /// The slope and the curvature of the leaves' log prior in an amount to [`raise`](Self::raise) by.
    fn prior_of_raise(&self, output: usize) -> (f64, f64);

    /// A number for each row, in whose order it would have the rows; none if that does not matter.
    fn row_positions(&self) -> Vec<u32> {
        Vec::new()
    }

    /// Follows the rows to the places of a new layout.
    fn arrange(&mut self, _layout: &Layout) {}

    /// Sets its part of a `forest` that a draw is to hold.
    fn snapshot(&self, forest: &mut Forest, rng: &mut Random);

    /// All that it takes to go on exactly from here.
    fn checkpoint(&self) -> Vec<u8>;
}
