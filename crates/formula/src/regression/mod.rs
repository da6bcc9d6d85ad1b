//! A regression: what the user states, and the model that it makes of a table.

mod build;
mod declare;
mod describe;
mod size;
mod statement;

pub use build::RegressionModel;
pub use statement::Regression;
