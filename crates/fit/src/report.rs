//! What a fit puts in its report.

use crate::{Fit, Result};
use arboleda_diagnostics::Error;
use arboleda_model::Role;
use arboleda_report::{Checks, Report};

impl Fit {
    /// A self-contained HTML page: whether to trust the fit, the model and its priors, the summary,
    /// and the pictures of convergence, of the predictive checks and of the predictors.
    ///
    /// A text [annotation](Self::annotate) named `description` is shown above the model, or in its
    /// place if the model has hidden variables. The page holds labels and values from the data, but
    /// names only the groups that it plots. It is an error if the fit has a single draw.
    pub fn report(&self, title: &str) -> Result<String> {
        if let found @ ..2 = self.raw_draws().len() {
            return Err(Error::TooFewDraws { task: "a report", needed: 2, found }.into());
        }
        let variables = self.graph().variables();
        let has_trees = variables.iter().any(|variable| variable.role() == Role::Bart);
        self.install(|| {
            let predictive = (variables.iter())
                .filter(|variable| variable.role() == Role::Observed)
                .map(|variable| variable.name())
                .map(|name| (name, self.predictive_check(name).map_err(Into::into)));
            let report = Report {
                graph: self.graph(),
                description: self
                    .rest
                    .annotations
                    .get(crate::record::DESCRIPTION)
                    .and_then(|value| value.as_str()),
                provenance: self.provenance(),
                is_interrupted: self.is_interrupted(),
                summary: self.summary(),
                checks: (!self.is_prior()).then(|| self.checks()).transpose()?,
                predictive: predictive.collect(),
                explainer: has_trees.then(|| self.explainer()).transpose()?,
            };
            Ok(report.html(title)?)
        })
    }

    fn checks(&self) -> Result<Checks<'_>> {
        Ok(Checks {
            verdict: self.verdict(),
            model_check: self.model_check().map_err(Into::into),
            traces: self.traces()?,
            loo: self.loo().map_err(Into::into),
        })
    }
}
