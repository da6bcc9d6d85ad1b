//! `arboleda shapley`: what each column adds to the prediction of single rows.

use super::explaining::{ByOutput, Subject};
use super::{Answer, Asked, Question};
use anyhow::Result;
use arboleda::{Rows, diagnostics};
use std::num::NonZeroUsize;
use std::path::PathBuf;

const HELP: &str = "\
The CSV has row, variable, mean, lower and upper, on the link scale; a model with several outputs adds
output. The values of a row add up to its linear predictor, less the mean of that over the fitted rows.
Rows count from 1: in DATA, or else among those that were fitted.

Examples:
  arboleda shapley bikes --rows 3,14 --plot why.png
  arboleda shapley bikes tomorrow.csv";

/// Split each row's prediction among the columns, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Shapley {
    #[command(flatten)]
    subject: Subject,
    /// A table with the rows to explain [default: the fitted rows]
    #[serde(skip)]
    data: Option<PathBuf>,
    /// Take only these rows
    #[arg(long, value_name = "ROW,...", value_delimiter = ',')]
    rows: Vec<NonZeroUsize>,
}

impl Question for Shapley {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let table = asked.any_table(self.data.as_deref())?;
        let prediction = table.map(|table| fit.predict(&table)).transpose()?;
        let explainer =
            self.subject.narrow(fit.explainer_of(prediction.as_ref().unwrap_or(fit.fitted()))?);
        let results = explainer.shapley(match &self.rows[..] {
            [] => Rows::All,
            chosen => Rows::Chosen(chosen.iter().map(|row| row.get() - 1).collect()),
        })?;
        out.draw(&results[..])?;

        for diagnostics::Shapley { label, baseline, .. } in &results {
            out.tell(format_args!(
                "note: the values add to {label}, whose mean over the fitted rows is {}",
                baseline.mean
            ));
        }

        let header = ["row", "variable", "mean", "lower", "upper"];
        let mut sheet =
            ByOutput::of_outputs(out, &header, results.iter().map(|result| &result.output))?;
        for diagnostics::Shapley { output, rows, columns, values, .. } in &results {
            for ((row, column), value) in values.indexed_iter() {
                sheet.row(&[&(rows[row] + 1), &columns[column], value], output)?;
            }
        }
        Ok(())
    }
}
