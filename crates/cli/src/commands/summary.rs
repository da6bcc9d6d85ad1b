//! `arboleda summary`: a saved fit's model, estimates and convergence.

use crate::output::{Plot, show, show_estimates};
use crate::saved::Folder;
use anyhow::Result;
use arboleda::Fit;

/// Print the model and the estimates of a fit, and whether it can be trusted
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  arboleda summary bikes\n  arboleda summary bikes --plot traces.png"
)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.folder.open()?;
        let description =
            fit.annotation(Fit::DESCRIPTION)?.unwrap_or_else(|| fit.graph().to_string());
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
