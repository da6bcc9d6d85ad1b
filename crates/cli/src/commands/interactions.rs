//! `arboleda interactions`: the pairs of predictors that act together.

use super::explaining::{ByOutput, Subject};
use crate::output::{Plot, note};
use anyhow::Result;
use arboleda::diagnostics::{Interaction, Interactions};

const HELP: &str = "\
The CSV has variable, variable2, strength, lower and upper (the interval), strongest first; a
model with several outputs adds output. strength is the standard deviation, over the rows and on the
link scale, of what the pair does beyond the sum of what each does alone.

Example:
  arboleda interactions bikes --plot interactions.png
  arboleda pdp bikes hour weekday --pair --plot pair.png";

/// Rank the pairs of predictors that act together, as CSV
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.subject.load()?;
        let results = self.subject.explainer(&fit)?.interactions()?;
        if results.iter().all(|result| result.pairs.is_empty()) {
            note(
                "note: no two predictors act together in any draw, so there is nothing to rank or draw",
            );
        } else {
            self.plot.draw(&results[..])?;
        }

        let header = ["variable", "variable2", "strength", "lower", "upper"];
        let mut csv = ByOutput::new(&header, &fit, results.iter().map(|result| &result.output))?;
        for Interactions { output, pairs, .. } in &results {
            for Interaction { columns: [first, second], strength } in pairs {
                csv.row(&[first, second, strength], output)?;
            }
        }
        csv.finish()
    }
}
