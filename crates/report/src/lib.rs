//! One HTML page with all that there is to know about a fit.
//!
//! A fit fills in a [`Report`] with the results of its checks, and this crate lays them out.

mod checks;
mod page;
mod predictors;

use arboleda_diagnostics::{
    Estimate, Explainer, Loo, ModelCheck, PredictiveCheck, ScalarTrace, Summary, Verdict,
};
use arboleda_model::{Graph, Variable};
use page::Page;

pub use page::Part;

const DISCLOSURE: &str = "This page holds names, labels and values from the data. Share it only with \
                          those who may see them.";
/// A longer array has a label for every few rows, as likely as not a person's.
const MAX_LISTED: usize = 20;

/// What the page shows.
#[derive(Debug)]
pub struct Report<'f> {
    /// The model.
    pub graph: &'f Graph,
    /// Shown above the model, or in its place if the model has hidden variables.
    pub description: Option<&'f str>,
    /// How the draws were made, as a sentence without its full stop.
    pub provenance: String,
    /// Whether the sampling was stopped early.
    pub is_interrupted: bool,
    /// The estimates.
    pub summary: &'f Summary,
    /// None for draws from the prior.
    pub checks: Option<Checks<'f>>,
    /// Each observed variable, by its name, beside data sets that the fit simulates.
    pub predictive: Vec<(&'f str, Part<PredictiveCheck>)>,
    /// None if the model has no trees.
    pub explainer: Option<Explainer<'f>>,
}

/// The checks of a posterior.
#[derive(Debug)]
pub struct Checks<'f> {
    /// Whether the chains have converged.
    pub verdict: &'f Verdict,
    /// Whether the model suits the data.
    pub model_check: Part<ModelCheck>,
    /// The draws of the scalars, of which those that mix worst are drawn.
    pub traces: Vec<ScalarTrace>,
    /// Leave-one-out cross-validation.
    pub loo: Part<Loo>,
}

impl Report<'_> {
    /// The page, which needs no other file. It is an error if the trees cannot be explained.
    pub fn html(self, title: &str) -> Result<String, arboleda_diagnostics::Error> {
        let mut page = Page::new(title);
        page.notice(DISCLOSURE);
        trust(&mut page, &self);
        model(&mut page, self.graph, self.description);
        let traces = self.checks.as_ref().map_or(&[][..], |checks| &checks.traces);
        let traces = checks::Traces::new(traces, self.summary);
        summary(&mut page, self.graph, self.summary, &traces);
        if self.checks.is_some() {
            checks::convergence(&mut page, self.summary, &traces);
        }
        checks::predictions(&mut page, self.predictive, self.checks.map(|checks| checks.loo));
        if let Some(explainer) = self.explainer {
            predictors::explain(&mut page, &explainer.draws(draws_for_pictures(self.graph)))?;
        }
        Ok(page.finish())
    }
}

/// A picture needs fewer draws than a table does: from 1,000 for small data to 200 for large.
fn draws_for_pictures(graph: &Graph) -> usize {
    const ROW_DRAWS: usize = 2_000_000;
    let rows = graph.dims().iter().filter(|dim| dim.is_rows()).map(|dim| dim.size());
    (ROW_DRAWS / rows.max().unwrap_or(1)).clamp(200, 1000)
}

fn trust(page: &mut Page, report: &Report<'_>) {
    page.section("Can it be trusted?");
    if let Some(Checks { verdict, model_check, .. }) = &report.checks {
        page.passages(verdict.is_sound(), &verdict.passages());
        match model_check {
            Ok(check) => page.passages(check.is_passed(), &check.passages()),
            Err(cause) => page.unavailable(cause),
        }
    } else {
        let text = "These draws are from the prior: what the model expects without the response.";
        page.finding(false, |page| page.paragraph(text));
    }
    let ending = if report.is_interrupted { " Sampling was interrupted." } else { "" };
    page.paragraph(&format!("{}.{ending}", report.provenance));
}

fn model(page: &mut Page, graph: &Graph, description: Option<&str>) {
    page.section("Model");
    if let Some(description) = description {
        page.preformatted(description);
    }
    if description.is_none() || graph.variables().iter().all(Variable::is_reported) {
        page.preformatted(&graph.to_string());
    }
}

/// A report is passed on, and groups are often people, so it lists only those that it plots.
fn summary(page: &mut Page, graph: &Graph, summary: &Summary, traces: &checks::Traces) {
    page.section("Summary");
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
    summary.tables_listing(is_listed).iter().for_each(|table| page.table(table));
    if !summary.estimates().iter().all(is_listed) {
        page.paragraph(
            "Groups and long arrays take one line, so that their labels stay off this page. \
             The fit's own summary lists them all.",
        );
    }
}
