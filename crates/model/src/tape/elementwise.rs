//! Functions applied entry by entry, each with its derivatives.

use crate::special::{ln_inverse_cloglog, ln_normal_density, ln_one_minus_exp};
use arboleda_simd::{self as simd, math};
use serde::{Deserialize, Serialize};
use statrs::function::gamma::{digamma, ln_gamma};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Unary {
    Neg,
    Exp,
    Log,
    Sqrt,
    Sigmoid,
    Softplus,
    Abs,
    Square,
    Recip,
    /// `ln(1 + x²)`, even where the square overflows.
    Log1pSquare,
    LnGamma,
    /// The logarithm of an indicator: 0 from zero up, and minus infinity below.
    Barrier,
    Sin,
    Cos,
    NormalCdf,
    LogNormalCdf,
    /// `1 - exp(-exp(x))`.
    InverseCloglog,
    LogInverseCloglog,
    /// `ln(1 - exp(x))`.
    Log1mExp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// A count times a logarithm: zero times minus infinity is zero.
    Times,
    /// `ln Γ(a + b) - ln Γ(a)`, where `b` is constant.
    LnRising,
    LnAddExp,
    Pow,
}

impl Unary {
    pub fn of(self, a: f64) -> f64 {
        let mut out = [0.0];
        self.apply(&mut out, &[a]);
        out[0]
    }

    pub(super) fn apply(self, out: &mut [f64], a: &[f64]) {
        macro_rules! each {
            ($x:ident => $value:expr) => {
                simd::map(
                    out,
                    a,
                    #[inline(always)]
                    |$x| $value,
                )
            };
        }
        match self {
            Self::Neg => each!(x => -x),
            Self::Exp => each!(x => math::exp(x)),
            Self::Log => each!(x => math::ln(x)),
            Self::Sqrt => each!(x => x.sqrt()),
            Self::Sigmoid => each!(x => math::sigmoid(x)),
            // Each half alone is short enough for the processor to overlap its iterations.
            Self::Softplus => {
                each!(x => math::exp(-x.abs()));
                simd::update(
                    out,
                    [a; 3],
                    #[inline(always)]
                    |small, x, _, _| math::ln_1p_of_fraction(small) + if x > 0.0 { x } else { 0.0 },
                );
            }
            Self::Abs => each!(x => x.abs()),
            Self::Square => each!(x => x * x),
            Self::Recip => each!(x => 1.0 / x),
            Self::Log1pSquare => each!(x => {
                let (power, base) = if x.abs() > 1e100 { (2.0, x.abs()) } else { (1.0, x * x) };
                power * math::ln_1p(base)
            }),
            Self::LnGamma => each!(x => if x > 0.0 { ln_gamma(x) } else { f64::NAN }),
            Self::Barrier => each!(x => if x >= 0.0 { 0.0 } else { f64::NEG_INFINITY }),
            Self::Sin => each!(x => x.sin()),
            Self::Cos => each!(x => x.cos()),
            Self::NormalCdf => each!(x => math::normal_cdf(x)),
            Self::LogNormalCdf => each!(x => math::ln_normal_cdf(x)),
            Self::InverseCloglog => each!(x => -(-x.exp()).exp_m1()),
            Self::LogInverseCloglog => each!(x => ln_inverse_cloglog(x)),
            Self::Log1mExp => each!(x => ln_one_minus_exp(x)),
        }
    }

    /// Adds the derivative of the result `out`, weighted by `seed`, to `adjoint`.
    pub(super) fn pull_back(self, adjoint: &mut [f64], seed: &[f64], a: &[f64], out: &[f64]) {
        macro_rules! slope {
            ($x:pat, $y:pat => $slope:expr) => {
                simd::update(
                    adjoint,
                    [seed, a, out],
                    #[inline(always)]
                    |sum, seed, $x, $y| {
                        // An entry that nothing depends on may have an infinite slope.
                        let share = seed * $slope;
                        sum + if seed == 0.0 { 0.0 } else { share }
                    },
                )
            };
        }
        match self {
            Self::Neg => simd::add_scaled(adjoint, -1.0, seed),
            Self::Exp => slope!(_, y => y),
            Self::Log => slope!(x, _ => 1.0 / x),
            Self::Sqrt => slope!(_, y => 0.5 / y),
            Self::Sigmoid => slope!(_, y => y * (1.0 - y)),
            Self::Softplus => slope!(x, y => math::exp(x - y)),
            Self::Abs => slope!(x, _ => 1f64.copysign(x)),
            Self::Square => slope!(x, _ => 2.0 * x),
            Self::Recip => slope!(_, y => -y * y),
            Self::Log1pSquare => slope!(x, _ => 2.0 / (x + 1.0 / x)),
            Self::LnGamma => slope!(x, _ => if x > 0.0 { digamma(x) } else { f64::NAN }),
            Self::Barrier => {}
            Self::Sin => slope!(x, _ => x.cos()),
            Self::Cos => slope!(x, _ => -x.sin()),
            Self::NormalCdf => slope!(x, _ => math::exp(ln_normal_density(x))),
            Self::LogNormalCdf => slope!(x, _ => math::normal_hazard(-x)),
            Self::InverseCloglog => slope!(x, _ => math::exp(x - math::exp(x))),
            Self::LogInverseCloglog => slope!(x, y => math::exp(x - math::exp(x) - y)),
            Self::Log1mExp => slope!(x, y => -math::exp(x - y)),
        }
    }
}

/// Adds `seed * slope` to `adjoint`, where `slope` or `adjoint` may be a single value.
pub(super) fn accumulate(adjoint: &mut [f64], seed: &[f64], slope: &[f64]) {
    match (adjoint, slope) {
        ([adjoint], [slope]) if seed.len() == 1 => *adjoint += slope * seed[0],
        ([adjoint], [slope]) => *adjoint += slope * simd::sum(seed),
        ([adjoint], slope) => *adjoint += simd::dot(seed, slope),
        (adjoint, &[slope]) => simd::add_scaled(adjoint, slope, seed),
        (adjoint, slope) => simd::add_product(adjoint, seed, slope),
    }
}

macro_rules! pairs {
    ($out:expr, $a:expr, $b:expr, |$x:pat_param, $y:pat_param| $value:expr) => {
        simd::zip(
            $out,
            $a,
            $b,
            #[inline(always)]
            |$x, $y| $value,
        )
    };
}

impl Binary {
    pub fn of(self, a: f64, b: f64) -> f64 {
        let mut out = [0.0];
        self.apply(&mut out, &[a], &[b]);
        out[0]
    }

    pub(super) fn apply(self, out: &mut [f64], a: &[f64], b: &[f64]) {
        match self {
            Self::Add => pairs!(out, a, b, |x, y| x + y),
            Self::Sub => pairs!(out, a, b, |x, y| x - y),
            Self::Mul => pairs!(out, a, b, |x, y| x * y),
            Self::Div => pairs!(out, a, b, |x, y| x / y),
            Self::Times => {
                pairs!(out, a, b, |x, y| if x == 0.0 && y.is_infinite() { 0.0 } else { x * y })
            }
            Self::LnRising => pairs!(out, a, b, |x, y| math::ln_rising(x, y)),
            Self::LnAddExp => pairs!(out, a, b, |x, y| math::ln_add_exp(x, y)),
            Self::Pow => pairs!(out, a, b, |x, y| x.powf(y)),
        }
    }

    /// Adds to the `adjoint` of the first operand, or else of the second, the derivative of the result
    /// weighted by `seed`. The `arrays` are both operands and the result.
    pub(super) fn pull_back(
        self,
        adjoint: &mut [f64],
        is_first: bool,
        seed: &[f64],
        arrays: [&[f64]; 3],
        scratch: &mut Vec<f64>,
    ) {
        accumulate(adjoint, seed, self.slope(is_first, arrays, scratch));
    }

    /// A single value stands for all entries.
    fn slope<'a>(
        self,
        first: bool,
        [a, b, out]: [&'a [f64]; 3],
        scratch: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        match self {
            Self::Sub if !first => return &[-1.0],
            Self::Add | Self::Sub => return &[1.0],
            Self::Mul | Self::Times => return if first { b } else { a },
            Self::Div | Self::LnRising | Self::LnAddExp | Self::Pow => {
                scratch.resize(out.len(), 0.0)
            }
        }
        match self {
            Self::Div if first => pairs!(scratch, out, b, |_, y| 1.0 / y),
            Self::Div => pairs!(scratch, out, b, |quotient, y| -quotient / y),
            Self::Pow if first => {
                pairs!(scratch, a, b, |x, y| if y == 0.0 { 0.0 } else { y * x.powf(y - 1.0) })
            }
            Self::Pow => {
                pairs!(scratch, a, out, |x, power| if x == 0.0 { 0.0 } else { power * x.ln() })
            }
            Self::LnRising => pairs!(scratch, a, b, |x, y| math::ln_rising_slope(x, y)),
            _ => {
                pairs!(scratch, if first { a } else { b }, out, |x, total| { math::exp(x - total) })
            }
        }
        scratch
    }
}
