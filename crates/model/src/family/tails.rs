//! One distribution between two values: what censoring, truncation and survival curves ask of it.
//!
//! A *span* `[lower, upper]` holds the values above `lower`, up to and including `upper`. Either
//! may be infinite.

use super::{Family, ParameterRole, Range};
use crate::expr::Statistic;
use crate::special::{Tail, ln_one_minus_exp};
use crate::tape::ScalarFunction;
use rand::{Rng, RngExt};

/// After this many draws have missed a span, its distribution function is inverted instead.
const TRIES: usize = 30;

impl Tail {
    pub(crate) fn span(self, x: f64) -> [f64; 2] {
        if self == Self::Lower { [f64::NEG_INFINITY, x] } else { [x, f64::INFINITY] }
    }

    pub(super) fn above_zero(self, x: f64) -> [f64; 2] {
        self.span(x).map(|end| end.max(0.0))
    }
}

/// A family with a value for each of its parameters.
#[derive(Clone, Copy)]
pub(crate) struct Member<'p> {
    family: Family,
    parameters: &'p [f64],
}

impl Family {
    pub(crate) fn at(self, parameters: &[f64]) -> Member<'_> {
        Member { family: self, parameters }
    }
}

impl Member<'_> {
    pub(super) fn log_tail(self, x: f64, tail: Tail) -> f64 {
        match if self.family.is_discrete() { x.floor() } else { x } {
            f64::INFINITY => tail.given(Tail::Lower, 0.0),
            f64::NEG_INFINITY => tail.given(Tail::Upper, 0.0),
            ..0.0 if self.family.support() != Range::Real => tail.given(Tail::Upper, 0.0),
            x => self.family.log_tail(self.parameters, x, tail),
        }
    }

    /// The mean of a tail over that of the whole, where weighting each value by its size gives the
    /// same family with `biased` parameters, and raises a count by one.
    pub(super) fn size_bias(self, biased: &[f64], x: f64, tail: Tail) -> f64 {
        let shifted = x - f64::from(self.family.is_discrete());
        (self.family.at(biased).log_tail(shifted, tail) - self.log_tail(x, tail)).exp()
    }

    /// A span as one tail less a smaller one, on the side where that cancels fewest digits: the
    /// side, and the end and the log probability of each tail.
    fn as_tails(self, [lower, upper]: [f64; 2]) -> (Tail, [(f64, f64); 2]) {
        let above = self.log_tail(lower, Tail::Upper);
        if upper == f64::INFINITY || above < -std::f64::consts::LN_2 {
            return (Tail::Upper, [(lower, above), (upper, self.log_tail(upper, Tail::Upper))]);
        }
        (Tail::Lower, [upper, lower].map(|end| (end, self.log_tail(end, Tail::Lower))))
    }

    pub fn log_probability(self, span: [f64; 2]) -> f64 {
        match self.as_tails(span).1 {
            [(_, whole), (_, f64::NEG_INFINITY)] => whole,
            [(_, whole), (_, beyond)] if beyond >= whole => f64::NEG_INFINITY,
            [(_, whole), (_, beyond)] => whole + ln_one_minus_exp(beyond - whole),
        }
    }

    /// The mean of the values in a span, or the quantile that the family has in its place.
    pub fn mean(self, span: [f64; 2]) -> f64 {
        if !self.family.has_mean() {
            let share = self.family.pick(ParameterRole::Quantile, self.parameters);
            return self.quantile(span, share.unwrap_or(0.5));
        }
        let (tail, [(near, whole), (far, beyond)]) = self.as_tails(span);
        let mean = |end: f64| self.family.tail_mean(self.parameters, end, tail);
        match (beyond - whole).exp() {
            0.0 => mean(near),
            share => (mean(near) - share * mean(far)) / (1.0 - share),
        }
    }

    /// The least value with this share of a span at or below it. Halving the floats between the ends,
    /// rather than the distance, takes 64 steps on any scale.
    fn quantile(self, span @ [lower, _]: [f64; 2], share: f64) -> f64 {
        // Negative floats are ordered backwards, so the map from and to ranks flips their bits.
        let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
        let value = |rank: i64| f64::from_bits(flip(rank) as u64);
        let [mut low, mut high] = span.map(|end| flip(end.to_bits() as i64));
        let aim = self.log_probability(span) + share.ln();
        while high.abs_diff(low) > 1 {
            let middle = low.midpoint(high);
            match self.log_probability([lower, value(middle)]) < aim {
                true => low = middle,
                false => high = middle,
            }
        }
        if self.family.is_discrete() { value(high).ceil() + 0.0 } else { value(high) }
    }

    pub fn draw(self, span @ [lower, upper]: [f64; 2], rng: &mut impl Rng) -> f64 {
        let mut draws = (0..TRIES).map(|_| self.family.draw(self.parameters, rng));
        let inside = draws.find(|&draw| lower < draw && draw <= upper);
        inside.unwrap_or_else(|| self.quantile(span, rng.sample(rand_distr::Open01)))
    }
}

/// A statistic of a family within a span, as a function of the two ends, a time and the parameters.
#[derive(Debug)]
pub(crate) struct OfMember(pub Statistic, pub Family);

impl ScalarFunction for OfMember {
    fn value(&self, arguments: &[f64]) -> f64 {
        let (&[lower, upper, time], parameters) =
            arguments.split_first_chunk().expect("a statistic has a span and a time");
        let (member, span) = (self.1.at(parameters), [lower, upper]);
        let mut ranges = self.1.parameters().iter().map(|parameter| parameter.role.range());
        if !parameters.iter().all(|&value| ranges.next().is_some_and(|r| r.nearly_contains(value)))
        {
            return f64::NAN;
        }
        let cut = time.max(lower).min(upper);
        let share = |part| (member.log_probability(part) - member.log_probability(span)).exp();
        match self.0 {
            Statistic::LogProbability => member.log_probability(span),
            Statistic::Mean => member.mean(span),
            Statistic::Survival => share([cut, upper]),
            Statistic::RestrictedMean => match share([lower, cut]) {
                0.0 => time,
                ended => ended * member.mean([lower, cut]) + (1.0 - ended) * time,
            },
        }
    }

    fn scale(&self, arguments: &[f64], position: usize) -> f64 {
        let (parameters, value) = (&arguments[3..], arguments[position]);
        match self.1.parameters()[position - 3].role.range() {
            Range::Real => self.1.typical(parameters).1,
            Range::Probability | Range::OpenUnit => value.min(1.0 - value),
            _ => value,
        }
    }
}
