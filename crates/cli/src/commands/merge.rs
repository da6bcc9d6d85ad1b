//! `arboleda merge`: one fit from the chains of several.

use crate::output::Interval;
use crate::running::{show_saved, with_advice};
use anyhow::Result;
use arboleda::{Destination, Fit};
use std::path::PathBuf;

const HELP: &str = "\
The fits must be of one model and the same data. Runs with one seed and different chains merge into
exactly the fit that a single run gives.

Example:
  arboleda fit bikes.csv 'count ~ bart(.)' --family poisson --seed 1 --chains 2 --out first
  arboleda fit bikes.csv 'count ~ bart(.)' --family poisson --seed 1 --chains 2 --first-chain 2 --out second
  arboleda merge first second --out bikes";

/// Join the chains of fits that were sampled apart
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The folders of the fits
    #[arg(value_name = "DIR", required = true, num_args = 2..)]
    fits: Vec<PathBuf>,
    /// The folder to save the merged fit in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace a fit that is already in that folder
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    interval: Interval,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let destination = Destination::new(&self.out).replace(self.force);
        let destination = self.fits.iter().try_fold(destination, Destination::with_options_of)?;
        let fit = Fit::merge(self.fits.iter().map(Fit::load).collect::<Result<Vec<_>, _>>()?)?;
        let fit = self.interval.apply(fit)?;
        show_saved(&fit, &fit.save(destination).map_err(with_advice)?, &self.out)
    }
}
