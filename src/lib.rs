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
//! | Ask how much a column changes the response | [`Fit::effect`], [`Contrast`] |
//! | Predict other rows, and score the predictions | [`Fit::predict`], [`Prediction`], [`Fit::score`], [`Fit::cross_validate`] |
//! | Keep a fit, or open it in ArviZ | [`Fit::save`], [`Destination`], [`Fit::load`] |
//! | Understand and compare fits | [`Fit::explainer`], [`Fit::loo`], [`Fit::report`] |
//! | Fit a line by gradient descent | [`descent`] |
//!
//! Bad input is an [`Error`] that names the variable, the row, counted from 1, and what is allowed.
//! One seed gives the same draws on any number of threads, on like machines.
//!
//! These Cargo features are on by default. A build without them is quicker.
//!
//! | Feature | What it adds |
//! |---|---|
//! | `parquet` | Tables from Parquet files. CSV and Arrow need no feature |
//! | `png` | Pictures as PNG. SVG and reports need no feature |
//! | `descent` | The module [`descent`] |

pub use ndarray;

pub use arboleda_diagnostics::{
    Band, Effects, ModelCheck, Order, Purpose, Rows, Scores, Summary, Verdict,
};
pub use arboleda_fit::{
    Chunk, Contrast, CrossValidation, Destination, Ending, Error, Event, Findings, Fit, Folds,
    NewRows, Outcome, Prediction, ProgressBar, Refits, Result, Run, Saved, Total, sample,
    sample_prior, sample_with,
};
pub use arboleda_formula::{Likelihood, Regression};
pub use arboleda_model::{
    Bart, Categories, Column, Data, Expr, Link, Measure, Model, Quantity, families,
};
pub use arboleda_plots::{Error as PlotError, Figure, Plot};
pub use arboleda_samplers::{
    Error as SamplingError, ForestStats, NutsStats, Observer, Progress, Sampling, Stats,
};
pub use arboleda_table::Table;
pub use arboleda_trace::{Error as StorageError, Files};

/// What a fit's checks and explanations give, and the statistics of any draws.
///
/// Draws come as `ndarray` views: chain × draw for a scalar, and chain × draw × element for an
/// array. R-hat, ESS and MCSE are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021),
/// and equal ArviZ's.
pub mod diagnostics {
    pub use arboleda_diagnostics::{
        Band, Breakdown, ComparedFit, Comparison, Convergence, Dependence, Effect, Effects, Error,
        Estimate, Explainer, Finding, FittedCurve, Forecast, Grid, Ice, Importance, ImportanceStep,
        Inclusion, Interaction, Interactions, Interval, Limits, Loo, Metric, ModelCheck, Order,
        PairDependence, PointwiseLoo, PredictiveCheck, Problem, Purpose, Reliance, RowEstimates,
        Rows, ScalarTrace, Scores, Shapley, Summary, Support, SurvivalCurves, Verdict, ess_bulk,
        ess_tail, hdi, mcse_mean, mcse_sd, rhat,
    };
}

/// What a [`Regression`] builds, and what can be wrong with its formulas.
pub mod formula {
    pub use arboleda_formula::{Cause, Design, Error, RegressionModel};
}

/// What a [`Model`] takes in and gives out, and the [`Graph`](model::Graph) that describes it once it is finished.
pub mod model {
    pub use arboleda_model::{
        ColumnKind, Dim, Distribution, Error, ExprId, Family, Graph, Groups, GroupsId, Input, Link,
        Numbers, Observations, Parameter, ParameterRole, Role, Variable,
    };
}

/// Reading a [`Table`] in chunks, its limits and errors, and writing its dates and labels.
pub mod table {
    pub use arboleda_table::{
        CellProblem, Chunks, Error, Limit, Notation, csv_label, format_date_in, parse_date,
    };
}

/// Linear regression by gradient descent: a quick baseline, and pictures of how descent behaves.
///
/// [`Descent`](descent::Descent) holds the settings and fits arrays.
/// [`LinearRegression`](descent::LinearRegression) fits a formula to a table,
/// and keeps the names and the data that the pictures need.
///
/// ```
/// use arboleda::Table;
/// use arboleda::descent::{Descent, LinearRegression};
///
/// let bikes = Table::read("data/bikes.csv")?;
/// let line = LinearRegression::new("count ~ temperature", &bikes, &Descent::default())?;
/// assert!(line.fit.converged);
/// assert!(line.plots().overview()?.svg().contains("temperature"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(feature = "descent")]
pub mod descent {
    pub use arboleda_fit::LinearRegression;
    pub use arboleda_optim::{Descent, Error, Fit, LinearModel, Method, Rate, Snapshot, Stop};
    pub use arboleda_plots::DescentPlots;
}

/// All that it takes to declare, sample and save a model: `use arboleda::prelude::*`.
pub mod prelude {
    pub use crate::families::*;
    pub use crate::{
        Bart, Categories, Data, Destination, Fit, Model, ProgressBar, Run, Sampling, Table,
    };
    pub use crate::{Contrast, Folds, Order, Plot, Rows};
    pub use crate::{Likelihood, Regression, sample, sample_prior, sample_with};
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
    #[doc = include_str!("../docs/long-runs.md")]
    mod long_runs {}
    #[doc = include_str!("../docs/understanding-a-fit.md")]
    mod understanding_a_fit {}
    #[doc = include_str!("../docs/questions.md")]
    mod questions {}
    #[cfg(feature = "descent")]
    #[doc = include_str!("../docs/gradient-descent.md")]
    mod gradient_descent {}
    #[doc = include_str!("../docs/command-line.md")]
    mod command_line {}
    #[doc = include_str!("../docs/tables.md")]
    mod tables {}
}
