//! The report's sections on convergence and on how the fit matches the data.

use crate::page::{Page, Part};
use crate::words::Words;
use arboleda_diagnostics::{Loo, PredictiveCheck, ScalarTrace, Summary, Verdict};
use arboleda_plots::Plot;

/// Of more variables than this, those that mix worst are drawn.
const MAX_DRAWN: usize = 8;

/// The scalars whose traces are drawn, and how many there are in all.
pub(super) struct Traces {
    drawn: Vec<ScalarTrace>,
    all: usize,
}

impl Traces {
    pub fn new(all: &[ScalarTrace], summary: &Summary) -> Self {
        let ess =
            |trace: &ScalarTrace| summary.get(&trace.name).map_or(f64::NAN, |found| found.ess_bulk);
        Self { all: all.len(), drawn: slowest(all.to_vec(), ess) }
    }

    pub fn shows(&self, name: &str) -> bool {
        self.drawn.iter().any(|trace| trace.name == name)
    }
}

pub(super) fn convergence(
    page: &mut Page,
    summary: &Summary,
    verdict: &Verdict,
    traces: &Traces,
    words: &Words,
) {
    page.section("Convergence");
    page.passages(verdict.is_sound(), &verdict.passages(), words);
    let per_row = summary.per_row();
    if !per_row.is_empty() {
        page.part("Rows", |page| {
            tell_choice(page, per_row.len());
            let mut slowest = slowest(per_row.to_vec(), |rows| rows.convergence.min_ess());
slowest.iter_mut().for_each(|rows| rows.name = words.name(&rows.name));
            let caption = "The curve of ESS should lie right of its limit, and that of R-hat left of its own.";
            page.figure(caption, &slowest.plot()?);
            Ok(())
        });
    }
    if traces.all > 0 {
        page.part("Parameters", |page| {
            tell_choice(page, traces.all);
            let caption =
                "The traces should overlap without drifting, and the ranks should be flat.";
            let mut drawn = traces.drawn.clone();
            drawn.iter_mut().for_each(|trace| trace.name = words.name(&trace.name));
            page.figure(caption, &drawn.plot()?);
            Ok(())
        });
    }
}

fn tell_choice(page: &mut Page, all: usize) {
    if all > MAX_DRAWN {
        page.paragraph(&format!("The {MAX_DRAWN} of {all} that have the lowest ESS."));
    }
}

fn slowest<T>(mut variables: Vec<T>, ess: impl Fn(&T) -> f64) -> Vec<T> {
    if variables.len() > MAX_DRAWN {
        // `min` puts a constant, whose ESS is NaN, last.
        let key = |variable: &T| ess(variable).min(f64::INFINITY);
        variables.sort_by(|a, b| key(a).total_cmp(&key(b)));
        variables.truncate(MAX_DRAWN);
    }
    variables
}

pub(super) fn predictions(
    page: &mut Page,
    observed: Vec<(&str, Part<PredictiveCheck>)>,
    loo: Option<Part<Loo>>,
) {
    if observed.is_empty() {
        return;
    }
    page.section("Predictive checks");
    for (name, check) in observed {
        page.part(name, |page| {
            let caption = "The observations should look like one more of the data sets that the fit simulates.";
            page.figure(caption, &check?.plot()?);
            Ok(())
        });
    }
    if let Some(loo) = loo {
        page.part("Leave-one-out cross-validation", |page| {
            let loo = loo?;
            page.finding(loo.warning().is_none(), |page| {
                page.paragraph(&format!(
                    "Left out in turn, the observations have a log density of {:.1} in all (standard error {:.1}). \
                     The fit has {:.1} effective parameters.",
                    loo.elpd(), loo.se(), loo.p_loo()
                ));
                loo.warning().iter().for_each(|warning| page.paragraph(&warning.replace("elpd", "that density")));
            });
            page.figure(
                "An observation with a high Pareto k has a strong pull on the fit.",
                &loo.plot()?,
            );
            Ok(())
        });
    }
}
