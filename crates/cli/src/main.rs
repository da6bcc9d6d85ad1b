//! The `arboleda` executable: a thin layer over the library, with a file for each command.
//!
//! Results go to standard output; progress and notes go to standard error.

mod commands;
mod interrupt;
mod output;
mod running;
mod saved;

use clap::{Parser, Subcommand};
use std::io::{self, ErrorKind};
use std::process::ExitCode;

const EXAMPLES: &str = "\
Examples:
  arboleda fit bikes.csv 'count ~ bart(hour, temperature)' --family negative-binomial --out bikes
  arboleda summary bikes
  arboleda extend bikes --until-converged
  arboleda predict bikes tomorrow.csv > forecast.csv
  arboleda effect bikes temperature
  arboleda pdp bikes --plot pdp.png
  arboleda report bikes

`arboleda fit --help` describes formulas, families and priors.";

/// Regression with Bayesian additive regression trees, from a table and a formula.
#[derive(Parser)]
#[command(name = "arboleda", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Fit(commands::fit::Arguments),
    Extend(commands::extend::Arguments),
    Merge(commands::merge::Arguments),
    Summary(commands::summary::Arguments),
    Predict(commands::predict::Arguments),
    Effect(commands::effect::Arguments),
    Score(commands::score::Arguments),
    Cv(commands::cv::Arguments),
    Shapley(commands::shapley::Arguments),
    Pdp(commands::pdp::Arguments),
    Ice(commands::ice::Arguments),
    Importance(commands::importance::Arguments),
    Interactions(commands::interactions::Arguments),
    Compare(commands::compare::Arguments),
    Report(commands::report::Arguments),
    Export(commands::export::Arguments),
    Descend(commands::descend::Arguments),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Fit(arguments) => arguments.run(),
            Self::Extend(arguments) => arguments.run(),
            Self::Merge(arguments) => arguments.run(),
            Self::Summary(arguments) => arguments.run(),
            Self::Predict(arguments) => arguments.run(),
            Self::Effect(arguments) => arguments.run(),
            Self::Score(arguments) => arguments.run(),
            Self::Cv(arguments) => arguments.run(),
            Self::Shapley(arguments) => arguments.run(),
            Self::Pdp(arguments) => arguments.run(),
            Self::Ice(arguments) => arguments.run(),
            Self::Importance(arguments) => arguments.run(),
            Self::Interactions(arguments) => arguments.run(),
            Self::Compare(arguments) => arguments.run(),
            Self::Report(arguments) => arguments.run(),
            Self::Export(arguments) => arguments.run(),
            Self::Descend(arguments) => arguments.run(),
        }
    }
}

fn main() -> ExitCode {
    let status = match Arguments::parse().command.run() {
        Err(error) if !is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    };
    interrupt::die_if_signalled();
    status
}

/// A reader such as `head` has all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
