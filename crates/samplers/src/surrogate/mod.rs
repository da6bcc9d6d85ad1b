//! A Gaussian surrogate for the likelihood, and the Metropolis-Hastings step that makes it exact.
//!
//! Under the [`Surrogate`] the leaves of any kind of forest integrate out. A kernel moves under it,
//! and [`Metropolis`] accepts the result with probability `exp(E(new) - E(old))`, where `E` is the
//! [`Target`]'s log density less the surrogate's: Liu's surrogate transition. A poor surrogate costs
//! speed, never correctness. It is fixed at an [`Expansion`] point, or where that fails it is [`Local`].
//!
//! Nothing here knows what a tree is. A forest is its *fit*: the sum of its trees, by output and by
//! place in a [`Layout`].

mod arrangement;
mod eigen;
mod expansion;
mod gaussian;
mod layout;
mod linear;
mod local;
mod metropolis;
mod squares;
mod target;
mod whitening;
mod workers;

pub(crate) use arrangement::Arrangement;
pub(crate) use expansion::Expansion;
pub(crate) use gaussian::Surrogate;
pub(crate) use layout::Layout;
pub(crate) use linear::Linear;
pub(crate) use local::Local;
pub(crate) use metropolis::{Approximation, Metropolis};
pub(crate) use squares::Squares;
pub(crate) use target::Target;
pub(crate) use workers::Workers;
