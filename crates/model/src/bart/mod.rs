//! The BART prior, and its trees as data.

mod bins;
mod forest;
mod predictor;
mod prior;
mod region;
mod rule;
mod variable;

pub use bins::Bins;
pub use forest::{Forest, Node, Tree};
pub(crate) use predictor::MAX_CUTS;
pub use predictor::{MISSING_BIN, Predictor};
pub use prior::TreePrior;
pub use region::Region;
pub use rule::{Rule, Test};
pub use variable::{BartVariable, MAX_LEVELS, MAX_OUTPUTS, MAX_PREDICTORS, MAX_TREES};
