//! The Gibbs step of one forest, exact for any likelihood.
//!
//! A block of trees moves under a Gaussian [stand-in](stand_in) for the likelihood, where leaves
//! integrate out. The result is accepted with probability `exp(E(new) - E(old))`, where `E` is the
//! true log density less the stand-in's: Liu's surrogate transition. A poor stand-in costs speed,
//! never correctness.
//!
//! From the outside in: [`forest`] prepares the stand-in, [`correction`] accepts or rejects a
//! [`proposal`] for a block, which pays each tree a [`visit`] of [`moves`] and [`particle_gibbs`],
//! scored by [`focus`] against the [`block`].

mod anchor;
mod autocorrelation;
mod block;
mod channels;
mod correction;
mod effort;
mod eigen;
mod factor;
mod focus;
mod forest;
mod layout;
mod leaves;
mod linear;
mod moves;
mod neighbourhood;
mod particle_gibbs;
mod proposal;
mod stand_in;
mod state;
mod tally;
mod tree;
mod visit;
mod workers;

pub(crate) use effort::Circumstances;
pub(crate) use forest::ForestSampler;
pub(crate) use workers::Workers;
