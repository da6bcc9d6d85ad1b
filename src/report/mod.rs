//! One HTML page with all that there is to know about a fit.

mod checks;
mod page;
mod predictors;

use crate::{Fit, Result};
use arboleda_diagnostics::Error;
use page::Page;

impl Fit {
    /// A self-contained HTML page: whether to trust the fit, the model and its priors, the summary,
    /// and the pictures of convergence, of the predictive checks and of the predictors.
    ///
    /// A text [annotation](Self::annotate) named `description` is shown above the model. It is an
    /// error if the fit has a single draw.
    pub fn report(&self, title: &str) -> Result<String> {
        if let found @ ..2 = self.raw_draws().len() {
            return Err(Error::TooFewDraws { task: "a report", needed: 2, found }.into());
        }
        self.install(|| {
            let mut page = Page::new(title);
            trust(&mut page, self);
            page.section("Model");
            if let Some(description) =
                self.annotations.get("description").and_then(|value| value.as_str())
            {
                page.preformatted(description);
            }
            page.preformatted(&self.graph().to_string());
            page.section("Summary");
            self.summary().tables().iter().for_each(|table| page.table(table));
            if !self.is_prior() {
                checks::convergence(&mut page, self)?;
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
        let verdict = fit.verdict();
        page.finding(verdict.is_sound(), |page| {
            page.paragraph(verdict.headline());
            if !verdict.is_sound() {
                page.list(verdict.problems());
                page.paragraph("What to do:");
                page.list(verdict.advice());
            }
        });
    }
    let (chains, draws, seed) = (fit.chains(), fit.draws_per_chain(), fit.seed());
    let noun = if chains == 1 { "chain" } else { "chains" };
    let ending = if fit.is_interrupted() { " Sampling was interrupted." } else { "" };
    page.paragraph(&format!("{chains} {noun} of {draws} draws, seed {seed}.{ending}"));
}
