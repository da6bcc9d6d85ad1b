//! The BART prior, and its trees as data.
//!
//! A forest has up to two *parts*: hard trees, which split by a [`Rule`] on [`Bins`], and smooth
//! trees, which split by a [`Gate`] on [`Positions`].

mod bins;
mod codes;
mod columns;
mod depths;
mod forest;
mod gate;
mod lookup;
mod positions;
mod predictor;
mod prior;
mod region;
mod rule;
mod smooth_prior;
mod split_prior;
mod trees;
mod variable;

pub use bins::Bins;
pub use codes::Split;
pub use forest::Forest;
pub(crate) use forest::{Features, Scratch};
pub use gate::{Gate, Ramp, Routing, Side};
pub use lookup::Lookup;
pub use positions::Positions;
pub use predictor::{MISSING_BIN, Predictor};
pub use prior::TreePrior;
pub use region::Region;
pub use rule::{Rule, Test};
pub use smooth_prior::SmoothPrior;
pub use split_prior::{SplitPrior, SplitState};
pub use trees::{Hyperparameters, Node, Tree, Trees};
pub(crate) use variable::CLASSIC_BETA;
pub use variable::{
    BartVariable, MAX_LEVELS, MAX_OUTPUTS, MAX_PREDICTORS, MAX_SMOOTH_TREES, MAX_TREES, TreeKind,
};
