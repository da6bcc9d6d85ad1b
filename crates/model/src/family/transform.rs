//! Maps between a family's support and the whole real line, where NUTS works.

use super::{Family, Range, padded};
use crate::tape::{Binary, Program, Slot, Term, Unary};

/// The value that `u` stands for, and the terms of the log Jacobian.
pub(crate) fn constrain(
    program: &mut Program,
    family: Family,
    u: Slot,
    parameters: &[Slot],
) -> (Slot, Vec<Term>) {
    let (value, factors) = match family.support() {
        Range::Positive | Range::NonNegative => {
            let value = program.unary(Unary::Exp, u);
            (value, vec![value])
        }
        Range::Real if family != Family::Uniform => (u, Vec::new()),
        _ => {
            let (share, rest) =
                (program.unary(Unary::Sigmoid, u), program.chain(u, [Unary::Neg, Unary::Sigmoid]));
            match (family, parameters) {
                (Family::Uniform, &[lower, upper]) => {
                    let width = program.binary(Binary::Sub, upper, lower);
                    let offset = program.binary(Binary::Mul, width, share);
                    (program.binary(Binary::Add, lower, offset), vec![share, rest, width])
                }
                _ => (share, vec![share, rest]),
            }
        }
    };
    let terms = factors.into_iter().map(|factor| Term { weight: 1.0, slot: program.log(factor) });
    (value, terms.collect())
}

impl Family {
    /// The inverse of [`constrain`].
    pub(crate) fn unconstrain(self, value: f64, parameters: &[f64]) -> f64 {
        let [a, b, _] = padded(parameters);
        match (self, self.support()) {
            (Self::Uniform, _) => ((value - a) / (b - value)).ln(),
            (_, Range::Positive | Range::NonNegative) => value.ln(),
            (_, Range::OpenUnit) => (value / (1.0 - value)).ln(),
            _ => value,
        }
    }

    /// An unconstrained value in the bulk of the distribution, and a step that stays in it.
    pub(crate) fn typical(self, parameters: &[f64]) -> (f64, f64) {
        let [a, b, c] = padded(parameters);
        match self {
            Self::Normal
            | Self::Cauchy
            | Self::Laplace
            | Self::AsymmetricLaplace
            | Self::LogNormal => (a, b),
            Self::StudentT => (b, c),
            Self::HalfNormal | Self::HalfCauchy => (a.ln(), 1.0),
            Self::Exponential => (-a.ln(), 1.0),
            Self::Gamma => ((a / b).ln(), a.sqrt().recip()),
            Self::Beta => ((a / b).ln(), (a.recip() + b.recip()).sqrt()),
            _ => (0.0, 1.0),
        }
    }
}
