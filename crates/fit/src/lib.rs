//! A model with its draws: sampling it, and checking, explaining, predicting and saving the result.

#[cfg(feature = "descent")]
mod descent;
mod error;
mod explain;
mod fit;
mod folder;
mod merge;
mod progress;
mod record;
mod report;
mod run;
mod sample;

#[cfg(feature = "descent")]
pub use descent::LinearRegression;
pub use error::{Error, Result};
pub use explain::{Contrast, CrossValidation, Folds, Refits};
pub use fit::{Chunk, Findings, Fit, NewRows, Prediction, Total};
pub use folder::{Destination, Saved};
pub use progress::ProgressBar;
pub use run::{Ending, Event, Outcome, Run};
pub use sample::{sample, sample_prior, sample_with};
