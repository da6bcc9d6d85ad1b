//! The functions and operators that expressions are written with.

use super::{Expr, Groups, Inner, Op};
use crate::tape::{Binary, Unary};
use std::ops;

impl<'m> Expr<'m> {
    /// e to the power of each entry.
    pub fn exp(self) -> Self {
        self.unary(Unary::Exp)
    }

    /// The natural logarithm of each entry.
    pub fn log(self) -> Self {
        self.unary(Unary::Log)
    }

    /// The square root of each entry.
    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    /// `1 / (1 + exp(-x))` of each entry.
    pub fn sigmoid(self) -> Self {
        self.unary(Unary::Sigmoid)
    }

    /// `log(1 + exp(x))` of each entry.
    pub fn softplus(self) -> Self {
        self.unary(Unary::Softplus)
    }

    /// The absolute value of each entry.
    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    /// Each entry to a power, which may be an expression too.
    pub fn pow(self, exponent: impl Into<Self>) -> Self {
        self.binary(Binary::Pow, exponent.into())
    }

    /// The logarithm of the gamma function of each entry, which must be positive.
    pub fn lgamma(self) -> Self {
        self.unary(Unary::LnGamma)
    }

    /// The standard normal distribution function of each entry. Its [`log`](Self::log) stays
    /// accurate in the tails.
    pub fn normal_cdf(self) -> Self {
        self.unary(Unary::NormalCdf)
    }

    /// `1 - exp(-exp(x))` of each entry.
    pub fn inverse_cloglog(self) -> Self {
        self.unary(Unary::InverseCloglog)
    }

    /// The sine of each entry, in radians.
    pub fn sin(self) -> Self {
        self.unary(Unary::Sin)
    }

    /// The cosine of each entry, in radians.
    pub fn cos(self) -> Self {
        self.unary(Unary::Cos)
    }

    /// A matrix with its two axes swapped.
    pub fn transposed(self) -> Self {
        self.apply(Op::Transpose)
    }

    /// Probabilities that sum to one along the first axis: over the outputs of a BART variable.
    pub fn softmax(self) -> Self {
        self.apply(Op::Softmax)
    }

    /// The sum of all entries.
    pub fn sum(self) -> Self {
        self.apply(|a| Op::Sum(a, None))
    }

    /// The sums along one axis.
    pub fn sum_axis(self, axis: usize) -> Self {
        self.apply(|a| Op::Sum(a, Some(axis)))
    }

    /// The product of this matrix and a vector.
    pub fn dot(self, vector: Self) -> Self {
        self.combine(vector, Op::MatVec)
    }

    /// The part at `index` of the first axis: one output of a BART variable, or an entry of a vector.
    pub fn row(self, index: usize) -> Self {
        self.apply(|a| Op::Row(a, index))
    }

    /// For each row of the data, the part of the first axis that belongs to the row's group.
    pub fn at(self, groups: Groups<'m>) -> Self {
        match self.node_in(groups.model) {
            Ok(a) => Self::computing(groups.model, Op::Group(a, groups.input)),
            Err(failed) => failed,
        }
    }
}

impl Expr<'_> {
    fn op(self) -> Option<Op> {
        let Inner::Node(model, node) = self.0 else { return None };
        Some(model.op(node))
    }

    /// `ln(1 - exp(x))` of each entry.
    pub(crate) fn log1m_exp(self) -> Self {
        self.unary(Unary::Log1mExp)
    }

    /// A quotient in which `a / (a / b)` is `b` itself, and so does not depend on `a`.
    pub(crate) fn cancelling_div(self, divisor: Self) -> Self {
        match (self.0, divisor.op()) {
            (Inner::Node(model, own), Some(Op::Binary(Binary::Div, a, b))) if a == own => {
                Self::of(model, b)
            }
            _ => self / divisor,
        }
    }

    /// Each entry less each of `other`, along the axes of both.
    pub(crate) fn outer_difference(self, other: Self) -> Self {
        self.combine(other, Op::OuterDifference)
    }

    /// The probabilities along the axis `classes`, from cumulative ones along the first axis.
    pub(crate) fn increments(self, classes: usize) -> Self {
        self.apply(|a| Op::Increments(a, classes))
    }

    /// Scaled to add up to one along the first axis, which a softmax does already.
    pub(crate) fn shares(self) -> Self {
        if matches!(self.op(), Some(Op::Softmax(_))) { self } else { self / self.sum_axis(0) }
    }
}

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<'m, Other: Into<Expr<'m>>> ops::$name<Other> for Expr<'m> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.binary(Binary::$name, other.into())
            }
        }

        impl<'m> ops::$name<Expr<'m>> for f64 {
            type Output = Expr<'m>;

            fn $method(self, other: Expr<'m>) -> Expr<'m> {
                Expr::from(self).binary(Binary::$name, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);
