//! `arboleda summary`: a saved fit's model, estimates and convergence.

use crate::output::{Plot, note, show};
use anyhow::Result;
use arboleda::Fit;
use std::path::PathBuf;

/// The annotation that holds a fit's formulas, family and priors as text.
pub const DESCRIPTION: &str = "description";

/// Print the model and the estimates of a fit, and whether its chains converged
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  arboleda summary bikes\n  arboleda summary bikes --plot traces.png"
)]
pub struct Arguments {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    fit: PathBuf,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = Fit::load(&self.fit)?;
        let description = fit.annotation(DESCRIPTION)?.unwrap_or_else(|| fit.graph().to_string());
        show(format_args!("{description}\n"))?;
        show_estimates(&fit)?;
        if self.plot.file().is_some() {
            match &fit.traces()?[..] {
                [] => self.plot.draw(fit.summary().per_row())?,
                traces => self.plot.draw(traces)?,
            }
        }
        Ok(())
    }
}

pub fn show_estimates(fit: &Fit) -> Result<()> {
    let (chains, draws, seed) = (fit.chains(), fit.draws_per_chain(), fit.seed());
    let source = if fit.is_prior() { "prior" } else { "posterior" };
    let noun = if chains == 1 { "chain" } else { "chains" };
    let heading = format!("{chains} {noun} of {draws} draws from the {source}, seed {seed}");
    show(format_args!("{heading}\n\n{}\n", fit.summary()))?;
    if fit.is_interrupted() {
        let asked = fit.settings().draw_count();
        note(format_args!("note: sampling was interrupted after {draws} of {asked} draws"));
    }
    // Draws from the prior are independent, so there is nothing to converge.
    if !fit.is_prior() {
        note(fit.verdict());
    }
    Ok(())
}
