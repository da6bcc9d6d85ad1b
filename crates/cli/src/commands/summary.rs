//! `arboleda summary`: a saved fit's model, estimates and convergence.

use crate::output::{Plot, show, show_estimates};
use crate::saved;
use anyhow::Result;
use std::path::PathBuf;

/// The annotation that holds a fit's formulas, family and priors as text.
pub const DESCRIPTION: &str = "description";

/// Print the model and the estimates of a fit, and whether it can be trusted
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
        let fit = saved::open(&self.fit)?;
        let description = fit.annotation(DESCRIPTION)?.unwrap_or_else(|| fit.graph().to_string());
        show(format_args!("{description}\n"))?;
        show_estimates(&fit)?;
        if self.plot.file().is_some() {
            // Where trees are all there is, their rows say more than the trace of `leaf_sd`.
            match fit.traces()? {
                traces if traces.is_empty() || fit.graph().parameter_count() == 0 => {
                    self.plot.draw(fit.summary().per_row())?
                }
                traces => self.plot.draw(&traces[..])?,
            }
        }
        Ok(())
    }
}
