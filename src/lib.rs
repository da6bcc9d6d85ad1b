//! Probabilistic programming with Bayesian additive regression trees (BART) as a random variable.

mod error;
mod fit;
mod folder;
mod progress;
mod sample;

pub use arboleda_diagnostics as diagnostics;
pub use arboleda_model as model;
pub use arboleda_table as table;
pub use ndarray;

pub use arboleda_diagnostics::{Band, Summary, Verdict};
pub use arboleda_model::{Bart, Categories, Column, Data, Expr, Model, Quantity, families};
pub use arboleda_samplers::{
    Error as SamplingError, NutsStats, Observer, Progress, Sampling, Stats,
};
pub use arboleda_table::Table;
pub use arboleda_trace::Error as StorageError;
pub use error::{Error, Result};
pub use fit::{Chunk, Fit, NewRows, Prediction};
pub use folder::{Destination, Saved};
pub use progress::ProgressBar;
pub use sample::{sample, sample_prior, sample_with};

/// All that it takes to declare, sample and save a model: `use arboleda::prelude::*`.
pub mod prelude {
    pub use crate::families::*;
    pub use crate::{
        Bart, Categories, Data, Destination, Fit, Model, ProgressBar, Sampling, Table,
    };
    pub use crate::{sample, sample_prior, sample_with};
}
