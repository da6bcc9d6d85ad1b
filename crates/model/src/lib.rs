//! Graphs of random variables, their gradients and the BART prior.

mod data;

pub use data::{Categories, Column, ColumnKind, Data};
