//! Random draws from each family.

use super::{Family, padded};
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, RngExt};
use rand_distr::{Binomial, Exp1, Gamma, Open01, Poisson, StandardNormal};
use std::f64::consts::PI;

fn normal(rng: &mut impl Rng) -> f64 {
    rng.sample(StandardNormal)
}

fn exponential(rng: &mut impl Rng) -> f64 {
    rng.sample(Exp1)
}

fn cauchy(rng: &mut impl Rng) -> f64 {
    (PI * (rng.sample::<f64, _>(Open01) - 0.5)).tan()
}

/// A gamma variable with mean one. A shape that overflowed or underflowed gives the limit.
fn unit_gamma(shape: f64, rng: &mut impl Rng) -> f64 {
    let shape = shape.clamp(1e-300, 1e300);
    Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| rng.sample(gamma) / shape)
}

/// A mean of zero is its own draw, and so to nine digits is one too large for the sampler.
fn poisson(mean: f64, rng: &mut impl Rng) -> f64 {
    Poisson::new(mean).map_or(mean, |poisson| rng.sample(poisson))
}

impl Family {
    /// A draw, given parameters that are in range: for classes, the weight of each.
    pub(crate) fn draw(self, parameters: &[f64], rng: &mut impl Rng) -> f64 {
        let [a, b, c] = padded(parameters);
        match self {
            Self::Normal => a + b * normal(rng),
            Self::HalfNormal => a * normal(rng).abs(),
            Self::StudentT => b + c * normal(rng) / unit_gamma(0.5 * a, rng).sqrt(),
            Self::Cauchy => a + b * cauchy(rng),
            Self::HalfCauchy => a * cauchy(rng).abs(),
            Self::Laplace => a + b * (exponential(rng) - exponential(rng)),
            Self::AsymmetricLaplace => {
                a + b * (exponential(rng) / c - exponential(rng) / (1.0 - c))
            }
            Self::Exponential => exponential(rng) / a,
            Self::Gamma => unit_gamma(a, rng) * a / b,
            Self::LogNormal => (a + b * normal(rng)).exp(),
            Self::Beta => rand_distr::Beta::new(a.clamp(1e-300, 1e300), b.clamp(1e-300, 1e300))
                .map_or(f64::NAN, |beta| rng.sample(beta)),
            Self::Uniform => a + (b - a) * rng.sample::<f64, _>(Open01),
            Self::Poisson => poisson(a, rng),
            Self::NegativeBinomial => poisson(a.min(f64::MAX) * unit_gamma(b, rng), rng),
            Self::ZeroInflatedPoisson | Self::ZeroInflatedNegativeBinomial
                if rng.random::<f64>() >= a =>
            {
                0.0
            }
            Self::ZeroInflatedPoisson => poisson(b, rng),
            Self::ZeroInflatedNegativeBinomial => Self::NegativeBinomial.draw(&[b, c], rng),
            Self::Bernoulli => f64::from(rng.random::<f64>() < a),
            Self::Binomial => {
                Binomial::new(a as u64, b).map_or(f64::NAN, |binomial| rng.sample(binomial) as f64)
            }
            Self::Categorical => WeightedIndex::new(parameters)
                .map_or(f64::NAN, |classes| rng.sample(classes) as f64),
        }
    }
}
