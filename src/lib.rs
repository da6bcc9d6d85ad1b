//! Probabilistic programming with Bayesian additive regression trees (BART) as a random variable.

pub mod descent;
mod error;
mod explain;
mod fit;
mod folder;
mod progress;
mod report;
mod sample;

pub use arboleda_diagnostics as diagnostics;
pub use arboleda_formula as formula;
pub use arboleda_model as model;
pub use arboleda_table as table;
pub use ndarray;

pub use arboleda_diagnostics::{Band, Order, Rows, Summary, Verdict};
pub use arboleda_formula::{Likelihood, Regression};
pub use arboleda_model::{Bart, Categories, Column, Data, Expr, Model, Quantity, families};
pub use arboleda_plots::{Error as PlotError, Figure, Plot};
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
    pub use crate::{Order, Plot, Rows};
    pub use crate::{
        Bart, Categories, Data, Destination, Fit, Model, ProgressBar, Sampling, Table,
    };
    pub use crate::{Likelihood, Regression, sample, sample_prior, sample_with};
}

/// The code in these pages of the manual runs with the tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/models.md")]
    mod models {}
    #[doc = include_str!("../docs/gradient-descent.md")]
    mod gradient_descent {}
}
