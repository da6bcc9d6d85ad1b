//! NUTS and particle-Gibbs BART, and the driver that runs them in chains.
//!
//! [`sample`] assigns the steps itself. A draw is one or more Gibbs cycles, each of which updates
//! every forest with its hyperparameters and then all free variables. Every step leaves the joint
//! posterior invariant, and whatever adapts does so during tuning only.
//!
//! | Module | Its job |
//! |---|---|
//! | `run` | Chains as data: [`choose_trees`], [`start`] them, [`advance`] them, and go on from a [`Checkpoint`] |
//! | `tuning` | All that adapts a forest's moves, and the timetable of tuning |
//! | `kernel` | The trait that a kind of tree implements, which reads a plan and returns counts |
//! | `hard`, `smooth` | That kernel for hard trees and for smooth ones |
//! | `trees` | What those two share: moves on a structure, the algebra of leaves, and their scale |
//! | `surrogate` | The Gaussian surrogate and its Metropolis-Hastings step, for any kernel |
//! | `nuts` | The No-U-Turn sampler, for the free variables |
//!
//! ```
//! use arboleda_model::{Model, families::Normal};
//! use arboleda_samplers::{Sampling, sample};
//!
//! let model = Model::new();
//! let mu = model.random("mu", Normal::new(0.0, 10.0))?;
//! model.observe("y", Normal::new(mu, 1.0), [4.2, 5.1, 3.9])?;
//! let samples = sample(&model.graph()?, Sampling::default().seed(1), &())?;
//! assert_eq!(samples.draws[0].len(), 1000);
//! # Ok::<(), arboleda_samplers::Error>(())
//! ```

mod error;
mod hard;
mod kernel;
mod moments;
mod nuts;
mod run;
mod settings;
mod smooth;
mod surrogate;
mod trees;
mod tuning;

pub use error::Error;
pub use nuts::NutsStats;
pub use run::{
    Chain, Checkpoint, ForestStats, Observer, Progress, Samples, Stats, Stop, advance,
    choose_trees, sample, start,
};
pub use settings::{Kinds, Sampling};

type Random = rand_xoshiro::Xoshiro256PlusPlus;
