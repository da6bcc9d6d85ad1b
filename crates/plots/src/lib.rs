//! Pictures of fits and of gradient descent, as SVG and PNG.
//!
//! Each function takes plain numbers and returns a [`Figure`].
//!
//! | Question | Picture |
//! |---|---|
//! | What does a predictor do? | [`partial_dependence`], [`ice`], [`heat_map`] |
//! | Which predictors matter? | [`inclusion`], [`importance`], [`interactions`] |
//! | Did the chains converge? | [`convergence`], [`trace_and_rank`] |
//! | Does the model fit? | [`fitted_curve`], [`rootogram`], [`class_bars`], [`density_overlay`], [`ecdf_overlay`] |
//! | Which model predicts best? | [`pareto_k`], [`loo_comparison`] |
//! | How did a descent go? | [`DescentPlots`] |
//!
//! ```
//! use arboleda_plots::{Dependence, Grid, Interval, partial_dependence};
//!
//! let estimate = |mean| Interval { mean, lower: mean - 20.0, upper: mean + 20.0 };
//! let figure = partial_dependence(&[Dependence {
//!     output: "count".into(),
//!     grid: Grid::numbers("hour", [6.0, 8.0, 10.0]),
//!     estimates: [70.0, 360.0, 170.0].map(estimate).into(),
//!     rug: vec![],
//! }])?;
//! assert!(figure.svg().contains("hour"));
//! # Ok::<(), arboleda_plots::Error>(())
//! ```
//!
//! Intervals are labelled as 94%. Values that are not finite are left out, and a picture with
//! nothing else is an error. Long series are thinned to what the eye can tell apart, keeping
//! their extremes. Names are drawn as they are, wrapped or shortened in the middle to fit.

mod draw;
mod error;
mod figure;
mod grid;
mod pictures;

pub use error::Error;
pub use figure::Figure;
pub use grid::{Grid, Interval};
pub use pictures::convergence::{Convergence, Scalar, convergence, trace_and_rank};
pub use pictures::descent::DescentPlots;
pub use pictures::effects::{Dependence, HeatMap, Ice, heat_map, ice, partial_dependence};
pub use pictures::fitted::{FittedCurve, fitted_curve};
pub use pictures::loo::{LooScore, loo_comparison, pareto_k};
pub use pictures::predictive::{Predictive, class_bars, density_overlay, ecdf_overlay, rootogram};
pub use pictures::ranking::{Score, importance, inclusion, interactions};
