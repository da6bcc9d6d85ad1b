//! What the kernels of hard and of smooth trees have in common.

mod factor;
pub(crate) mod moves;
mod scale;
pub(crate) mod tree;

pub(crate) use factor::{Factor, widen};
pub(crate) use scale::{LeafScale, Scales};
