//! `arboleda extend`: more draws for a saved fit, or the rest of an interrupted one.

use crate::output::Interval;
use crate::running::RunArguments;
use anyhow::Result;
use arboleda::Run;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const HELP: &str = "\
The chains go on from their checkpoints with no new tuning, and give the draws that one longer run
would have. Without options, an interrupted or killed run is finished, and a finished one is doubled.

The folder is replaced in one step. Its report and predictions are of the older draws, so they are
removed; your own files stay.

Examples:
  arboleda extend bikes --draws 3000
  arboleda extend bikes --until-converged";

/// Add draws to a saved fit, or resume one that was interrupted
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    fit: PathBuf,
    /// More draws for each chain
    #[arg(long, value_name = "N")]
    draws: Option<NonZeroUsize>,
    /// Threads, whose number never changes a draw [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    #[command(flatten)]
    interval: Interval,
    #[command(flatten)]
    run: RunArguments,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let run = self.threads.into_iter().fold(Run::open(&self.fit)?, Run::threads);
        let run = run.extended(self.draws.map(usize::from), self.run.until_converged);
        self.run.carry_out(run, &self.fit, &self.interval)
    }
}
