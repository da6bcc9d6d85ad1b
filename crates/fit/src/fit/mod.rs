//! A model with its draws, and all that follows from them.

mod chains;
mod check;
mod evaluation;
mod findings;
mod leaf_scale;
mod new_rows;
mod prediction;

pub(crate) use chains::Chains;
pub(crate) use check::labels;
pub(crate) use evaluation::{Evaluation, ForestValues, size_of};
pub use findings::Findings;
pub(crate) use leaf_scale::LeafScale;
pub use new_rows::NewRows;
pub use prediction::{Chunk, Prediction};

use crate::{Error, Quantity, Result, Sampling};
use arboleda_diagnostics::{Error as CheckError, ModelCheck, Summary, Verdict};
use arboleda_model::{Draw, Graph};
use arboleda_samplers::Stats;
use check::{Check, Probe};
use ndarray::ArrayD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

const NO_NEW_VALUES: &str = "on its own rows, a model draws nothing for its unobserved variables";

/// What the draws of a fit are from.
pub(crate) enum Origin {
    Prior,
    /// With the sampler's report on each draw.
    Posterior(Vec<Stats>),
}

/// A model with draws from its posterior, or from its prior.
///
/// It holds the free variables and the trees. Everything with a value for each row is derived from
/// those when it is asked for, on as many threads as the sampling had.
pub struct Fit {
    fitted: Prediction,
    settings: Sampling,
    pub(crate) origin: Origin,
    pub(crate) annotations: BTreeMap<String, serde_json::Value>,
    probe: OnceLock<Probe>,
    check: OnceLock<Check>,
}

/// Like `get_or_init`, but a rayon thread that waits inside `make` may take up another task that
/// asks for the same cell, which must not block.
fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

impl Fit {
    pub(crate) fn new(graph: Graph, chains: Chains, settings: Sampling, origin: Origin) -> Self {
        let fitted = Prediction { graph, chains: Arc::new(chains), first_row: 0 };
        Self {
            fitted,
            settings,
            origin,
            annotations: BTreeMap::new(),
            probe: OnceLock::new(),
            check: OnceLock::new(),
        }
    }

    /// The model, which prints readably.
    pub fn graph(&self) -> &Graph {
        &self.fitted.graph
    }

    /// The settings that the fit was sampled with.
    pub fn settings(&self) -> &Sampling {
        &self.settings
    }

    /// The seed that repeats the draws, also if none was chosen.
    pub fn seed(&self) -> u64 {
        self.fitted.chains.seed
    }

    /// The number of chains.
    pub fn chains(&self) -> usize {
        self.fitted.chains.count
    }

    /// The number of draws in each chain.
    pub fn draws_per_chain(&self) -> usize {
        self.fitted.chains.length()
    }

    /// The trees and the unconstrained parameters of each draw, chain after chain.
    pub fn raw_draws(&self) -> &[Draw] {
        &self.fitted.chains.draws
    }

    /// The sampler's report on each draw, chain after chain. Draws from the prior have none.
    pub fn stats(&self) -> &[Stats] {
        match &self.origin {
            Origin::Prior => &[],
            Origin::Posterior(stats) => stats,
        }
    }

    /// The number of draws at which NUTS diverged.
    pub fn divergences(&self) -> usize {
        self.stats().iter().filter(|stats| stats.nuts.is_some_and(|nuts| nuts.diverging)).count()
    }

    /// The most moves per tree that a draw made, whether set or chosen in tuning. A model without
    /// trees has none, nor has a fit that was saved in format 1.
    pub fn moves(&self) -> Option<usize> {
        self.stats()
            .iter()
            .flat_map(|stats| &stats.forests)
            .map(|forest| forest.moves.ceil() as usize)
            .max()
    }

    /// How it was sampled, as in `4 chains of 1000 draws from the posterior, seed 42`.
    pub fn provenance(&self) -> String {
        let (chains, draws, seed) = (self.chains(), self.draws_per_chain(), self.seed());
        let noun = if chains == 1 { "chain" } else { "chains" };
        let source = if self.is_prior() { "prior" } else { "posterior" };
        let moves = self.moves().map(|moves| format!(", {moves} moves per tree and draw"));
        let moves = moves.unwrap_or_default();
        format!("{chains} {noun} of {draws} draws from the {source}, seed {seed}{moves}")
    }

    /// Whether the draws are from the prior.
    pub fn is_prior(&self) -> bool {
        matches!(self.origin, Origin::Prior)
    }

    /// Whether an observer stopped the sampling before it had all its draws.
    pub fn is_interrupted(&self) -> bool {
        self.chains() < self.settings.chain_count()
            || self.draws_per_chain() < self.settings.draw_count()
    }

    /// Estimates of every variable but the observed ones, and of each learned `leaf_sd`, which print
    /// as a table.
    ///
    /// A variable with a value for each row takes one line, made of at most 1,000 evenly spaced rows.
    pub fn summary(&self) -> &Summary {
        &self.check().summary
    }

    /// Whether the chains have converged without divergences, and what the draws are precise enough
    /// for, which prints as plain advice. It looks at the same values as the [`summary`](Self::summary).
    pub fn verdict(&self) -> &Verdict {
        &self.check().verdict
    }

    /// Whether the model suits the data: the zeros, scatter and shape of the response, priors in
    /// conflict with it, and scales at their limits. It prints as plain advice.
    ///
    /// Read the [`verdict`](Self::verdict) first. It is an error for draws from the prior.
    pub fn model_check(&self) -> Result<ModelCheck> {
        if self.is_prior() {
            return Err(CheckError::NothingToCheck.into());
        }
        self.install(|| Ok(ModelCheck::new(self.graph(), self.raw_draws())?))
    }

    /// The draws of a variable, as chain × draw × its own axes, if they take at most 4 GiB.
    ///
    /// Those of an observed variable are the posterior predictive, or in a fit of the prior the
    /// prior predictive.
    pub fn draws(&self, variable: &str) -> Result<ArrayD<f64>> {
        self.fitted.draws(variable)
    }

    /// The log likelihood of each value of an observed variable, as chain × draw × its own axes.
    pub fn log_likelihood(&self, variable: &str) -> Result<ArrayD<f64>> {
        self.fitted.whole(Quantity::LogDensity(variable))
    }

    /// The log likelihood of other rows, which must have a column for the observed variable.
    pub fn held_out_log_likelihood<'a>(
        &self,
        variable: &str,
        rows: impl Into<NewRows<'a>>,
    ) -> Result<ArrayD<f64>> {
        self.graph().variable(variable)?;
        self.on(rows.into(), Some(variable))?.whole(Quantity::LogDensity(variable))
    }

    /// The fit on its own rows, for their bands or for their draws in chunks.
    pub fn fitted(&self) -> &Prediction {
        &self.fitted
    }

    /// The fit on the rows of a [`Table`](crate::Table) or of [`Data`](crate::Data).
    ///
    /// Columns are matched by name, and others are ignored. The effect of a group that the fit has
    /// not seen is drawn from its distribution; an unseen category of a predictor is an error.
    /// Tables from [`Table::chunks`](crate::Table::chunks) get the same draws as the whole file would.
    pub fn predict<'a>(&self, rows: impl Into<NewRows<'a>>) -> Result<Prediction> {
        self.on(rows.into(), None)
    }

    /// Draws from the prior of the same model; see [`sample_prior`](crate::sample_prior).
    pub fn prior(&self) -> Result<Self> {
        crate::sample::prior_of(self.graph().clone(), self.settings.clone())
    }

    /// Attaches a value that is saved with the fit, such as the formula that it was made from.
    pub fn annotate(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value)
            .map_err(|cause| Error::Annotation { name: name.into(), cause })?;
        self.annotations.insert(name.into(), value);
        Ok(())
    }

    /// The value that was attached under this name, if any.
    pub fn annotation<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.annotations.get(name).map(T::deserialize).transpose();
        value.map_err(|cause| Error::Annotation { name: name.into(), cause })
    }

    /// Runs `task`, and any parallel work in it, on the threads that the user chose.
    pub(crate) fn install<T: Send>(&self, task: impl FnOnce() -> T + Send) -> T {
        self.fitted.chains.install(task)
    }

    /// The values of the forests on all rows, if the check looks at them all.
    pub(crate) fn forest_values(&self) -> Option<&ForestValues> {
        self.probe().whole_forests()
    }

    pub(crate) fn leaf_scales(&self) -> Result<Vec<LeafScale>> {
        LeafScale::all(self.graph(), &self.fitted.chains)
    }

    fn on(&self, rows: NewRows<'_>, response: Option<&str>) -> Result<Prediction> {
        let graph = rows.put_in(self.graph(), response)?;
        Ok(Prediction { graph, chains: self.fitted.chains.clone(), first_row: rows.first_row() })
    }

    fn probe(&self) -> &Probe {
        cached(&self.probe, || Probe::new(self.graph(), &self.fitted.chains).expect(NO_NEW_VALUES))
    }

    fn check(&self) -> &Check {
        let check = || {
            let verdict = Verdict::new(self.chains(), self.draws_per_chain(), self.divergences());
            let verdict = verdict.with_moves(self.moves());
            Check::new(self.graph(), self.probe(), &self.fitted.chains, verdict)
        };
        cached(&self.check, || self.install(check).expect(NO_NEW_VALUES))
    }
}

impl fmt::Debug for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let variables: Vec<_> =
            self.graph().variables().iter().map(|variable| variable.name()).collect();
        f.debug_struct("Fit")
            .field("variables", &variables)
            .field("chains", &self.chains())
            .field("draws_per_chain", &self.draws_per_chain())
            .finish_non_exhaustive()
    }
}
