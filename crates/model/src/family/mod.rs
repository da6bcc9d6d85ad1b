//! The families of distributions: their parameters and the values they take.

mod density;
mod draw;
mod transform;

pub(crate) use density::{add_up, log_density};
pub(crate) use transform::constrain;

use serde::{Deserialize, Serialize};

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

/// Hands the table of families to another macro: each one's description, parameters and support.
macro_rules! with_families {
    ($then:ident) => {
        $then! {
            /// The normal distribution with mean `mu` and standard deviation `sigma`.
            Normal(mu: Real, sigma: Positive) on Real;
            /// The absolute value of a normal variable with mean 0.
            HalfNormal(sigma: Positive) on NonNegative;
            /// Student's t with `nu` degrees of freedom, location `mu` and scale `sigma`.
            StudentT(nu: Positive, mu: Real, sigma: Positive) on Real;
            /// The Cauchy distribution with location `mu` and scale `sigma`.
            Cauchy(mu: Real, sigma: Positive) on Real;
            /// The absolute value of a Cauchy variable with location 0.
            HalfCauchy(sigma: Positive) on NonNegative;
            /// The density `exp(-|x - mu| / sigma) / (2 sigma)`.
            Laplace(mu: Real, sigma: Positive) on Real;
            /// The likelihood of quantile regression: `mu` is the `quantile` q, and with
            /// `z = (x - mu) / sigma` the density is `q (1 - q) / sigma * exp(-z (q - [z < 0]))`.
            AsymmetricLaplace(mu: Real, sigma: Positive, quantile: OpenUnit) on Real;
            /// The exponential distribution with mean `1 / rate`.
            Exponential(rate: Positive) on NonNegative;
            /// The gamma distribution with mean `shape / rate`.
            Gamma(shape: Positive, rate: Positive) on Positive;
            /// The exponential of a normal variable.
            LogNormal(mu: Real, sigma: Positive) on Positive;
            /// The beta distribution with mean `alpha / (alpha + beta)`.
            Beta(alpha: Positive, beta: Positive) on OpenUnit;
            /// Uniform from `lower` to `upper`.
            Uniform(lower: Real, upper: Real) on Real;
            /// Counts with mean and variance `mu`.
            Poisson(mu: NonNegative) on Count;
            /// Counts with mean `mu` and variance `mu + mu² / alpha`.
            NegativeBinomial(mu: NonNegative, alpha: Positive) on Count;
            /// A Poisson count with probability `psi`, and otherwise 0.
            ZeroInflatedPoisson(psi: Probability, mu: NonNegative) on Count;
            /// A negative binomial count with probability `psi`, and otherwise 0.
            ZeroInflatedNegativeBinomial(psi: Probability, mu: NonNegative, alpha: Positive) on Count;
            /// 1 with probability `p`, and otherwise 0.
            Bernoulli(p: Probability) on ZeroOrOne;
            /// The successes in `trials` tries, each with probability `p`.
            Binomial(trials: Count, p: Probability) on Count;
            /// A class from 0 up, with probabilities in proportion to `p` along its first axis.
            Categorical(p: NonNegative) on Count;
        }
    };
}
pub(crate) use with_families;

macro_rules! define_family {
    ($($(#[$doc:meta])* $name:ident($($parameter:ident: $range:ident),*) on $support:ident;)*) => {
        /// A family of distributions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Family {
            $($(#[$doc])* $name,)*
        }

        impl Family {
            /// The name of the type that declares it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            pub(crate) fn parameters(self) -> &'static [(&'static str, Range)] {
                match self {
                    $(Self::$name => &[$((stringify!($parameter), Range::$range)),*],)*
                }
            }

            pub(crate) fn support(self) -> Range {
                match self {
                    $(Self::$name => Range::$support,)*
                }
            }
        }
    };
}
with_families!(define_family);

impl Family {
    /// Whether its values are whole numbers.
    pub fn is_discrete(self) -> bool {
        matches!(self.support(), Range::Count | Range::ZeroOrOne)
    }
}

/// The first three parameters, with zeros for those that a family lacks.
fn padded(parameters: &[f64]) -> [f64; 3] {
    [0, 1, 2].map(|i| parameters.get(i).copied().unwrap_or(0.0))
}
