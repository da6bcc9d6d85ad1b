//! The seam between a chain and a kind of forest.

mod counts;
mod plan;

pub(crate) use counts::{Counts, Tally};
pub(crate) use plan::{Blocks, Plan, Sweep};

use crate::Random;
use crate::surrogate::{Layout, Metropolis};
use arboleda_model::Forest;

/// The trees of one forest in one chain, with the moves on them.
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
    fn row_positions(&self) -> Vec<u32>;

    /// Follows the rows to the places of a new layout.
    fn arrange(&mut self, layout: &Layout);

    /// The forest as a draw holds it.
    fn snapshot(&self, rng: &mut Random) -> Forest;

    /// All that it takes to go on exactly from here.
    fn checkpoint(&self) -> Vec<u8>;
}
