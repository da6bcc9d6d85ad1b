//! A file for each command, with its `Arguments` and their `run`.

pub mod compare;
pub mod cv;
pub mod descend;
pub mod effect;
mod explaining;
pub mod export;
pub mod extend;
pub mod fit;
pub mod ice;
pub mod importance;
pub mod interactions;
pub mod merge;
mod outcome;
pub mod pdp;
pub mod predict;
pub mod report;
pub mod score;
pub mod shapley;
pub mod summary;
