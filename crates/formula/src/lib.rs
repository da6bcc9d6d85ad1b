//! Regression formulas, such as `count ~ bart(hour) + (1 | station)`, that build ordinary models.
//!
//! A [`Regression`] holds formulas, a [`Likelihood`] and priors. Given a table it declares a
//! [`Model`](arboleda_model::Model), which is sampled like any other. A [`Design`] is a linear
//! formula as a plain matrix. An [`Error`] points at its place in the formula.
//!
//! ```
//! use arboleda_formula::{Likelihood, Regression};
//! use arboleda_table::Table;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("rentals.csv");
//! std::fs::write(&path, "count,hour,rain\n16,0,1\n40,8,0\nNA,9,0\n32,17,0\n")?;
//!
//! let built = Regression::new("count ~ bart(hour, m=20) + rain", Likelihood::NegativeBinomial)?
//!     .prior("alpha ~ exponential(1)")?
//!     .build(&Table::read(&path)?)?;
//! assert!(built.model.graph()?.variable("mu_rain").is_ok());
//! assert_eq!(built.notes, ["1 row with a missing `count` is left out: row 3"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coefficients;
mod columns;
mod cut_points;
mod design;
mod error;
mod forests;
mod grouping;
mod likelihood;
mod linear;
mod names;
mod noise;
mod notes;
mod predictor;
mod priors;
mod regression;
mod response;
mod syntax;
mod target;
mod terms;

pub use design::Design;
pub use error::{Cause, Error};
pub use likelihood::Likelihood;
pub use regression::{Regression, RegressionModel};
