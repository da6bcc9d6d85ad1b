//! The probabilities `s` of splitting on each predictor, which have a Dirichlet prior.
//!
//! A split on predictor `v` contributes `s[v]` over the sum of `s` for the predictors available
//! there, which is not conjugate. But write `s` as independent gamma variables `g` over their
//! total, and give each split an exponential variable whose rate is the sum of the available `g`.
//! The denominators cancel, and given these variables the `g` are gamma again. They also integrate
//! out, which lets the weights of the prior move freely.

use super::variable::BartVariable;
use rand::{Rng, RngExt};
use rand_distr::{Exp1, Gamma};
use statrs::function::gamma::ln_gamma;

/// Keeps the ratios of split probabilities finite under a very sparse `split_prior`.
const SMALLEST_PROBABILITY: f64 = 1e-200;

#[derive(Clone, Debug)]
pub(super) struct Columns {
    /// Those of the prior, with zeros for the predictors that have no rule at all. Learned ones are
    /// these times the concentration.
    weights: Vec<f64>,
    pub usable: usize,
    pub probabilities: Vec<f64>,
    pub ln_probabilities: Vec<f64>,
    cumulative: Vec<f64>,
}

/// What some trees say of the probabilities.
pub(super) struct Choices {
    /// The splits on each predictor.
    pub counts: Vec<f64>,
    /// The sum of the exponential variables of the splits that had all predictors available, and
    /// for each predictor that of the other splits that had it. All are times the total of `g`.
    pub common: f64,
    pub own: Vec<f64>,
}

/// The gamma variables given [`Choices`].
pub(super) struct Conditional {
    counts: Vec<f64>,
    ln_rates: Vec<f64>,
    /// The sum of those logarithms, each times its weight.
    weighted: f64,
}

/// The logarithm of a gamma variable, which itself would underflow for a small shape.
fn ln_gamma_draw(shape: f64, rng: &mut impl Rng) -> f64 {
    let boosted = Gamma::new(shape + 1.0, 1.0).map_or(shape, |gamma| rng.sample(gamma));
    boosted.ln() - rng.sample::<f64, _>(Exp1) / shape.max(SMALLEST_PROBABILITY)
}

impl Columns {
    /// With the probabilities at their mean.
    pub fn new(bart: &BartVariable) -> Self {
        let varying = bart.predictors.iter().filter(|predictor| predictor.varies()).count();
        let weight = |column: usize| match &bart.split_prior {
            _ if !bart.predictors[column].varies() => 0.0,
            Some(given) => given[column],
            None => (varying as f64).recip(),
        };
        let weights: Vec<_> = (0..bart.predictors.len()).map(weight).collect();
        let mut columns = Self {
            usable: weights.iter().filter(|&&weight| weight > 0.0).count(),
            probabilities: vec![0.0; weights.len()],
            ln_probabilities: weights.iter().map(|weight| weight.ln()).collect(),
            cumulative: vec![0.0; weights.len()],
            weights,
        };
        columns.normalize();
        columns
    }

    pub fn is_usable(&self, column: usize) -> bool {
        self.weights[column] > 0.0
    }

    fn normalize(&mut self) {
        let largest = self.ln_probabilities.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let ln_total =
            largest + self.ln_probabilities.iter().map(|ln| (ln - largest).exp()).sum::<f64>().ln();
        let columns = self.ln_probabilities.iter_mut().zip(&self.weights);
        for (ln, _) in columns.filter(|(_, weight)| **weight > 0.0) {
            *ln = (*ln - ln_total).max(SMALLEST_PROBABILITY.ln());
        }
        self.accumulate();
    }

    /// Follows a change of the logarithms.
    pub fn accumulate(&mut self) {
        let mut running = 0.0;
        for (column, ln) in self.ln_probabilities.iter().enumerate() {
            self.probabilities[column] = ln.exp();
            running += self.probabilities[column];
            self.cumulative[column] = running;
        }
    }

    /// Draws a predictor; there must be a usable one.
    #[inline]
    pub fn draw(&self, rng: &mut impl Rng) -> u32 {
        let target = rng.random::<f64>() * self.cumulative[self.cumulative.len() - 1];
        self.cumulative.partition_point(|&sum| sum <= target) as u32
    }

    /// Those of no trees.
    pub fn no_choices(&self) -> Choices {
        let zeros = vec![0.0; self.weights.len()];
        Choices { counts: zeros.clone(), common: 0.0, own: zeros }
    }

    /// Draws the total of `g`, which is independent of all else, to put `choices` on their scale.
    pub fn given(&self, choices: Choices, concentration: f64, rng: &mut impl Rng) -> Conditional {
        let shape = concentration * self.weights.iter().sum::<f64>();
        let total = ln_gamma_draw(shape, rng).exp().max(SMALLEST_PROBABILITY);
        let ln_rate = |own: &f64| (total + choices.common + own).ln() - total.ln();
        let ln_rates: Vec<_> = choices.own.iter().map(ln_rate).collect();
        let weighted = ln_rates.iter().zip(&self.weights).map(|(ln, weight)| ln * weight).sum();
        Conditional { counts: choices.counts, ln_rates, weighted }
    }

    /// The log likelihood of a `concentration`, with the `g` integrated out.
    pub fn ln_likelihood(&self, concentration: f64, given: &Conditional) -> f64 {
        let chosen = given.counts.iter().zip(&self.weights).filter(|(count, _)| **count > 0.0);
        let rising = chosen.map(|(count, weight)| {
            ln_gamma(concentration * weight + count) - ln_gamma(concentration * weight)
        });
        rising.sum::<f64>() - concentration * given.weighted
    }

    /// Draws the probabilities.
    pub fn redraw(&mut self, concentration: f64, given: &Conditional, rng: &mut impl Rng) {
        for column in (0..self.weights.len()).filter(|&column| self.weights[column] > 0.0) {
            let shape = concentration * self.weights[column] + given.counts[column];
            self.ln_probabilities[column] = ln_gamma_draw(shape, rng) - given.ln_rates[column];
        }
        self.normalize();
    }
}
