//! `arboleda export`: the draws of every row, added to a saved fit for ArviZ.

use crate::output::note;
use crate::saved;
use anyhow::Result;
use arboleda::Fit;
use std::path::PathBuf;

const HELP: &str = "\
Above 5,000 rows, `fit` leaves the draws of each row out of the files for ArviZ. This writes them
from the saved trees, as `fit --keep-rows` would have. The report and your own files stay.

Example:
  arboleda export bikes";

/// Add the draws of every row to a saved fit, for ArviZ, without sampling again
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    fit: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        saved::note_doubts(&Fit::export(&self.fit)?, &self.fit);
        note(format_args!("Wrote the draws of every row in {}", self.fit.display()));
        Ok(())
    }
}
