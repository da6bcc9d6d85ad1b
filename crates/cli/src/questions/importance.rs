//! `arboleda importance`: the predictors from best to worst, and how many are enough.

use super::explaining::{ByOutput, Subject};
use super::{Answer, Asked, Question};
use anyhow::Result;
use arboleda::diagnostics::{ImportanceStep, Order};

const HELP: &str = "\
The CSV has variable, r2, lower, upper and inclusion, best first; a model with several outputs adds
output. r2 is the squared correlation of the full model with the trees pruned to this predictor and
those above it, with its interval. inclusion is the predictor's share of the splits.

Example:
  arboleda importance bikes --method backward --plot importance.png";

/// Rank the predictors, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Importance {
    #[command(flatten)]
    subject: Subject,
    /// How to order the predictors
    #[arg(long, value_enum, default_value = "count")]
    method: Method,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Method {
    /// By their share of the splits
    Count,
    /// By dropping, one at a time, the predictor whose loss costs least
    Backward,
}

impl Question for Importance {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let results = self.subject.explainer(fit)?.importance(match self.method {
            Method::Count => Order::Count,
            Method::Backward => Order::Backward,
        })?;
        out.draw(&results[..])?;

        let header = ["variable", "r2", "lower", "upper", "inclusion"];
        let mut sheet =
            ByOutput::new(out, &header, fit, results.iter().map(|result| &result.output))?;
        for result in &results {
            for ImportanceStep { column, r2, inclusion } in &result.steps {
                sheet.row(&[column, r2, &inclusion.mean], &result.output)?;
            }
        }
        for result in &results {
            let (output, enough, all) =
                (result.output.escape_debug(), result.sufficient().len(), result.steps.len());
            let r2 = result.reference.mean;
            out.tell(format_args!(
                "note: `{output}` needs {enough} of {all} predictors to come close to its own r2, {r2:.3}"
            ));
        }
        Ok(())
    }
}
