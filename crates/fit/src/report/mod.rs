//! One HTML page with all that there is to know about a fit.

mod checks;
mod page;
mod predictors;

use crate::{Fit, Result};
use arboleda_diagnostics::{Error, Estimate};
use arboleda_model::Variable;
use page::Page;

const DISCLOSURE: &str = "This page holds names, labels and values from the data. Share it only with \
                          those who may see them.";
/// A longer array has a label for every few rows, as likely as not a person's.
const MAX_LISTED: usize = 20;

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
        self.install(|| {
            let mut page = Page::new(title);
            page.notice(DISCLOSURE);
            trust(&mut page, self);
            model(&mut page, self);
            let traces = checks::Traces::of(self)?;
            summary(&mut page, self, &traces);
            if !self.is_prior() {
                checks::convergence(&mut page, self, &traces);
            }
            checks::predictions(&mut page, self);
            if self.graph().variables().iter().any(|variable| variable.bart().is_some()) {
                predictors::explain(
                    &mut page,
                    &self.explainer()?.draws(self.draws_for_pictures()),
                )?;
            }
            Ok(page.finish())
        })
    }

    /// A picture needs fewer draws than a table does: from 1,000 for small data to 200 for large.
    fn draws_for_pictures(&self) -> usize {
        const ROW_DRAWS: usize = 2_000_000;
        let rows = self.graph().dims().iter().filter(|dim| dim.is_rows()).map(|dim| dim.size());
        (ROW_DRAWS / rows.max().unwrap_or(1)).clamp(200, 1000)
    }
}

fn trust(page: &mut Page, fit: &Fit) {
    page.section("Can it be trusted?");
    if fit.is_prior() {
        let text = "These draws are from the prior: what the model expects without the response.";
        page.finding(false, |page| page.paragraph(text));
    } else {
        page.passages(fit.verdict().is_sound(), &fit.verdict().passages());
        page.attempt(|page| {
            let check = fit.model_check()?;
            page.passages(check.is_passed(), &check.passages());
            Ok(())
        });
    }
    let ending = if fit.is_interrupted() { " Sampling was interrupted." } else { "" };
    page.paragraph(&format!("{}.{ending}", fit.provenance()));
}

fn model(page: &mut Page, fit: &Fit) {
    page.section("Model");
    let description = fit.annotations.get("description").and_then(|value| value.as_str());
    if let Some(description) = description {
        page.preformatted(description);
    }
    if description.is_none() || fit.graph().variables().iter().all(Variable::is_reported) {
        page.preformatted(&fit.graph().to_string());
    }
}

/// A report is passed on, and groups are often people, so it lists only those that it plots.
fn summary(page: &mut Page, fit: &Fit, traces: &checks::Traces) {
    page.section("Summary");
    let graph = fit.graph();
    let predictors = graph.inputs().iter().filter(|input| !input.is_observed());
    let groups: Vec<_> = predictors.filter_map(|input| Some(graph.levels(input)?.name())).collect();
    let is_withheld = |variable: &&Variable| {
        let dims = graph.dims_of(variable);
        dims.iter().any(|dim| dim.size() > MAX_LISTED || groups.contains(&dim.name()))
    };
    let withheld: Vec<_> =
        graph.variables().iter().filter(is_withheld).map(Variable::name).collect();
    let is_listed = |estimate: &Estimate| {
        !withheld.contains(&estimate.variable.as_str()) || traces.shows(&estimate.name)
    };
    fit.summary().tables_listing(is_listed).iter().for_each(|table| page.table(table));
    if !fit.summary().estimates().iter().all(is_listed) {
        page.paragraph(
            "Groups and long arrays take one line, so that their labels stay off this page. \
             The fit's own summary lists them all.",
        );
    }
}
