//! What a family's parameters stand for, and the values that they and its draws take.

use crate::error::{Error, Result};
use crate::expr::Expr;
use statrs::function::erf::erfc_inv;
use std::f64::consts::SQRT_2;

/// A parameter of a [`Family`](super::Family).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in the family's constructor.
    pub name: &'static str,
    /// What it stands for, which settles its range and its link.
    pub role: ParameterRole,
}

/// What a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterRole {
    /// It shifts the values, in their own units.
    Location,
    /// It shifts their logarithms.
    LocationOfLog,
    /// It shifts an unseen quantity on the scale of a link, which cut points turn into a class.
    LatentLocation,
    /// It stretches the values, in their own units.
    Scale,
    /// The inverse of a scale.
    Rate,
    /// A positive number without units.
    Shape,
    /// The mean of a count, before any zeros are added.
    CountMean,
    /// The probability of an event.
    Probability,
    /// The share of the values that lie below the location.
    Quantile,
    /// The number of tries, which no count can pass.
    Trials,
    /// The least value.
    LowerBound,
    /// The greatest value.
    UpperBound,
    /// A weight for each class, along a first axis that the values lack.
    ClassWeights,
    /// A rising vector that all values share, with an entry between each class and the next.
    CutPoints,
    /// A lower triangular matrix that all vectors share. Times its transpose, it is their covariance.
    CholeskyFactor,
}

/// A function that takes the range of a parameter to the whole real line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Link {
    /// The parameter itself.
    Identity,
    /// Its logarithm.
    Log,
    /// Its log odds.
    Logit,
    /// The logarithm of each class's weight, up to a constant.
    Softmax,
    /// The quantile of the standard normal distribution.
    Probit,
    /// `ln(-ln(1 - p))`, the complementary log-log.
    Cloglog,
}

impl Link {
    /// The parameter, given its value on the real line.
    pub fn invert(self, linked: Expr<'_>) -> Expr<'_> {
        match self {
            Self::Identity => linked,
            Self::Log => linked.exp(),
            Self::Logit => linked.sigmoid(),
            Self::Softmax => linked.softmax(),
            Self::Probit => linked.normal_cdf(),
            Self::Cloglog => linked.inverse_cloglog(),
        }
    }

    /// A value of the parameter on the real line.
    pub fn of(self, value: f64) -> f64 {
        match self {
            Self::Identity => value,
            Self::Log | Self::Softmax => value.ln(),
            Self::Logit => (value / (1.0 - value)).ln(),
            Self::Probit => -SQRT_2 * erfc_inv(2.0 * value),
            Self::Cloglog => (-(-value).ln_1p()).ln(),
        }
    }
}

/// How large the effects on a parameter are, on the scale of its link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EffectScale {
    /// As large as the observed values vary, under the same link.
    Observations,
    /// They are log odds.
    LogOdds,
    /// Of the order of one.
    One,
}

impl Parameter {
    /// Refuses values that must rise and do not.
    pub(crate) fn check_order(self, variable: &str, values: &[f64]) -> Result<()> {
        if self.role != ParameterRole::CutPoints || values.is_sorted() {
            return Ok(());
        }
        Err(Error::setting(variable, self.name, format!("{values:?}"), "in rising order"))
    }
}

impl ParameterRole {
    /// The scale on which effects on such a parameter are usually taken to add up.
    pub fn link(self) -> Link {
        match self {
            Self::Location | Self::LocationOfLog | Self::LowerBound | Self::UpperBound => {
                Link::Identity
            }
            Self::LatentLocation | Self::CutPoints | Self::CholeskyFactor => Link::Identity,
            Self::Scale | Self::Rate | Self::Shape | Self::CountMean | Self::Trials => Link::Log,
            Self::Probability | Self::Quantile => Link::Logit,
            Self::ClassWeights => Link::Softmax,
        }
    }

    pub(crate) fn effect_scale(self) -> EffectScale {
        match self {
            Self::Location | Self::CountMean => EffectScale::Observations,
            Self::Probability | Self::Quantile | Self::ClassWeights => EffectScale::LogOdds,
            Self::LatentLocation | Self::CutPoints => EffectScale::LogOdds,
            Self::LocationOfLog | Self::Scale | Self::Rate | Self::Shape => EffectScale::One,
            Self::Trials | Self::LowerBound | Self::UpperBound => EffectScale::One,
            Self::CholeskyFactor => EffectScale::One,
        }
    }

    pub(crate) fn range(self) -> Range {
        match self {
            Self::Location | Self::LocationOfLog | Self::LowerBound | Self::UpperBound => {
                Range::Real
            }
            Self::LatentLocation | Self::CutPoints | Self::CholeskyFactor => Range::Real,
            Self::Scale | Self::Rate | Self::Shape => Range::Positive,
            Self::CountMean | Self::ClassWeights => Range::NonNegative,
            Self::Probability => Range::Probability,
            Self::Quantile => Range::OpenUnit,
            Self::Trials => Range::Count,
        }
    }
}

/// A set of allowed values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Range {
    Real,
    Positive,
    NonNegative,
    Probability,
    OpenUnit,
    Count,
    ZeroOrOne,
}

impl Range {
    pub fn contains(self, value: f64) -> bool {
        value.is_finite()
            && match self {
                Self::Real => true,
                Self::Positive => value > 0.0,
                Self::NonNegative => value >= 0.0,
                Self::Probability => (0.0..=1.0).contains(&value),
                Self::OpenUnit => value > 0.0 && value < 1.0,
                Self::Count => (0.0..=9e15).contains(&value) && value.fract() == 0.0,
                Self::ZeroOrOne => value == 0.0 || value == 1.0,
            }
    }

    /// Also takes the limits that overflow and underflow lead to.
    pub fn nearly_contains(self, value: f64) -> bool {
        match self {
            Self::Real => !value.is_nan(),
            Self::Positive | Self::NonNegative => value >= 0.0,
            Self::OpenUnit => Self::Probability.contains(value),
            _ => self.contains(value),
        }
    }

    /// Without an early exit the loop is vectorised.
    pub fn nearly_contains_all(self, values: &[f64]) -> bool {
        values.iter().fold(true, |all, &value| all & self.nearly_contains(value))
    }

    pub fn wording(self) -> &'static str {
        match self {
            Self::Real => "a finite number",
            Self::Positive => "a finite number above 0",
            Self::NonNegative => "a finite number, 0 or more",
            Self::Probability => "from 0 to 1",
            Self::OpenUnit => "strictly between 0 and 1",
            Self::Count => "a whole number from 0 to 9e15",
            Self::ZeroOrOne => "0 or 1",
        }
    }
}
