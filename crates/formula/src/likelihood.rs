//! The distributions that a formula's response may have, with their parameters and links.

use crate::error::Error;
use arboleda_model::Expr;
use std::fmt;
use std::str::FromStr;

/// The family of a regression. It parses from, and prints as, its [name](Self::name).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Likelihood {
    /// Mean `mu` and standard deviation `sigma`.
    Normal,
    /// Location `mu`, scale `sigma` and `nu` degrees of freedom.
    StudentT,
    /// `mu` is a [quantile](crate::Regression::quantile), and `sigma` a scale.
    AsymmetricLaplace,
    /// Counts with mean `mu`.
    Poisson,
    /// Counts with mean `mu` and variance `mu + mu² / alpha`.
    NegativeBinomial,
    /// Positive numbers with mean `mu` and variance `mu² / alpha`.
    Gamma,
    /// A Poisson count with probability `psi`, and otherwise 0.
    ZeroInflatedPoisson,
    /// A negative binomial count with probability `psi`, and otherwise 0.
    ZeroInflatedNegativeBinomial,
    /// 1 with probability `mu`, and otherwise 0.
    Bernoulli,
    /// The successes in `trials()`, each with probability `mu`.
    Binomial,
    /// One of several classes, each with its probability in `mu`.
    Categorical,
}

/// A parameter besides `mu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter {
    Sigma,
    Nu,
    Alpha,
    Psi,
}

/// The function of a parameter that a formula's terms add up to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Identity,
    Log,
    Logit,
    Softmax,
}

impl Likelihood {
    /// Every family.
    pub const ALL: [Self; 11] = [
        Self::Normal,
        Self::StudentT,
        Self::AsymmetricLaplace,
        Self::Poisson,
        Self::NegativeBinomial,
        Self::Gamma,
        Self::ZeroInflatedPoisson,
        Self::ZeroInflatedNegativeBinomial,
        Self::Bernoulli,
        Self::Binomial,
        Self::Categorical,
    ];

    /// Its name on the command line, such as `negative-binomial`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::StudentT => "student-t",
            Self::AsymmetricLaplace => "asymmetric-laplace",
            Self::Poisson => "poisson",
            Self::NegativeBinomial => "negative-binomial",
            Self::Gamma => "gamma",
            Self::ZeroInflatedPoisson => "zero-inflated-poisson",
            Self::ZeroInflatedNegativeBinomial => "zero-inflated-negative-binomial",
            Self::Bernoulli => "bernoulli",
            Self::Binomial => "binomial",
            Self::Categorical => "categorical",
        }
    }

    pub(crate) fn parameters(self) -> &'static [Parameter] {
        use Parameter::{Alpha, Nu, Psi, Sigma};
        match self {
            Self::Normal | Self::AsymmetricLaplace => &[Sigma],
            Self::StudentT => &[Sigma, Nu],
            Self::NegativeBinomial | Self::Gamma => &[Alpha],
            Self::ZeroInflatedPoisson => &[Psi],
            Self::ZeroInflatedNegativeBinomial => &[Psi, Alpha],
            Self::Poisson | Self::Bernoulli | Self::Binomial | Self::Categorical => &[],
        }
    }

    /// Whether the response is continuous, so that its noise could be taken for none.
    pub(crate) fn is_measurement(self) -> bool {
        self.link() == Link::Identity || self == Self::Gamma
    }

    /// That of `mu`.
    pub(crate) fn link(self) -> Link {
        match self {
            Self::Normal | Self::StudentT | Self::AsymmetricLaplace => Link::Identity,
            Self::Bernoulli | Self::Binomial => Link::Logit,
            Self::Categorical => Link::Softmax,
            _ => Link::Log,
        }
    }
}

impl FromStr for Likelihood {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|family| family.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::new(format!("there is no family {name:?}; the families are {names}"))
        })
    }
}

impl fmt::Display for Likelihood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Parameter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sigma => "sigma",
            Self::Nu => "nu",
            Self::Alpha => "alpha",
            Self::Psi => "psi",
        }
    }

    pub fn link(self) -> Link {
        if self == Self::Psi { Link::Logit } else { Link::Log }
    }
}

impl Link {
    /// The parameter, given the sum of its terms.
    pub fn invert(self, sum: Expr<'_>) -> Expr<'_> {
        match self {
            Self::Identity => sum,
            Self::Log => sum.exp(),
            Self::Logit => sum.sigmoid(),
            Self::Softmax => sum.softmax(),
        }
    }
}
