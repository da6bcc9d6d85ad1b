//! Maps between a family's support and the whole real line, where NUTS works.

use super::{Family, Range};
use crate::tape::{Binary, Program, Slot, Term, Unary};

/// The value that `u` stands for, and the terms of the log Jacobian.
pub(crate) fn constrain(
    program: &mut Program,
    family: Family,
    u: Slot,
    parameters: &[Slot],
) -> (Slot, Vec<Term>) {
    let mut shares =
        || (program.unary(Unary::Sigmoid, u), program.chain(u, [Unary::Neg, Unary::Sigmoid]));
    let (value, factors) = match (family.bounds(parameters), family.support()) {
        (Some([lower, upper]), _) => {
            let (share, rest) = shares();
            let width = program.binary(Binary::Sub, upper, lower);
            let offset = program.binary(Binary::Mul, width, share);
            (program.binary(Binary::Add, lower, offset), vec![share, rest, width])
        }
        (None, Range::Positive | Range::NonNegative) => {
            let value = program.unary(Unary::Exp, u);
            (value, vec![value])
        }
        (None, Range::OpenUnit | Range::Probability) => {
            let (share, rest) = shares();
            (share, vec![share, rest])
        }
        (None, Range::Real | Range::Count | Range::ZeroOrOne) => (u, Vec::new()),
    };
    let terms = factors.into_iter().map(|factor| Term { weight: 1.0, slot: program.log(factor) });
    (value, terms.collect())
}

impl Family {
    /// The inverse of [`constrain`].
    pub(crate) fn unconstrain(self, value: f64, parameters: &[f64]) -> f64 {
        match (self.bounds(parameters), self.support()) {
            (Some([lower, upper]), _) => ((value - lower) / (upper - value)).ln(),
            (None, Range::Positive | Range::NonNegative) => value.ln(),
            (None, Range::OpenUnit | Range::Probability) => (value / (1.0 - value)).ln(),
            (None, Range::Real | Range::Count | Range::ZeroOrOne) => value,
        }
    }
}
