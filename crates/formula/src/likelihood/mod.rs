//! The families that a formula's response may have. To add one, give it an entry in the list.

mod parameter;

pub(crate) use parameter::{Parameter, Surroundings};

use crate::error::Error;
use arboleda_model::{Distribution, Expr, Family, Link, ParameterRole, families};
use parameter::{ALPHA, HAZARD_SHAPE, NU, PHI, PSI, SIGMA};
use std::fmt;
use std::str::FromStr;

/// What a response holds, which settles how it is read and where it puts `mu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ResponseKind {
    Real,
    /// Positive numbers, whose logarithms are taken as real ones are.
    Logged,
    Positive,
    /// Between 0 and 1.
    Proportions,
    Counts,
    /// 0 and 1, or two labels.
    Binary,
    /// Counts out of `trials()`.
    Successes,
    Classes,
    /// Classes from lowest to highest, with cut points between them.
    OrderedClasses,
}

/// All that formulas know of a family. Links and tails are those of its distribution.
pub(crate) struct Entry {
    name: &'static str,
    pub response: ResponseKind,
    pub family: Family,
    /// The parameter of the distribution that `mu` sets, and whose link it takes.
    mu: &'static str,
    pub parameters: &'static [Parameter],
    distribution: Constructor,
}

/// Takes `mu`, and the other parameters followed by any trials, quantile or cut points.
type Constructor = for<'m> fn(Expr<'m>, &[Expr<'m>]) -> Distribution<'m>;

macro_rules! list {
    ($($(#[$doc:meta])* $variant:ident $fields:tt)*) => {
        /// The family of a regression. It parses from, and prints as, its [name](Self::name).
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Likelihood {
            $($(#[$doc])* $variant,)*
        }

        impl Likelihood {
            /// Every family.
            pub const ALL: [Self; [$(Self::$variant),*].len()] = [$(Self::$variant),*];

            pub(crate) fn entry(self) -> &'static Entry {
                use ResponseKind::*;
                match self { $(Self::$variant => &const { Entry $fields },)* }
            }
        }
    };
}

list! {
    /// Mean `mu` and standard deviation `sigma`.
    Normal {
        name: "normal", response: Real, family: Family::Normal,
        mu: "mu", parameters: &[SIGMA],
        distribution: |mu, rest| families::Normal::new(mu, rest[0]),
    }
    /// Location `mu`, scale `sigma` and `nu` degrees of freedom.
    StudentT {
        name: "student-t", response: Real, family: Family::StudentT,
        mu: "mu", parameters: &[SIGMA, NU],
        distribution: |mu, rest| families::StudentT::new(rest[1], mu, rest[0]),
    }
    /// `mu` is a [quantile](crate::Regression::quantile), and `sigma` a scale.
    AsymmetricLaplace {
        name: "asymmetric-laplace", response: Real, family: Family::AsymmetricLaplace,
        mu: "mu", parameters: &[SIGMA],
        distribution: |mu, rest| families::AsymmetricLaplace::new(mu, rest[0], rest[1]),
    }
    /// Counts with mean `mu`.
    Poisson {
        name: "poisson", response: Counts, family: Family::Poisson,
        mu: "mu", parameters: &[],
        distribution: |mu, _| families::Poisson::new(mu),
    }
    /// Counts with mean `mu` and variance `mu + mu² / alpha`.
    NegativeBinomial {
        name: "negative-binomial", response: Counts, family: Family::NegativeBinomial,
        mu: "mu", parameters: &[ALPHA],
        distribution: |mu, rest| families::NegativeBinomial::new(mu, rest[0]),
    }
    /// Positive numbers with mean `mu` and variance `mu² / alpha`.
    Gamma {
        name: "gamma", response: Positive, family: Family::Gamma,
        mu: "rate", parameters: &[Parameter { stands_for: "shape", ..ALPHA }],
        distribution: |mu, rest| families::Gamma::with_mean(mu, rest[0]),
    }
    /// A Poisson count with probability `psi`, and otherwise 0.
    ZeroInflatedPoisson {
        name: "zero-inflated-poisson", response: Counts, family: Family::ZeroInflatedPoisson,
        mu: "mu", parameters: &[PSI],
        distribution: |mu, rest| families::ZeroInflatedPoisson::new(rest[0], mu),
    }
    /// A negative binomial count with probability `psi`, and otherwise 0.
    ZeroInflatedNegativeBinomial {
        name: "zero-inflated-negative-binomial", response: Counts,
        family: Family::ZeroInflatedNegativeBinomial,
        mu: "mu", parameters: &[PSI, ALPHA],
        distribution: |mu, rest| families::ZeroInflatedNegativeBinomial::new(rest[0], mu, rest[1]),
    }
    /// 1 with probability `mu`, and otherwise 0.
    Bernoulli {
        name: "bernoulli", response: Binary, family: Family::Bernoulli,
        mu: "p", parameters: &[],
        distribution: |mu, _| families::Bernoulli::new(mu),
    }
    /// The successes in `trials()`, each with probability `mu`.
    Binomial {
        name: "binomial", response: Successes, family: Family::Binomial,
        mu: "p", parameters: &[],
        distribution: |mu, rest| families::Binomial::new(rest[0], mu),
    }
    /// One of several classes, each with its probability in `mu`.
    Categorical {
        name: "categorical", response: Classes, family: Family::Categorical,
        mu: "p", parameters: &[],
        distribution: |mu, _| families::Categorical::new(mu),
    }
    /// One of ordered classes: it is at most `k` with probability `sigmoid(cutpoints[k] - mu)`.
    Ordinal {
        name: "ordinal", response: OrderedClasses, family: Family::OrderedLogistic,
        mu: "mu", parameters: &[],
        distribution: |mu, rest| families::OrderedLogistic::new(mu, rest[0]),
    }
    /// Positive numbers whose logarithm is normal, with mean `mu` and standard deviation `sigma`.
    LogNormal {
        name: "log-normal", response: Logged, family: Family::LogNormal,
        mu: "mu", parameters: &[SIGMA],
        distribution: |mu, rest| families::LogNormal::new(mu, rest[0]),
    }
    /// Times that outlast `t` with probability `exp(-(t / mu)^alpha)`.
    Weibull {
        name: "weibull", response: Positive, family: Family::Weibull,
        mu: "scale", parameters: &[HAZARD_SHAPE],
        distribution: |mu, rest| families::Weibull::new(rest[0], mu),
    }
    /// Shares with mean `mu` and variance `mu (1 - mu) / (1 + phi)`.
    Beta {
        name: "beta", response: Proportions, family: Family::BetaProportion,
        mu: "mu", parameters: &[PHI],
        distribution: |mu, rest| families::BetaProportion::new(mu, rest[0]),
    }
    /// The successes in `trials()`, whose probability is a beta variable with mean `mu`.
    BetaBinomial {
        name: "beta-binomial", response: Successes, family: Family::BetaBinomial,
        mu: "p", parameters: &[PHI],
        distribution: |mu, rest| families::BetaBinomial::new(rest[1], mu, rest[0]),
    }
    /// With probability `psi` a Poisson count that is not 0, and otherwise 0.
    HurdlePoisson {
        name: "hurdle-poisson", response: Counts, family: Family::HurdlePoisson,
        mu: "mu", parameters: &[PSI],
        distribution: |mu, rest| families::HurdlePoisson::new(rest[0], mu),
    }
    /// With probability `psi` a negative binomial count that is not 0, and otherwise 0.
    HurdleNegativeBinomial {
        name: "hurdle-negative-binomial", response: Counts, family: Family::HurdleNegativeBinomial,
        mu: "mu", parameters: &[PSI, ALPHA],
        distribution: |mu, rest| families::HurdleNegativeBinomial::new(rest[0], mu, rest[1]),
    }
    /// With probability `psi` a gamma variable with mean `mu`, and otherwise 0.
    HurdleGamma {
        name: "hurdle-gamma", response: Positive, family: Family::HurdleGamma,
        mu: "rate", parameters: &[PSI, Parameter { stands_for: "shape", ..ALPHA }],
        distribution: |mu, rest| families::HurdleGamma::new(rest[0], rest[1], rest[1] / mu),
    }
}

impl Likelihood {
    /// Its name on the command line, such as `negative-binomial`.
    pub fn name(self) -> &'static str {
        self.entry().name
    }
}

impl Entry {
    /// That of the distribution's parameter of this name.
    pub fn role(&self, name: &str) -> ParameterRole {
        let parameter = self.family.parameters().iter().find(|parameter| parameter.name == name);
        parameter.expect("an entry names parameters of its distribution").role
    }

    /// That of `mu`.
    pub fn link(&self) -> Link {
        self.role(self.mu).link()
    }

    /// Whether `mu` sets a probability, which another link may serve.
    pub fn takes_link(&self) -> bool {
        self.link() == Link::Logit || self.response == ResponseKind::OrderedClasses
    }

    /// The link of `mu` and the distribution, if the user chose a `link`.
    /// Cut points come before the link, so there it picks the distribution.
    pub fn with_link(&self, link: Option<Link>) -> (Link, Constructor) {
        match (self.response, link) {
            (ResponseKind::OrderedClasses, Some(Link::Probit)) => {
                (self.link(), |mu, rest| families::OrderedProbit::new(mu, rest[0]))
            }
            (ResponseKind::OrderedClasses, Some(Link::Cloglog)) => {
                (self.link(), |mu, rest| families::OrderedCloglog::new(mu, rest[0]))
            }
            (ResponseKind::OrderedClasses, _) | (_, None) => (self.link(), self.distribution),
            (_, Some(link)) => (link, self.distribution),
        }
    }

    pub fn takes_quantile(&self) -> bool {
        self.family.has(ParameterRole::Quantile)
    }

    /// Whether the response is continuous, so that its noise could be taken for none.
    pub fn is_measurement(&self) -> bool {
        !self.family.is_discrete()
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
