//! Graphs that are made from another: on other rows, with more of its nodes named, or from a file.

mod folds;
mod inspection;
mod responses;
mod rows;
mod statistics;
mod stored;
mod summands;

pub use responses::Response;
pub use statistics::Measure;
pub use summands::{Factor, Summand};
