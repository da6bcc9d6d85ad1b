//! Linear regression by gradient descent, with the history of how it got there.
//!
//! [`Descent`] holds the settings. Its [`fit`](Descent::fit) minimises the mean squared error of
//! `y = theta_0 + theta . x` and returns a [`Fit`]: the [`LinearModel`], why the run stopped, and
//! a [`Snapshot`] of theta and both costs at each step.
//!
//! ```
//! use arboleda_optim::{Descent, Method};
//! use ndarray::{Array1, Array2, array};
//!
//! let x = Array2::from_shape_fn((100, 1), |(row, _)| 1000.0 + row as f64);
//! let y: Array1<f64> = x.column(0).mapv(|x| 2.0 + 4.0 * x);
//!
//! let fit = Descent::new(Method::Batch).fit(x.view(), y.view())?;
//! assert!(fit.converged);
//! let forecast = fit.model.predict(array![[2000.0]].view())?;
//! assert!((forecast[0] - 8002.0).abs() < 1e-3);
//! # Ok::<(), arboleda_optim::Error>(())
//! ```

mod data;
mod descent;
mod error;
mod factor;
mod fit;
mod problem;
mod rate;
mod settings;
mod split;
mod step;
mod vector;

pub use error::Error;
pub use fit::{Fit, LinearModel, Snapshot, Stop};
pub use rate::Rate;
pub use settings::{Descent, Method};
