//! The BART prior, and its trees as data.

mod bins;
mod forest;
mod prior;
mod region;
mod rule;
mod variable;

pub use bins::{Bins, MISSING_BIN, Predictor};
pub use forest::{Forest, Node, Tree};
pub use prior::TreePrior;
pub use region::Region;
pub use rule::{Rule, Test};
pub use variable::{BartVariable, MAX_LEVELS, MAX_OUTPUTS, MAX_PREDICTORS, MAX_TREES};
