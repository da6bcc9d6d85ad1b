//! When a node splits and on which predictor, for trees of any kind; and learning that from them.

use super::columns::{Choices, Columns};
use super::depths::Depths;
use super::trees::Hyperparameters;
use super::variable::{BartVariable, TreeKind};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

/// A log-normal distribution, cut off at both ends.
#[derive(Clone, Debug)]
struct Hyperprior {
    median: f64,
    ln_sd: f64,
    support: RangeInclusive<f64>,
}

/// Deep hard trees on few rows single out rows, in many ways between which chains pass slowly. Smooth
/// trees are kept shallow, as their splits are dear; strong data deepen them whatever `beta` is.
fn beta_prior(bart: &BartVariable, kind: TreeKind) -> Hyperprior {
    let (median, least) = match kind {
        TreeKind::Hard => (2.0, (4.0 / (bart.rows as f64).powf(0.2)).clamp(0.7, 1.5)),
        TreeKind::Smooth => (2.5, 1.8),
    };
    Hyperprior { median, ln_sd: 0.3, support: least..=4.0 }
}

/// Some hundred splits use about twice as many predictors as the concentration, however many there
/// are. With few rows for each, trees on many of them could not be told from noise.
fn concentration_prior(bart: &BartVariable) -> Hyperprior {
    let median = (4.0 * bart.rows as f64 / bart.predictors.len() as f64).clamp(1.0, 16.0);
    Hyperprior { median, ln_sd: 0.8, support: 0.25..=1000.0 }
}

/// The steps that an update tries in turn, on the log scale. The more trees, the shorter it needs.
const STEPS: [f64; 3] = [1.0, 0.25, 0.06];

impl Hyperprior {
    fn draw(&self, rng: &mut impl Rng) -> f64 {
        loop {
            let value = self.median * (self.ln_sd * rng.sample::<f64, _>(StandardNormal)).exp();
            if self.support.contains(&value) {
                return value;
            }
        }
    }

    /// Random-walk Metropolis on the logarithm of `value`.
    fn update(
        &self,
        mut value: f64,
        ln_likelihood: impl Fn(f64) -> f64,
        rng: &mut impl Rng,
    ) -> f64 {
        let density = |value: f64| {
            ln_likelihood(value) - 0.5 * ((value / self.median).ln() / self.ln_sd).powi(2)
        };
        let mut current = density(value);
        for step in STEPS {
            let proposed = value * (step * rng.sample::<f64, _>(StandardNormal)).exp();
            let at_proposed = self.support.contains(&proposed).then(|| density(proposed));
            if let Some(new) =
                at_proposed.filter(|new| new - current + rng.sample::<f64, _>(Exp1) > 0.0)
            {
                (value, current) = (proposed, new);
            }
        }
        value
    }
}

/// The part of a prior that all kinds of trees have.
#[derive(Clone, Debug)]
pub struct SplitPrior {
    pub(super) depths: Depths,
    pub(super) columns: Columns,
    /// `None` if `beta` is given.
    beta_prior: Option<Hyperprior>,
    /// `None` if the weights are given.
    concentration: Option<f64>,
    concentration_prior: Hyperprior,
}

/// What a [`SplitPrior`] has learned, to the last bit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SplitState {
    beta: f64,
    concentration: Option<f64>,
    ln_probabilities: Vec<f64>,
}

/// What some trees say of their prior.
pub(super) struct Evidence {
    /// By depth, the leaves that could have split, and the splits.
    nodes: Vec<[f64; 2]>,
    pub choices: Choices,
}

impl Evidence {
    /// Counts a node that had a rule available: a split on a `column`, or else a leaf.
    pub fn count(&mut self, depth: usize, column: Option<u32>) {
        self.nodes.resize(self.nodes.len().max(depth + 1), [0.0; 2]);
        self.nodes[depth][usize::from(column.is_some())] += 1.0;
        column.into_iter().for_each(|column| self.choices.counts[column as usize] += 1.0);
    }
}

impl SplitPrior {
    /// With all that is learned at a typical value.
    pub fn new(bart: &BartVariable, kind: TreeKind) -> Self {
        let (beta_prior, concentration_prior) = (beta_prior(bart, kind), concentration_prior(bart));
        Self {
            depths: Depths::new(bart.alpha, bart.beta.unwrap_or(beta_prior.median)),
            columns: Columns::new(bart),
            beta_prior: bart.beta.is_none().then_some(beta_prior),
            concentration: bart.split_prior.is_none().then_some(concentration_prior.median),
            concentration_prior,
        }
    }

    /// With all that is learned drawn from its own prior.
    pub(super) fn draw(bart: &BartVariable, kind: TreeKind, rng: &mut impl Rng) -> Self {
        let mut prior = Self::new(bart, kind);
        if let Some(beta_prior) = &prior.beta_prior {
            prior.depths.set_beta(beta_prior.draw(rng));
        }
        prior.concentration = prior.concentration.map(|_| prior.concentration_prior.draw(rng));
        let concentration = prior.concentration.unwrap_or(1.0);
        let given = prior.columns.given(prior.columns.no_choices(), concentration, rng);
        prior.columns.redraw(concentration, &given, rng);
        prior
    }

    /// What it has learned.
    pub fn state(&self) -> SplitState {
        let ln_probabilities = self.columns.ln_probabilities.clone();
        SplitState { beta: self.depths.beta, concentration: self.concentration, ln_probabilities }
    }

    /// As it was in that `state`.
    pub fn restore(bart: &BartVariable, kind: TreeKind, state: SplitState) -> Self {
        let mut prior = Self { concentration: state.concentration, ..Self::new(bart, kind) };
        prior.depths.set_beta(state.beta);
        prior.columns.ln_probabilities = state.ln_probabilities;
        prior.columns.accumulate();
        prior
    }

    /// The probability of each predictor at the root.
    pub fn probabilities(&self) -> &[f64] {
        &self.columns.probabilities
    }

    /// What a draw records of it, beside the scale of the leaves.
    pub fn hyperparameters(&self, leaf_sd: Vec<f64>) -> Hyperparameters {
        Hyperparameters {
            leaf_sd,
            split_probabilities: self.probabilities().to_vec(),
            beta: self.beta_prior.as_ref().map(|_| self.depths.beta),
            concentration: self.concentration,
        }
    }

    /// That of no trees.
    pub(super) fn no_evidence(&self) -> Evidence {
        Evidence { nodes: Vec::new(), choices: self.columns.no_choices() }
    }

    /// Moves all that is learned, and leaves its posterior given the trees invariant.
    pub(super) fn update(&mut self, Evidence { nodes, choices }: Evidence, rng: &mut impl Rng) {
        let Self { depths, columns, beta_prior, concentration, concentration_prior } = self;
        if let Some(beta_prior) = beta_prior {
            let beta =
                beta_prior.update(depths.beta, |beta| depths.ln_likelihood(beta, &nodes), rng);
            depths.set_beta(beta);
        }
        if columns.usable < 2 {
            *concentration = concentration.map(|_| concentration_prior.draw(rng));
            return;
        }
        let given = columns.given(choices, concentration.unwrap_or(1.0), rng);
        let ln_likelihood = |concentration| columns.ln_likelihood(concentration, &given);
        *concentration =
            concentration.map(|now| concentration_prior.update(now, ln_likelihood, rng));
        columns.redraw(concentration.unwrap_or(1.0), &given, rng);
    }
}
