//! Cross-validation: scores of rows that refits have not seen.

use super::folds::{Folds, Scheme};
use crate::fit::Reading;
use crate::record::Record;
use crate::{Fit, Result, Run};
use arboleda_diagnostics::{Error, Purpose, Scores};
use arboleda_model::Graph;
use arboleda_samplers::{Observer, Progress};
use serde_json::json;

/// What cross-validation found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossValidation {
    /// Those of all held-out rows together.
    pub scores: Scores,
    /// The folds, counted from 1, whose draws were too few or too slow to be relied on for predictions.
    pub doubtful: Vec<usize>,
}

impl Fit {
    /// [Scores](Self::score) each fold by a refit to the other rows, with this fit's settings.
    ///
    /// A refit keeps the priors and the numbers of trees, which were chosen with all rows in view.
    /// Its trees cut only between the rows that it has.
    pub fn cross_validate(&self, folds: &Folds) -> Result<CrossValidation> {
        self.cross_validate_with(folds, &())
    }

    /// The same, with an observer that sees the refits as one long run, and may stop it with an error.
    pub fn cross_validate_with(
        &self,
        folds: &Folds,
        observer: &impl Observer,
    ) -> Result<CrossValidation> {
        let refits = self.refits(folds)?;
        let sample = |fold: usize| {
            let in_whole = |mut progress: Progress| {
                (progress.step, progress.steps) =
                    (fold * progress.steps + progress.step, folds.count * progress.steps);
                observer.observe(progress)
            };
            Ok(refits.run(fold)?.sample(&in_whole)?.fit)
        };
        refits.score((0..folds.count).map(sample))
    }

    /// Cross-validation in its two halves, so that the refits can be sampled elsewhere.
    pub fn refits(&self, folds: &Folds) -> Result<Refits<'_>> {
        if self.is_prior() {
            return Err(Error::Question(
                "cross-validation needs a fit to observations, and these draws are from the prior"
                    .into(),
            )
            .into());
        }
        let name = self.response()?.name();
        let table = folds.data.as_ref().map(|table| self.with_response(table)).transpose()?;
        let on_table = table
            .as_ref()
            .map(|table| self.on(table.into(), Reading::Response(name)))
            .transpose()?;
        let all = on_table.as_ref().unwrap_or(self.fitted());
        let (graph, rows) = (all.graph().clone().into_fitted(), all.rows_of(name)?);
        let column = match &folds.scheme {
            Scheme::Random => None,
            Scheme::Group(column) | Scheme::Time(column) => {
                Some(self.column(&graph, table.as_ref(), column)?)
            }
        };
        let (parts, clusters) = folds.assign(rows.size(), column)?;
        let is_forward = matches!(folds.scheme, Scheme::Time(_));

        Ok(Refits {
            fit: self,
            rows: rows.name().into(),
            graph,
            count: folds.count,
            is_forward,
            parts,
            clusters,
        })
    }
}

/// The refits of a cross-validation; see [`Fit::refits`].
#[derive(Debug)]
pub struct Refits<'f> {
    fit: &'f Fit,
    /// The model on all rows, and the name of their axis.
    graph: Graph,
    rows: String,
    count: usize,
    is_forward: bool,
    parts: Vec<usize>,
    clusters: Option<Vec<u32>>,
}

impl Refits<'_> {
    /// The run of each fold in turn.
    pub fn runs(&self) -> impl Iterator<Item = Result<Run<'static>>> {
        (0..self.count).map(|fold| self.run(fold))
    }

    /// Scores the held-out rows by the fits of those [`runs`](Self::runs), in their order.
    pub fn score(&self, fits: impl IntoIterator<Item = Result<Fit>>) -> Result<CrossValidation> {
        let (mut scorer, mut doubtful, mut fits) =
            (self.fit.scorer()?, Vec::new(), fits.into_iter());
        for fold in 0..self.count {
            let refit = fits.next().transpose()?.filter(|refit| !refit.is_interrupted());
            let refit = refit.ok_or(arboleda_samplers::Error::Cancelled)?;
            let (held, [seen, unseen]) = self.split(fold)?;
            if json!(seen) != json!(refit.graph()) {
                return Err(Error::Question(format!(
                    "fit {} is not the refit of that fold",
                    fold + 1
                ))
                .into());
            }
            doubtful.extend(
                (!refit.verdict().is_reliable_for(Purpose::Predictions)).then_some(fold + 1),
            );
            let clusters =
                self.clusters.as_ref().map(|all| Vec::from_iter(held.iter().map(|&row| all[row])));
            refit.fitted().with_graph(unseen).score(
                self.fit.response()?.name(),
                clusters.as_deref(),
                &mut scorer,
            )?;
        }
        Ok(CrossValidation { scores: scorer.finish(), doubtful })
    }

    fn run(&self, fold: usize) -> Result<Run<'static>> {
        let (_, [seen, _]) = self.split(fold)?;
        Ok(Run::of(Record::new(seen, self.fit.settings().clone()), 0, None))
    }

    /// The rows that a fold holds out, the model of the rows that it keeps, and that of those.
    fn split(&self, fold: usize) -> Result<(Vec<usize>, [Graph; 2])> {
        let own = fold + usize::from(self.is_forward);
        let rows_in = |is_chosen: &dyn Fn(usize) -> bool| {
            Vec::from_iter((0..self.parts.len()).filter(|&row| is_chosen(self.parts[row])))
        };
        let held = rows_in(&|part| part == own);
        let kept = rows_in(&|part| part < own || (part > own && !self.is_forward));
        let graphs = self.graph.split(&self.rows, &kept, &held)?;
        Ok((held, graphs))
    }
}
