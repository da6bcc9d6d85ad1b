//! The special functions behind distribution functions. They give logarithms, which stay finite
//! and accurate in tails whose probabilities underflow.

use arboleda_simd::math::ln_rising;
use libm::lgamma;
use std::f64::consts::{LN_2, TAU};

/// A series takes some multiple of the root of its shapes in steps, so this serves shapes up to millions.
const MOST_STEPS: usize = 10_000;

/// One side of a value `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    /// `X <= x`.
    Lower,
    /// `X > x`.
    Upper,
}

impl Tail {
    pub fn opposite(self) -> Self {
        if self == Self::Lower { Self::Upper } else { Self::Lower }
    }

    /// The direction in which it lies.
    pub fn sign(self) -> f64 {
        if self == Self::Lower { -1.0 } else { 1.0 }
    }

    /// Its log probability, from that of a `known` tail.
    pub fn given(self, known: Self, log_probability: f64) -> f64 {
        if self == known { log_probability } else { ln_one_minus_exp(log_probability) }
    }
}

/// `ln(1 - exp(x))`, in the two forms of Mächler (2012).
pub(crate) fn ln_one_minus_exp(x: f64) -> f64 {
    if x > -LN_2 { (-x.exp_m1()).ln() } else { (-x.exp()).ln_1p() }
}

/// `ln(1 - exp(-exp(x)))`.
pub(crate) fn ln_inverse_cloglog(x: f64) -> f64 {
    if x < -40.0 { x } else { ln_one_minus_exp(-x.exp()) }
}

pub(crate) fn ln_normal_density(x: f64) -> f64 {
    -0.5 * (x * x + TAU.ln())
}

/// `first + a1 / (b1 + a2 / (b2 + ...))` by Lentz's method, where `term(n)` is `(an, bn)`.
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |value: f64| if value == 0.0 { 1e-300 } else { value };
    let (mut value, mut c, mut d) = (first, first, 0.0);
    for (a, b) in (1..MOST_STEPS).map(|n| term(n as f64)) {
        (c, d) = (nonzero(b + a / c), nonzero(b + a * d).recip());
        value *= c * d;
        if (c * d - 1.0).abs() <= f64::EPSILON || value.is_nan() {
            break;
        }
    }
    value
}

/// The log probability of a tail of the gamma distribution with rate 1 (DLMF 8.7.1 and 8.9.2).
pub(crate) fn ln_gamma_tail(shape: f64, x: f64, tail: Tail) -> f64 {
    if x == f64::INFINITY {
        return tail.given(Tail::Lower, 0.0);
    }
    let front = shape * x.ln() - x - lgamma(shape);
    if x < shape + 1.0 {
        let terms = (1..MOST_STEPS).scan(1.0, |term, n| {
            *term *= x / (shape + n as f64);
            (*term > f64::EPSILON).then_some(*term)
        });
        return tail.given(Tail::Lower, (front + terms.sum::<f64>().ln_1p() - shape.ln()).min(0.0));
    }
    let start = x + 1.0 - shape;
    let fraction = continued_fraction(start, |n| (n * (shape - n), start + 2.0 * n));
    tail.given(Tail::Upper, front - fraction.ln())
}

/// The log probability of a tail of the beta distribution (DLMF 8.17.22) at `x`, which comes with
/// `rest = 1 - x` so that neither is rounded away.
pub(crate) fn ln_beta_tail([a, b]: [f64; 2], [x, rest]: [f64; 2], tail: Tail) -> f64 {
    let (a, b, x, rest, known) = match x * (b + 1.0) < rest * (a + 1.0) {
        true => (a, b, x, rest, Tail::Lower),
        false => (b, a, rest, x, Tail::Upper),
    };
    let ln = |share: f64, other: f64| if share < 0.5 { share.ln() } else { (-other).ln_1p() };
    let ln_beta = lgamma(a.min(b)) - ln_rising(a.max(b), a.min(b));
    let fraction = continued_fraction(1.0, |n| {
        let m = (0.5 * n).floor();
        let above = if n == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
        (above * x / ((a + n - 1.0) * (a + n)), 1.0)
    });
    let log_probability = a * ln(x, rest) + b * ln(rest, x) - ln_beta - (a * fraction).ln();
    tail.given(known, if log_probability > 0.0 { 0.0 } else { log_probability })
}
