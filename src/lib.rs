//! Probabilistic programming with Bayesian additive regression trees (BART) as a random variable.
//!
//! A BART variable is a function of any shape, with a prior. Pass it through any expression to any
//! parameter of any distribution, and [`sample`] draws from the exact posterior.
//!
//! ```
//! use arboleda::prelude::*;
//!
//! let bikes = Table::read("data/bikes.csv")?;
//! let x = bikes.select(["hour", "temperature"])?;
//!
//! let model = Model::new();
//! let alpha = model.random("alpha", Exponential::new(1.0))?;
//! let f = model.bart("f", Bart::new(&x).trees(20))?;
//! let mu = model.deterministic("mu", f.exp())?;
//! model.observe("y", NegativeBinomial::new(mu, alpha), bikes.column("count")?)?;
//!
//! let quick = Sampling::default().chains(2).tune(100).draws(100).moves(2);
//! let fit = sample(&model, quick.seed(42))?;
//! println!("{}\n{}", fit.summary(), fit.verdict());
//! # let out = tempfile::tempdir()?;
//! # let folder = out.path().join("bikes");
//! fit.save(&folder)?;
//!
//! let tomorrow = Data::new().with("hour", [4.0, 17.0]).with("temperature", [0.4, 0.6]);
//! let [mu] = Fit::load(&folder)?.predict(&tomorrow)?.bands(["mu"])?;
//! assert!(mu[0].upper < mu[1].lower);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Task | Start at |
//! |---|---|
//! | Read data | [`Table`] for files and Arrow, [`Data`] for vectors and `ndarray` |
//! | Declare a model | [`Model`], [`Bart`], [`families`], [`Expr`]; or a formula in a [`Regression`] |
//! | Sample it | [`sample`], [`sample_with`] a [`ProgressBar`], [`sample_prior`], [`Sampling`] |
//! | Check the chains and the model | [`Fit::verdict`], [`Fit::model_check`], [`Fit::summary`] |
//! | Get the draws | [`Fit::draws`], [`Fit::log_likelihood`], [`Fit::fitted`] |
//! | Predict other rows | [`Fit::predict`], [`Prediction`] |
//! | Keep a fit, or open it in ArviZ | [`Fit::save`], [`Destination`], [`Fit::load`] |
//! | Understand and compare fits | [`Fit::explainer`], [`Fit::loo`], [`Fit::report`] |
//! | Fit a line by gradient descent | [`descent`] |
//!
//! Bad input is an [`Error`] that names the variable, the row, counted from 1, and what is allowed.
//! One seed gives the same draws on any number of threads, on like machines.

pub mod descent;

pub use arboleda_diagnostics as diagnostics;
pub use arboleda_formula as formula;
pub use arboleda_model as model;
pub use arboleda_table as table;
pub use ndarray;

pub use arboleda_diagnostics::{Band, ModelCheck, Order, Purpose, Rows, Summary, Verdict};
pub use arboleda_fit::{
    Chunk, Destination, Error, Findings, Fit, NewRows, Prediction, ProgressBar, Result, Saved,
    sample, sample_prior, sample_with,
};
pub use arboleda_formula::{Likelihood, Regression};
pub use arboleda_model::{Bart, Categories, Column, Data, Expr, Model, Quantity, families};
pub use arboleda_plots::{Error as PlotError, Figure, Plot};
pub use arboleda_samplers::{
    Error as SamplingError, NutsStats, Observer, Progress, Sampling, Stats,
};
pub use arboleda_table::Table;
pub use arboleda_trace::Error as StorageError;

/// All that it takes to declare, sample and save a model: `use arboleda::prelude::*`.
pub mod prelude {
    pub use crate::families::*;
    pub use crate::{
        Bart, Categories, Data, Destination, Fit, Model, ProgressBar, Sampling, Table,
    };
    pub use crate::{Likelihood, Regression, sample, sample_prior, sample_with};
    pub use crate::{Order, Plot, Rows};
}

/// The code in these pages of the manual runs with the tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    mod readme {}
    #[doc = include_str!("../docs/models.md")]
    mod models {}
    #[doc = include_str!("../docs/fits.md")]
    mod fits {}
    #[doc = include_str!("../docs/understanding-a-fit.md")]
    mod understanding_a_fit {}
    #[doc = include_str!("../docs/gradient-descent.md")]
    mod gradient_descent {}
    #[doc = include_str!("../docs/command-line.md")]
    mod command_line {}
    #[doc = include_str!("../docs/tables.md")]
    mod tables {}
}
