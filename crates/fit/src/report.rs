//! What a fit puts in its report.

use crate::{Contrast, Fit, Result};
use arboleda_diagnostics::{Error, Forecast, GroupEffects};
use arboleda_model::{Family, Measure, Role, Variable};
use arboleda_report::{Checks, Part, Report, draws_for_pictures};

/// A report is passed on, and groups are often people, so more than this many stay unnamed.
const MAX_NAMED_GROUPS: usize = 8;
/// The rows of a series that are drawn.
const SERIES_ROWS: usize = 2000;

impl Fit {
    /// A self-contained HTML page: what was found and whether to trust it, then what each predictor
    /// does, the model and its diagnostics.
    ///
    /// Variables go by their [labels](arboleda_model::Model::set_label). A text
    /// [annotation](Self::annotate) named `description` is shown above the model, or in its place if
    /// the model has labels or hidden variables. The page holds labels and values from the data, but
    /// names only the groups that it plots. It is an error if the fit has a single draw.
    pub fn report(&self, title: &str) -> Result<String> {
        if let found @ ..2 = self.raw_draws().len() {
            return Err(Error::TooFewDraws { task: "a report", needed: 2, found }.into());
        }
        let graph = self.graph();
        self.install(|| {
            let predictive = (graph.variables().iter())
                .filter(|variable| variable.role() == Role::Observed)
                .map(|variable| variable.name())
                .map(|name| (name, self.predictive_check(name).map_err(Into::into)));
            let groups = graph.inputs().iter().flat_map(|input| {
                graph
                    .group_effects(input)
                    .into_iter()
                    .map(|effects| (input.name(), self.group_effects(effects)))
            });
            let time = self.typical_time();
            let contrast = |column: &str| {
                Contrast::new(column)
                    .keeping_whole()
                    .times(time.as_slice())
                    .draws(draws_for_pictures(graph))
            };
            let report = Report {
                graph,
                description: self
                    .rest
                    .annotations
                    .get(Self::DESCRIPTION)
                    .and_then(|value| value.as_str()),
                provenance: self.provenance(),
                is_interrupted: self.is_interrupted(),
                summary: self.summary(),
                checks: (!self.is_prior()).then(|| self.checks()).transpose()?,
                predictive: predictive.collect(),
                explainer: self
                    .explainer()?
                    .measures([time.map_or(Measure::Expected, Measure::Survival)]),
                effect: &|column| Ok(self.effect(&contrast(column))?),
                groups: groups.collect(),
                series: self.series(),
            };
            Ok(report.html(title)?)
        })
    }

    /// For times to an event, the median that was recorded, to two digits. Their mean lies mostly
    /// beyond the end of the study, so the report speaks of survival at this time.
    fn typical_time(&self) -> Option<f64> {
        let is_time = |variable: &&Variable| {
            variable.is_censored()
                && matches!(
                    variable.family(),
                    Some(Family::Weibull | Family::LogNormal | Family::Gamma | Family::Exponential)
                )
        };
        let mut times =
            self.graph().observations(self.response().ok().filter(is_time)?).ok()?.values;
        let middle = times.len() / 2;
        format!("{:.1e}", times.select_nth_unstable_by(middle, f64::total_cmp).1).parse().ok()
    }

    fn group_effects(&self, variable: &Variable) -> Part<GroupEffects> {
        let [effects] = self.fitted().bands([variable.name()])?.map(Vec::from_iter);
        let groups = crate::fit::labels(&self.graph().dims_of(variable));
        Ok(GroupEffects {
            label: variable.label().unwrap_or(variable.name()).into(),
            groups: if groups.len() <= MAX_NAMED_GROUPS { groups } else { Vec::new() },
            effects,
            probability: self.interval(),
        })
    }

    fn series(&self) -> Option<Part<Forecast>> {
        let (dates, response) = (self.dates()?, self.response().ok()?);
        let has_picture =
            !response.is_censored() && self.fitted().rows_of_numbers(response.name(), "").is_ok();
        let some_rows = || self.fitted().with_graph(self.graph().thinned(SERIES_ROWS));
        has_picture.then(|| Ok(self.forecast(&some_rows(), Some(dates))?))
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
