//! The grammar of priors: `name ~ distribution(number, ...)`.

use super::tokens::{Name, Token, Tokens};
use crate::error::{Place, Result};
use arboleda_model::families::{
    Beta, Cauchy, Exponential, Gamma, HalfCauchy, HalfNormal, Laplace, LogNormal, Normal, StudentT,
    Uniform,
};
use arboleda_model::{Distribution, Expr, Family, rounded};
use std::fmt;

/// Each family with its name and those of its parameters. All but `mu`, `lower` and `upper` are
/// positive.
const FAMILIES: [(Family, &str, &[&str]); 11] = [
    (Family::Normal, "normal", &["mu", "sigma"]),
    (Family::StudentT, "student-t", &["nu", "mu", "sigma"]),
    (Family::Cauchy, "cauchy", &["mu", "sigma"]),
    (Family::Laplace, "laplace", &["mu", "sigma"]),
    (Family::HalfNormal, "half-normal", &["sigma"]),
    (Family::HalfCauchy, "half-cauchy", &["sigma"]),
    (Family::Exponential, "exponential", &["rate"]),
    (Family::Gamma, "gamma", &["shape", "rate"]),
    (Family::LogNormal, "log-normal", &["mu", "sigma"]),
    (Family::Beta, "beta", &["alpha", "beta"]),
    (Family::Uniform, "uniform", &["lower", "upper"]),
];

/// One of [`FAMILIES`] with a number for each of its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Law {
    family: Family,
    parameters: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Prior {
    pub variable: Name,
    pub law: Law,
    /// That of the law.
    pub place: Place,
}

impl Law {
    pub fn new<const N: usize>(family: Family, parameters: [f64; N]) -> Self {
        Self { family, parameters: parameters.into() }
    }

    /// The least and the greatest value that it gives.
    pub fn support(&self) -> (f64, f64) {
        match self.family {
            Family::Normal | Family::StudentT | Family::Cauchy | Family::Laplace => {
                (f64::NEG_INFINITY, f64::INFINITY)
            }
            Family::Beta => (0.0, 1.0),
            Family::Uniform => (self.parameters[0], self.parameters[1]),
            _ => (0.0, f64::INFINITY),
        }
    }

    /// Whether it has a location and a scale, so that [`standardised`](Self::standardised) applies.
    pub fn is_unbounded(&self) -> bool {
        self.support().0 == f64::NEG_INFINITY
    }

    pub fn distribution<'m>(&self) -> Distribution<'m> {
        let p = &self.parameters;
        match self.family {
            Family::HalfNormal => HalfNormal::new(p[0]),
            Family::HalfCauchy => HalfCauchy::new(p[0]),
            Family::Exponential => Exponential::new(p[0]),
            Family::Gamma => Gamma::new(p[0], p[1]),
            Family::LogNormal => LogNormal::new(p[0], p[1]),
            Family::Beta => Beta::new(p[0], p[1]),
            Family::Uniform => Uniform::new(p[0], p[1]),
            _ => self.standardised(0.0.into(), 1.0),
        }
    }

    /// The distribution of `(x - origin) / unit`, where x follows this unbounded law.
    pub fn standardised<'m>(&self, origin: Expr<'m>, unit: f64) -> Distribution<'m> {
        let (shape, last) = self.parameters.split_at(self.parameters.len() - 2);
        let (mu, sigma) = ((last[0] - origin) / unit, last[1] / unit);
        match self.family {
            Family::StudentT => StudentT::new(shape[0], mu, sigma),
            Family::Cauchy => Cauchy::new(mu, sigma),
            Family::Laplace => Laplace::new(mu, sigma),
            _ => Normal::new(mu, sigma),
        }
    }

    fn parse(tokens: &mut Tokens) -> Result<Self> {
        let start = tokens.here();
        let mut name = String::new();
        while name.is_empty() || tokens.take('-') {
            name += &tokens
                .name()
                .ok_or_else(|| tokens.unexpected("a distribution, such as normal(0, 1)"))?
                .text;
        }
        let letters = |name: &str| name.replace(['-', '_'], "").to_lowercase();
        let known = FAMILIES.into_iter().find(|(_, known, _)| letters(known) == letters(&name));
        let Some((family, name, names)) = known else {
            let known = FAMILIES.map(|(_, name, _)| name).join(", ");
            return Err(tokens
                .since(&start)
                .error(format!("there is no such distribution; a prior is one of {known}")));
        };
        let usage = format!("{name}({})", names.join(", "));
        let mut parameters = Vec::new();
        for (position, &parameter) in names.iter().enumerate() {
            let sign = if position == 0 { '(' } else { ',' };
            tokens.expect(sign, &format!("`{sign}` and {parameter}, as in {usage}"))?;
            let start = tokens.here();
            if tokens.word_before('=').is_some_and(|given| given.text != parameter) {
                return Err(start.error(format!("expected {parameter}, as in {usage}")));
            }
            let value = tokens.signed_number()?;
            let floor = match parameter {
                "mu" | "lower" => f64::NEG_INFINITY,
                "upper" => parameters[0],
                _ => 0.0,
            };
            if value <= floor {
                return Err(tokens
                    .since(&start)
                    .error(format!("{parameter} of {usage} must be above {floor}")));
            }
            parameters.push(value);
        }
        tokens.expect(')', &format!("`)`, as in {usage}"))?;
        Ok(Self { family, parameters })
    }
}

impl fmt::Display for Law {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = FAMILIES
            .iter()
            .find(|(family, ..)| *family == self.family)
            .map_or("", |(_, name, _)| name);
        let parameters: Vec<_> = self.parameters.iter().copied().map(rounded).collect();
        write!(f, "{name}({})", parameters.join(", "))
    }
}

impl Prior {
    pub fn parse(text: &str) -> Result<Self> {
        let whole = Place::whole(text);
        // A name such as `mu_log(body mass)` is not one token, and no law holds a tilde.
        let Some(tilde) = text.rfind('~') else {
            return Err(whole.error("a prior is written like 'sigma ~ exponential(1)'"));
        };
        let name = text[..tilde].trim();
        let name = name.strip_prefix('`').and_then(|name| name.strip_suffix('`')).unwrap_or(name);
        let variable =
            Name { text: name.into(), place: whole.part(0..text[..tilde].trim_end().len()) };
        let tokens = &mut Tokens::new(&whole.part(tilde + 1..text.len()))?;
        let start = tokens.here();
        let law = Law::parse(tokens)?;
        if *tokens.peek() != Token::End {
            return Err(tokens.unexpected("the end of the prior"));
        }
        Ok(Self { variable, law, place: tokens.since(&start) })
    }
}
