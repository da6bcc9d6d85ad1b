//! The Gibbs step of one forest, exact for any likelihood.
//!
//! A block of trees moves under a Gaussian [stand-in](stand_in) for the likelihood, where leaves
//! integrate out. The result is accepted with probability `exp(E(new) - E(old))`, where `E` is the
//! true log density less the stand-in's: Liu's surrogate transition. A poor stand-in costs speed,
//! never correctness. It is fixed at an [`anchor`], or where that fails it is [`local`].
//!
//! [`forest`] prepares the stand-in, and the [`mixture`] draws two kinds of [`proposal`] for the
//! [`correction`] to judge. In [`solo`] each tree makes cheap moves while the others are held; in
//! [`joint`] it makes dearer ones while their leaves give way. [`effort`] says how many moves
//! there are, and [`plan`] divides them.

mod anchor;
mod autocorrelation;
mod block_size;
mod budget;
mod channels;
mod correction;
mod curve;
mod effort;
mod eigen;
mod forest;
mod joint;
mod layout;
mod linear;
mod local;
mod mixture;
mod plan;
mod proposal;
mod scale;
mod slice;
mod solo;
mod squares;
mod stand_in;
mod state;
mod tally;
mod tree;
mod truth;
mod workers;

pub(crate) use forest::ForestSampler;
pub(crate) use workers::Workers;
