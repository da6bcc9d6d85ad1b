//! The least squares that default priors are set by.
//!
//! A [`Design`] is a sum of [`Term`]s, and is never formed as a matrix. Its [`Basis`] makes a prior
//! independent of how the terms are written. Its [`Pilot`] fit tells how much of a response they
//! leave to trees and noise.

mod basis;
mod design;
mod pilot;
mod scale;
mod term;
mod wild;

pub use basis::{Basis, Collinear};
pub use design::Design;
pub use pilot::Pilot;
pub use scale::Scale;
pub use term::Term;
pub use wild::Outliers;
