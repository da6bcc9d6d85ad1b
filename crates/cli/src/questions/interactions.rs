//! `arboleda interactions`: the pairs of predictors that act together.

use super::explaining::{ByOutput, Subject};
use super::{Answer, Asked, Question};
use anyhow::Result;
use arboleda::diagnostics::{self, Interaction};

const HELP: &str = "\
The CSV has variable, variable2, strength, lower and upper (the interval), strongest first; a
model with several outputs adds output. strength is the standard deviation, over the rows and on the
link scale, of what the pair does beyond the sum of what each does alone.

Example:
  arboleda interactions bikes --plot interactions.png
  arboleda pdp bikes hour weekday --pair --plot pair.png";

/// Rank the pairs of predictors that act together, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Interactions {
    #[command(flatten)]
    subject: Subject,
}

impl Question for Interactions {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let results = self.subject.explainer(fit)?.interactions()?;
        if results.iter().all(|result| result.pairs.is_empty()) {
            out.tell(
                "note: no two predictors act together in any draw, so there is nothing to rank or draw",
            );
        } else {
            out.draw(&results[..])?;
        }

        let header = ["variable", "variable2", "strength", "lower", "upper"];
        let mut sheet =
            ByOutput::new(out, &header, fit, results.iter().map(|result| &result.output))?;
        for diagnostics::Interactions { output, pairs, .. } in &results {
            for Interaction { columns: [first, second], strength } in pairs {
                sheet.row(&[first, second, strength], output)?;
            }
        }
        Ok(())
    }
}
