//! A model with its draws, and all that follows from them.

mod chains;
mod check;
mod evaluation;
mod findings;
mod labels;
mod leaf_scale;
mod new_rows;
mod outlook;
mod prediction;
mod spread;

use arboleda_table::Notation;
pub(crate) use chains::Chains;
pub(crate) use evaluation::{Evaluation, ForestValues, size_of};
pub use findings::Findings;
pub(crate) use labels::labels;
pub(crate) use leaf_scale::LeafScale;
pub use new_rows::NewRows;
pub(crate) use new_rows::Reading;
pub use outlook::Total;
pub(crate) use prediction::flat;
pub use prediction::{Chunk, Prediction};

use crate::record::{ChainId, ChainRecord, Record, Rows};
use crate::{Error, Result};
use arboleda_diagnostics::{
    Error as CheckError, HDI_PROBABILITY, ModelCheck, Summary, Verdict, check_probability,
};
use arboleda_model::{Draw, Graph, Quantity};
use arboleda_samplers::{Sampling, Stats};
use check::{Check, Probe};
use ndarray::ArrayD;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt;
use std::sync::{Arc, OnceLock};

const NO_NEW_VALUES: &str = "on its own rows, a model draws nothing for its unobserved variables";

/// A model with draws from its posterior, or from its prior.
///
/// It holds the free variables and the trees. Everything with a value for each row is derived from
/// those when it is asked for, on as many threads as the sampling had.
pub struct Fit {
    fitted: Prediction,
    stats: Vec<Stats>,
    /// All else. The draws in its chains are the surplus of those that are longer than the shortest.
    pub(crate) rest: Record,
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
    /// The name of the [annotation](Self::annotate) that has the model in words.
    #[doc(hidden)]
    pub const DESCRIPTION: &str = "description";

    /// Shows the chains that are past tuning, as far as the shortest goes.
    pub(crate) fn new(mut rest: Record) -> Result<Self> {
        let length = rest.common_length().ok_or(arboleda_samplers::Error::Cancelled)?;
        let (mut ids, mut draws, mut stats) = (Vec::new(), Vec::new(), Vec::new());
        for chain in rest.chains.iter_mut().filter(|chain| !chain.draws.is_empty()) {
            ids.push(chain.id);
            draws.extend(chain.draws.drain(..length));
            stats.extend(chain.stats.drain(..if rest.is_prior { 0 } else { length }));
            chain.draws.shrink_to_fit();
            chain.stats.shrink_to_fit();
        }
        let chains = Arc::new(Chains::new(draws, ids, &rest.settings));
        let fitted = Prediction {
            graph: rest.graph.clone(),
            chains,
            first_row: 0,
            interval: HDI_PROBABILITY,
        };
        Ok(Self { fitted, stats, rest, probe: OnceLock::new(), check: OnceLock::new() })
    }

    /// Undoes [`new`](Self::new). The draws are copied only if a prediction still shares them.
    pub(crate) fn into_record(self) -> Record {
        let (ids, length) = (self.fitted.chains.ids.clone(), self.draws_per_chain());
        let draws = Arc::try_unwrap(self.fitted.chains)
            .map_or_else(|shared| shared.draws.clone(), |chains| chains.draws);
        let (mut record, mut draws, mut stats) =
            (self.rest, draws.into_iter(), self.stats.into_iter());
        for chain in record.chains.iter_mut().filter(|chain| ids.contains(&chain.id)) {
            chain.draws.splice(..0, draws.by_ref().take(length));
            chain.stats.splice(..0, stats.by_ref().take(length));
        }
        record
    }

    /// Every draw, the surplus too.
    pub(crate) fn rows(&self) -> Vec<Rows<'_>> {
        let length = self.draws_per_chain();
        let (mut draws, mut stats) = (self.raw_draws().iter(), self.stats.iter());
        let of_chain = |chain: &'_ ChainRecord| {
            usize::from(self.fitted.chains.ids.contains(&chain.id)) * length
        };
        (self.rest.chains.iter())
            .map(|chain| Rows {
                draws: draws.by_ref().take(of_chain(chain)).chain(&chain.draws).collect(),
                stats: stats.by_ref().take(of_chain(chain)).chain(&chain.stats).collect(),
            })
            .collect()
    }

    /// The fit whose intervals all hold this probability, in place of 94%: in its summary,
    /// predictions, explanations, scores and report. It is not saved with the fit.
    pub fn with_interval(mut self, probability: f64) -> Result<Self> {
        check_probability(probability)?;
        if probability != self.interval() {
            (self.fitted.interval, self.check) = (probability, OnceLock::new());
        }
        Ok(self)
    }

    /// The probability that its intervals hold.
    pub fn interval(&self) -> f64 {
        self.fitted.interval
    }

    /// The model, which prints readably.
    pub fn graph(&self) -> &Graph {
        &self.fitted.graph
    }

    /// The settings that the fit was sampled with.
    pub fn settings(&self) -> &Sampling {
        &self.rest.settings
    }

    /// The seed that repeats the draws, also if none was chosen. If runs with several seeds were
    /// merged, it is the lowest.
    pub fn seed(&self) -> u64 {
        self.fitted.chains.seed()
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
    #[doc(hidden)]
    pub fn raw_draws(&self) -> &[Draw] {
        &self.fitted.chains.draws
    }

    /// The sampler's report on each draw, chain after chain. Draws from the prior have none.
    pub fn stats(&self) -> &[Stats] {
        &self.stats
    }

    /// The number of draws at which NUTS diverged.
    pub fn divergences(&self) -> usize {
        self.stats().iter().filter(|stats| stats.nuts.is_some_and(|nuts| nuts.diverging)).count()
    }

    /// The most moves per tree that a draw made, whether set or chosen in tuning. A model without
    /// trees has none, nor has a fit that was saved in format 1.
    pub fn moves(&self) -> Option<usize> {
        let forests = self.stats().iter().flat_map(|stats| &stats.forests);
        forests.map(|forest| forest.moves.ceil() as usize).max()
    }

    /// How it was sampled, as in `4 chains of 1000 draws from the posterior, seed 42`.
    pub fn provenance(&self) -> String {
        let (chains, draws) = (self.chains(), self.draws_per_chain());
        let noun = if chains == 1 { "chain" } else { "chains" };
        let source = if self.is_prior() { "prior" } else { "posterior" };
        let mut parts = vec![format!("{chains} {noun} of {draws} draws from the {source}")];
        for ids in self.fitted.chains.ids.chunk_by(|a, b| a.seed == b.seed) {
            let numbers = Vec::from_iter(ids.iter().map(|id| id.number.to_string()));
            parts.push(match (ids[0].seed, ids.iter().map(|id| id.number).eq(0..ids.len())) {
                (seed, true) => format!("seed {seed}"),
                (seed, false) => format!("seed {seed} (chain {})", numbers.join(", ")),
            });
        }
        if let thin @ 2.. = self.settings().thinning() {
            parts.push(format!("one draw in {thin} kept"));
        }
        parts.extend(self.moves().map(|moves| format!("{moves} moves per tree and draw")));
        parts.join(", ")
    }

    /// Whether the draws are from the prior.
    pub fn is_prior(&self) -> bool {
        self.rest.is_prior
    }

    /// Whether sampling was stopped before it had all its draws. A [`Run`](crate::Run) can resume it.
    pub fn is_interrupted(&self) -> bool {
        self.chains() < self.settings().chain_count()
            || self.draws_per_chain() < self.settings().draw_count()
            || self.rest.max_draws.is_some()
    }

    /// The draws that some chains have beyond the length of the shortest, after an interruption or a
    /// merge. They are saved but not shown, until the fit is extended and the others catch up.
    pub fn surplus_draws(&self) -> usize {
        self.rest.chains.iter().map(|chain| chain.draws.len()).sum()
    }

    /// How the table of the fit wrote a column, if the model was [told](arboleda_model::Model::set_notation).
    pub fn notation(&self, column: &str) -> Option<&Notation> {
        self.rest.notations.get(column)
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

    /// The log likelihood of each value of an observed variable, times any weight, as chain × draw ×
    /// its own axes.
    pub fn log_likelihood(&self, variable: &str) -> Result<ArrayD<f64>> {
        self.fitted.whole(Quantity::LogLikelihood(variable))
    }

    /// The log likelihood of other rows, which must have a column for the observed variable.
    pub fn held_out_log_likelihood<'a>(
        &self,
        variable: &str,
        rows: impl Into<NewRows<'a>>,
    ) -> Result<ArrayD<f64>> {
        self.graph().variable(variable)?;
        self.on(rows.into(), Reading::Response(variable))?.whole(Quantity::LogLikelihood(variable))
    }

    /// The fit on its own rows, for their bands or for their draws in chunks.
    pub fn fitted(&self) -> &Prediction {
        &self.fitted
    }

    /// The fit on the rows of a [`Table`](arboleda_table::Table) or of [`Data`](arboleda_model::Data).
    ///
    /// Columns are matched by name, and others are ignored. The effect of a group that the fit has
    /// not seen is drawn from its distribution; an unseen category of a predictor is an error.
    /// Tables from [`Table::chunks`](arboleda_table::Table::chunks) get the same draws as the whole file would.
    pub fn predict<'a>(&self, rows: impl Into<NewRows<'a>>) -> Result<Prediction> {
        self.on(rows.into(), Reading::Predictors)
    }

    /// Draws from the prior of the same model; see [`sample_prior`](crate::sample_prior).
    pub fn prior(&self) -> Result<Self> {
        let record = Record::new(self.graph().clone(), self.settings().clone());
        Self::of_prior(Record { notations: self.rest.notations.clone(), ..record })
    }

    /// Fills a record that has no chains yet with draws from the prior.
    pub(crate) fn of_prior(record: Record) -> Result<Self> {
        record.settings.check_for(&record.graph)?;
        let draws = Chains::draw_prior(&record.graph, &record.settings)?;
        let chain = |(id, draws)| ChainRecord { id, draws, stats: Vec::new(), checkpoint: None };
        let chains = ChainId::all(&record.settings).zip(draws).map(chain).collect();
        Self::new(Record { is_prior: true, chains, ..record })
    }

    /// Attaches a value that is saved with the fit, such as the formula that it was made from.
    pub fn annotate(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.rest.annotate(name, value)
    }

    /// The value that was attached under this name, if any.
    pub fn annotation<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let value = self.rest.annotations.get(name).map(T::deserialize).transpose();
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

    pub(crate) fn relative_efficiency(&self) -> Result<f64> {
        self.probe().relative_efficiency(self.graph(), &self.fitted.chains)
    }

    pub(crate) fn leaf_scales(&self) -> Result<Vec<LeafScale>> {
        LeafScale::all(self.graph(), &self.fitted.chains)
    }

    pub(crate) fn on(&self, rows: NewRows<'_>, reading: Reading<'_>) -> Result<Prediction> {
        let graph = rows.put_in(self.graph(), &self.rest.notations, reading)?;
        Ok(Prediction { first_row: rows.first_row(), ..self.fitted.with_graph(graph) })
    }

    fn probe(&self) -> &Probe {
        cached(&self.probe, || Probe::new(self.graph(), &self.fitted.chains).expect(NO_NEW_VALUES))
    }

    fn check(&self) -> &Check {
        let check = || {
            let verdict = Verdict::new(self.chains(), self.draws_per_chain(), self.divergences());
            let verdict =
                verdict.with_moves(self.moves()).with_thinning(self.settings().thinning());
            let summary = Summary::with_probability(self.interval())?;
            Check::new(self.graph(), self.probe(), &self.fitted.chains, Check { summary, verdict })
        };
        cached(&self.check, || self.install(check).expect(NO_NEW_VALUES))
    }
}

/// A copy shares the draws.
impl Clone for Fit {
    fn clone(&self) -> Self {
        let (fitted, stats, rest) = (self.fitted.clone(), self.stats.clone(), self.rest.clone());
        Self { fitted, stats, rest, probe: OnceLock::new(), check: OnceLock::new() }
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
