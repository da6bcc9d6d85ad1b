//! From text to formulas and priors. Nothing here knows the data.

mod arithmetic;
mod formula;
mod prior;
mod tokens;

pub(crate) use arithmetic::Arithmetic;
pub(crate) use formula::{BartTerm, Formula, Term, Variable};
pub(crate) use prior::{Law, Prior};
pub(crate) use tokens::{Name, as_written};
