//! Chains as data, and advancing them.
//!
//! Between calls a [`Chain`] is its draws and a [`Checkpoint`]. The [`driver`] turns each into a
//! [`sampler`], which holds a [`forest`] sampler for each forest and NUTS for all else, and back again.
//! Before any of that, a [`pilot`] chooses the numbers of trees that a model leaves open.

mod chain;
mod checkpoint;
mod driver;
mod forest;
mod part;
mod pilot;
mod progress;
mod sampler;
mod samples;
mod stats;
mod threads;
mod warm_start;

pub use chain::Chain;
pub use checkpoint::Checkpoint;
pub use driver::{advance, start};
pub use pilot::choose_trees;
pub use progress::{Observer, Progress, Stop};
pub use samples::{Samples, sample};
pub use stats::{ForestStats, Stats};
