//! The `arboleda` command, for the executable and for the Python package. It is a thin layer over the
//! library, with a file for each command.
//!
//! Results go to standard output; progress and notes go to standard error.

mod commands;
mod interrupt;
mod output;
pub mod questions;
mod running;
mod saved;
mod terminal;

use clap::{Parser, Subcommand};
use commands::ask::{Ask, DescendOnFile, Drawn};
use std::ffi::OsString;
use std::io::{self, ErrorKind};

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
#[command(name = "arboleda", bin_name = "arboleda", version, after_help = EXAMPLES)]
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
    Predict(Drawn<questions::Predict>),
    Effect(Drawn<questions::Effect>),
    Score(Ask<questions::Score>),
    Cv(Ask<questions::Cv>),
    Shapley(Drawn<questions::Shapley>),
    Pdp(Drawn<questions::Pdp>),
    Ice(Drawn<questions::Ice>),
    Importance(Drawn<questions::Importance>),
    Interactions(Drawn<questions::Interactions>),
    Compare(commands::compare::Arguments),
    Report(commands::report::Arguments),
    Export(commands::export::Arguments),
    Descend(DescendOnFile),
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

/// Runs a command line, whose first word is the program, and gives the exit status. Malformed
/// arguments and signals end the process.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match Arguments::parse_from(arguments).command.run() {
        Err(error) if !is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            1
        }
        _ => 0,
    };
    interrupt::die_if_signalled();
    status
}

/// A reader such as `head` has all that it wants.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
