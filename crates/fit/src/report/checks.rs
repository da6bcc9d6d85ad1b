//! The report's sections on convergence and on how the fit matches the data.

use super::page::Page;
use crate::{Fit, Plot, Result};
use arboleda_diagnostics::ScalarTrace;
use arboleda_model::Role;

/// Of more variables than this, those that mix worst are drawn.
const MAX_DRAWN: usize = 8;

/// The scalars whose traces are drawn, and how many there are in all.
pub(super) struct Traces {
    drawn: Vec<ScalarTrace>,
    all: usize,
}

impl Traces {
    pub fn of(fit: &Fit) -> Result<Self> {
        let all = if fit.is_prior() { Vec::new() } else { fit.traces()? };
        let ess = |trace: &ScalarTrace| {
            fit.summary().get(&trace.name).map_or(f64::NAN, |found| found.ess_bulk)
        };
        Ok(Self { all: all.len(), drawn: slowest(all, ess) })
    }

    pub fn shows(&self, name: &str) -> bool {
        self.drawn.iter().any(|trace| trace.name == name)
    }
}

pub(super) fn convergence(page: &mut Page, fit: &Fit, traces: &Traces) {
    page.section("Convergence");
    let per_row = fit.summary().per_row();
    if !per_row.is_empty() {
        page.part("Rows", |page| {
            tell_choice(page, per_row.len());
            let slowest = slowest(per_row.to_vec(), |rows| rows.convergence.min_ess());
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
            page.figure(caption, &traces.drawn.plot()?);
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

pub(super) fn predictions(page: &mut Page, fit: &Fit) {
    let variables = fit.graph().variables().iter();
    let observed: Vec<_> = variables.filter(|variable| variable.role() == Role::Observed).collect();
    if observed.is_empty() {
        return;
    }
    page.section("Predictive checks");
    for name in observed.iter().map(|variable| variable.name()) {
        page.part(name, |page| {
            let caption = "The observations should look like one more of the data sets that the fit simulates.";
            page.figure(caption, &fit.predictive_check(name)?.plot()?);
            Ok(())
        });
    }
    if !fit.is_prior() {
        page.part("Leave-one-out cross-validation", |page| {
            let loo = fit.loo()?;
            page.finding(loo.warning().is_none(), |page| {
                loo.to_string().lines().for_each(|line| page.paragraph(line))
            });
            page.figure(
                "An observation with a high Pareto k has a strong pull on the fit.",
                &loo.plot()?,
            );
            Ok(())
        });
    }
}
