//! `arboleda shapley`: what each column adds to the prediction of single rows.

use super::explaining::{ByOutput, Subject};
use crate::output::{Plot, note};
use anyhow::Result;
use arboleda::diagnostics::Shapley;
use arboleda::{Rows, Table};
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
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    /// A table with the rows to explain [default: the fitted rows]
    data: Option<PathBuf>,
    /// Take only these rows
    #[arg(long, value_name = "ROW,...", value_delimiter = ',')]
    rows: Vec<NonZeroUsize>,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.subject.load()?;
        let table = self.data.map(Table::read).transpose()?;
        let prediction = table.map(|table| fit.predict(&table)).transpose()?;
        let explainer =
            self.subject.narrow(fit.explainer_of(prediction.as_ref().unwrap_or(fit.fitted()))?);
        let results = explainer.shapley(match &self.rows[..] {
            [] => Rows::All,
            chosen => Rows::Chosen(chosen.iter().map(|row| row.get() - 1).collect()),
        })?;
        self.plot.draw(&results[..])?;

        let header = ["row", "variable", "mean", "lower", "upper"];
        let mut csv = ByOutput::of_outputs(&header, results.iter().map(|result| &result.output))?;
        for Shapley { output, label, rows, columns, values, baseline, .. } in &results {
            note(format_args!(
                "note: the values add to {label}, whose mean over the fitted rows is {}",
                baseline.mean
            ));
            for ((row, column), value) in values.indexed_iter() {
                csv.row(&[&(rows[row] + 1), &columns[column], value], output)?;
            }
        }
        csv.finish()
    }
}
