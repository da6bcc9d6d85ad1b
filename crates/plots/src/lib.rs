//! Pictures of fits and of gradient descent, as SVG and PNG.
//!
//! Each result of [`arboleda_diagnostics`] that has a picture implements [`Plot`], which gives a
//! [`Figure`]. With the feature `descent`, `DescentPlots` draws a gradient descent.
//!
//! ```
//! use arboleda_diagnostics::{Band, Inclusion};
//! use arboleda_plots::Plot;
//!
//! let share = |mean| Band { mean, lower: mean - 0.1, upper: mean + 0.1 };
//! let shares = vec![("hour".into(), share(0.7)), ("weekday".into(), share(0.3))];
//! let figure = [Inclusion { output: "f".into(), shares, probability: 0.94 }].plot()?;
//! assert!(figure.svg().contains("hour"));
//! # Ok::<(), arboleda_plots::Error>(())
//! ```
//!
//! Values that are not finite are left out, and a picture with nothing else is an error. Long
//! series are thinned to what the eye can tell apart, keeping their extremes. Names are drawn as
//! they are, wrapped or shortened in the middle to fit.

#[cfg_attr(
    not(feature = "descent"),
    expect(dead_code, reason = "only descent has log axes and labels")
)]
mod draw;
mod error;
mod figure;
mod pictures;
mod placement;
#[cfg(feature = "png")]
mod png;

pub use error::Error;
pub use figure::{Figure, Plot};
#[cfg(feature = "descent")]
pub use pictures::descent::DescentPlots;
