//! What a fit says of its predictors, and how well it matches the data. Each result has a
//! [picture](arboleda_plots::Plot).

mod column;
mod effect;
mod folds;
mod forecast;
mod loo;
mod score;
mod traces;
mod validation;

pub use effect::Contrast;
pub use folds::Folds;
pub use validation::{CrossValidation, Refits};

use crate::{Fit, Prediction, Result};
use arboleda_diagnostics::{
    Dependence, Error, Explainer, Ice, Importance, Interactions, Order, PredictiveCheck, Rows,
    Shapley,
};
use arboleda_model::{Role, Variable};

impl Fit {
    /// Explains the fit, with a choice of variables, columns, grids and scale. It runs on the
    /// current rayon pool.
    ///
    /// It is an error if the fit has a single draw.
    pub fn explainer(&self) -> Result<Explainer<'_>> {
        let columns = self.graph().inputs().iter().map(|input| input.name());
        let zones = columns.filter_map(|column| Some((column, self.time_zone(column)?)));
        let explainer =
            Explainer::new(self.graph(), self.raw_draws())?.interval(self.interval())?;
        Ok(zones.fold(explainer, |explainer, (column, zone)| explainer.time_zone(column, zone)))
    }

    /// The same for the rows of one of this fit's predictions.
    pub fn explainer_of<'a>(&'a self, prediction: &'a Prediction) -> Result<Explainer<'a>> {
        Ok(self.explainer()?.on(prediction.graph()))
    }

    /// The observed variable that questions are about unless another is named: the only one or, among
    /// several, the one that `mu` feeds.
    pub fn response(&self) -> Result<&Variable> {
        let graph = self.graph();
        let observed =
            Vec::from_iter(graph.variables().iter().filter(|v| v.role() == Role::Observed));
        let fed = graph.variable("mu").map(|mu| graph.observed_from(mu)).unwrap_or_default();
        match (&observed[..], &fed[..]) {
            (&[only], _) | (_, &[only]) => Ok(only),
            _ => Err(Error::Question(format!(
                "the model has {} observed variables, so one must be named",
                observed.len()
            ))
            .into()),
        }
    }

    /// That of a column's dates in the table of the fit, if they had one.
    pub(crate) fn time_zone(&self, column: &str) -> Option<String> {
        self.notation(column)?.zone.clone()
    }

    /// The average effect of each predictor on the expected response; see
    /// [`Explainer::partial_dependence`].
    pub fn partial_dependence(&self) -> Result<Vec<Dependence>> {
        self.install(|| Ok(self.explainer()?.partial_dependence()?))
    }

    /// The effect of each predictor on single rows; see [`Explainer::ice`].
    pub fn ice(&self, rows: Rows) -> Result<Vec<Ice>> {
        self.install(|| Ok(self.explainer()?.ice(rows)?))
    }

    /// What each column adds to the prediction of some fitted rows; see [`Explainer::shapley`].
    pub fn shapley(&self, rows: Rows) -> Result<Vec<Shapley>> {
        self.install(|| Ok(self.explainer()?.shapley(rows)?))
    }

    /// Which predictors matter, and how many are enough; see [`Explainer::importance`].
    pub fn importance(&self, order: Order) -> Result<Vec<Importance>> {
        self.install(|| Ok(self.explainer()?.importance(order)?))
    }

    /// The pairs of predictors that act together; see [`Explainer::interactions`].
    pub fn interactions(&self) -> Result<Vec<Interactions>> {
        self.install(|| Ok(self.explainer()?.interactions()?))
    }

    /// An observed variable beside data sets that are simulated from the fit.
    pub fn predictive_check(&self, variable: &str) -> Result<PredictiveCheck> {
        let check =
            self.install(|| PredictiveCheck::new(self.graph(), self.raw_draws(), variable))?;
        Ok(PredictiveCheck { probability: self.interval(), ..check })
    }
}
