//! Checks and explanations of a fit, as plain numbers.
//!
//! Draws come as `ndarray` views of any memory layout: chain × draw for a scalar, and
//! chain × draw × element for an array.
//!
//! | Question | Answer |
//! |---|---|
//! | Can the draws be trusted, and if not, what now? | [`Verdict`] |
//! | Does the model suit the data, and if not, what to change? | [`ModelCheck`] |
//! | What does the posterior say? | [`Summary`], [`hdi`] |
//! | How well has each row mixed? | [`Convergence`] |
//! | How well has one scalar mixed? | [`rhat`], [`ess_bulk`], [`ess_tail`], [`mcse_mean`], [`mcse_sd`], [`RankHistogram`] |
//! | Does the fit reproduce the data? | [`PredictiveCheck`] |
//! | Which fit predicts best? | [`Loo`], [`Comparison`] |
//! | How well does it predict other rows? | [`Scores`] |
//! | What does each predictor do? | [`Explainer`] |
//!
//! R-hat, ESS and MCSE are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), and equal
//! ArviZ's. As in R's `posterior`, a single chain has an R-hat, from its halves, and a statistic is NaN
//! where it is undefined: for constant or non-finite draws, or fewer than four draws a chain.
//!
//! ```
//! use arboleda_diagnostics::{Summary, Variable, Verdict};
//! use ndarray::Array2;
//!
//! // Each chain stays in a place of its own.
//! let draws = Array2::from_shape_fn((4, 500), |(chain, draw)| chain as f64 + (draw as f64).sin());
//! let sigma = Variable::scalar("sigma", draws.view());
//!
//! let mut summary = Summary::default();
//! summary.add(&sigma);
//! let mut verdict = Verdict::new(4, 500, 0);
//! verdict.check(&sigma);
//! assert!(!verdict.is_sound());
//! println!("{summary}\n{verdict}");
//! ```

mod chains;
mod convergence;
mod error;
mod explain;
mod forecast;
mod interval;
mod loo;
mod model_check;
mod predictive;
mod rank_histogram;
mod replayed;
mod score;
mod summary;
mod text;
mod variable;
mod verdict;

pub use chains::{ess_bulk, ess_tail, mcse_mean, mcse_sd, rhat};
pub use convergence::{Convergence, Limits};
pub use error::Error;
pub use explain::{
    Breakdown, Change, Dependence, Effect, Effects, Explainer, FittedCurve, Grid, Ice, Importance,
    ImportanceStep, Inclusion, Interaction, Interactions, Order, PairDependence, Rows, Shapley,
};
pub use forecast::{Forecast, GroupEffects, SurvivalCurves};
pub use interval::{
    Band, HDI_PROBABILITY, Interval, check_probability, hdi, percentage, quantiles_of_each,
};
pub use loo::{ComparedFit, Comparison, Loo, PointwiseLoo, relative_efficiency};
pub use model_check::{Finding, ModelCheck};
pub use predictive::{PredictiveCheck, Support};
pub use rank_histogram::{RankHistogram, ScalarTrace};
pub use score::{Metric, Predicted, Scorer, Scores};
pub use summary::{Estimate, RowEstimates, Summary};
pub use text::{Passage, TextTable, to_scale};
pub use variable::Variable;
pub use verdict::{Problem, Purpose, Reliance, Verdict};

/// Up to `most` of the `items`, from the first on.
fn evenly_spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let kept = most.min(items.len());
    (0..kept).map(|k| items[k * items.len() / kept]).collect()
}
