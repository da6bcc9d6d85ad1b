//! One HTML page with all that there is to know about a fit.
//!
//! A fit fills in a [`Report`] with the results of its checks, and this crate lays them out.

mod checks;
mod found;
mod page;
mod predictors;
mod words;

use arboleda_diagnostics::{
    Effects, Estimate, Explainer, Forecast, GroupEffects, Loo, ModelCheck, PredictiveCheck,
    Purpose, ScalarTrace, Summary, Verdict,
};
use arboleda_model::{Graph, Role, Variable};
use page::Page;
use predictors::Predictors;
use words::Words;

pub use page::Part;

const DISCLOSURE: &str = "This page holds names, labels and values from the data. Share it only with \
                          those who may see them.";
/// A longer array has a label for every few rows, as likely as not a person's.
const MAX_LISTED: usize = 20;

/// What the page shows.
pub struct Report<'f> {
    /// The model.
    pub graph: &'f Graph,
    /// Shown above the model, or in its place if the model has labels or hidden variables.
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
    /// For the measure that the page speaks of.
    pub explainer: Explainer<'f>,
    /// The effect of a column on that measure.
    pub effect: &'f dyn Fn(&str) -> Part<Effects>,
    /// The columns of groups, each with their effects.
    pub groups: Vec<(&'f str, Part<GroupEffects>)>,
    /// The fit beside its data, if they have dates.
    pub series: Option<Part<Forecast>>,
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
        let (mut page, words) = (Page::new(title), Words::new(self.graph));
        page.notice(DISCLOSURE);
        let explainer = self.explainer.draws(draws_for_pictures(self.graph));
        let predictors = Predictors::new(self.graph, explainer, self.groups)?;
        page.section(if self.checks.is_some() {
            "What was found"
        } else {
            "What the prior expects"
        });
        if self
            .checks
            .as_ref()
            .is_some_and(|checks| !checks.verdict.is_reliable_for(Purpose::Averages))
        {
            page.finding(false, |page| {
                page.paragraph("The computation has not settled, so take these figures as rough.")
            });
        }
        found::found(
            &mut page,
            self.graph,
            predictors.main().map(self.effect).collect(),
            self.series,
        );
        trust(&mut page, self.checks.as_ref(), self.is_interrupted, &words);
        predictors.explain(&mut page, &words);

        model(&mut page, self.graph, self.description, &words);
        page.paragraph(&format!("{}.", self.provenance));
        let traces = self.checks.as_ref().map_or(&[][..], |checks| &checks.traces);
        let traces = checks::Traces::new(traces, self.summary);
        summary(&mut page, self.graph, self.summary, &traces, &words);
        if let Some(checks) = &self.checks {
            checks::convergence(&mut page, self.summary, checks.verdict, &traces, &words);
        }
        checks::predictions(&mut page, self.predictive, self.checks.map(|checks| checks.loo));
        Ok(page.finish())
    }
}

/// A picture needs fewer draws than a table does: from 1,000 for small data to 200 for large.
pub fn draws_for_pictures(graph: &Graph) -> usize {
    const ROW_DRAWS: usize = 2_000_000;
    let rows = graph.dims().iter().filter(|dim| dim.is_rows()).map(|dim| dim.size());
    (ROW_DRAWS / rows.max().unwrap_or(1)).clamp(200, 1000)
}

fn trust(page: &mut Page, checks: Option<&Checks<'_>>, is_interrupted: bool, words: &Words) {
    page.section("Can it be trusted?");
    let Some(Checks { verdict, model_check, .. }) = checks else {
        let text = "These draws are from the prior: what the model expects without the response.";
        return page.finding(false, |page| page.paragraph(text));
    };
    page.finding(verdict.is_sound(), |page| {
        page.paragraph(match verdict.is_sound() {
            true => "The computation has settled: independent runs of it agree.",
            false => "The computation has not fully settled: its runs are too short, or do not agree on everything.",
        });
        page.list(verdict.reliance().iter().map(|reliance| {
            let subject = match reliance.purpose {
                Purpose::Predictions => "Predictions",
                Purpose::Averages => "Average effects",
                _ => "Estimates for single rows",
            };
            format!("{subject} {}.", if reliance.is_reliable { "can be relied on" } else { "need a longer run" })
        }));
        if is_interrupted {
            page.paragraph("Sampling was interrupted.");
        }
    });
    match model_check {
        Ok(check) => page.passages(check.is_passed(), &check.passages(), words),
        Err(cause) => page.unavailable(cause),
    }
}

fn model(page: &mut Page, graph: &Graph, description: Option<&str>, words: &Words) {
    page.section("Model");
    if let Some(description) = description {
        page.preformatted(&words.description(description));
    }
    let is_plain = |variable: &Variable| variable.is_reported() && variable.label().is_none();
    if graph.variables().iter().all(is_plain) {
        page.preformatted(&graph.to_string());
    } else if description.is_none() {
        let shown = graph.variables().iter().filter(|variable| variable.is_reported());
        let line = |variable: &Variable| match variable.family() {
            Some(family) if variable.role() == Role::Observed => {
                format!("{} ~ {}, observed", variable.name(), family.name())
            }
            _ if variable.label().is_some() => words.name(variable.name()),
            _ => format!("{} {}", variable.name(), graph.definition_of(variable)),
        };
        page.preformatted(&Vec::from_iter(shown.map(line)).join("\n"));
    }
}

/// A report is passed on, and groups are often people, so it lists only those that it plots.
fn summary(
    page: &mut Page,
    graph: &Graph,
    summary: &Summary,
    traces: &checks::Traces,
    words: &Words,
) {
    page.section("Estimates");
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
    for mut table in summary.tables_listing(is_listed) {
        table.header.iter_mut().for_each(|name| *name = words::heading(name));
        table.rows.iter_mut().for_each(|row| row[0] = words.name(&row[0]));
        page.table(&table);
    }
    if !summary.estimates().iter().all(is_listed) {
        page.paragraph(
            "Groups and long arrays take one line, so that their labels stay off this page. \
             The fit's own summary lists them all.",
        );
    }
}
