//! What a fit says of its predictors, and how well it matches the data. Each result has a
//! [picture](arboleda_plots::Plot).

mod loo;
mod traces;

use crate::{Fit, Result};
use arboleda_diagnostics::{
    Dependence, Explainer, Ice, Importance, Interactions, Order, PredictiveCheck, Rows,
};

impl Fit {
    /// Explains the trees, with a choice of variables, columns, grids and scale. It runs on the
    /// current rayon pool.
    ///
    /// It is an error if the model has no BART variable, or the fit has a single draw.
    pub fn explainer(&self) -> Result<Explainer<'_>> {
        let columns = self.graph().inputs().iter().map(|input| input.name());
        let zones = columns.filter_map(|column| Some((column, self.time_zone(column)?)));
        let explainer = Explainer::new(self.graph(), self.raw_draws())?;
        Ok(zones.fold(explainer, |explainer, (column, zone)| explainer.time_zone(column, zone)))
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
        self.install(|| Ok(PredictiveCheck::new(self.graph(), self.raw_draws(), variable)?))
    }
}
