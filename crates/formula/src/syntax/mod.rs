//! From text to formulas and priors. Nothing here knows the data.

mod additions;
mod arithmetic;
mod bart;
mod crossing;
mod formula;
mod group;
mod prior;
mod tokens;
mod variable;

pub(crate) use additions::Additions;
pub(crate) use arithmetic::{Arithmetic, Operand};
pub(crate) use bart::BartTerm;
pub(crate) use formula::Formula;
pub(crate) use group::GroupTerm;
pub(crate) use prior::{Law, Prior};
pub(crate) use tokens::{Name, as_written};
pub(crate) use variable::{Factor, Term, Variable};
