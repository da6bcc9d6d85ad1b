//! `arboleda compare`: fits of the same observations, ranked by PSIS-LOO.

use crate::output::{Plot, show};
use crate::saved;
use anyhow::{Result, ensure};
use arboleda::Fit;
use std::path::PathBuf;

const HELP: &str = "\
elpd_loo is the log density of each observation under the fit without it, summed: higher is better.
elpd_diff and se_diff are the difference from the best fit and its standard error.

Example:
  arboleda compare bikes-20 bikes-50 bikes-200 --plot comparison.png";

/// Rank fits of the same observations by how well they predict
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The folders of two or more fits
    #[arg(value_name = "DIR", num_args = 2.., required = true)]
    fits: Vec<PathBuf>,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fits: Vec<Fit> =
            self.fits.iter().map(|folder| saved::open(folder)).collect::<Result<_, _>>()?;
        let named = || self.fits.iter().map(|folder| folder.display().to_string()).zip(&fits);
        for (name, fit) in named() {
            ensure!(
                !fit.is_prior(),
                "{name} has draws from the prior, and only posteriors can be compared"
            );
        }
        let comparison = Fit::compare(named())?;
        self.plot.draw(&comparison)?;
        Ok(show(comparison)?)
    }
}
