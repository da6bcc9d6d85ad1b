//! `arboleda score`: how well a fit predicts rows whose response is known.

use super::outcome;
use crate::output::{Csv, note};
use crate::saved::Folder;
use anyhow::Result;
use arboleda::{Scores, Table};
use std::path::PathBuf;

const HELP: &str = "\
The CSV has metric, value and se. log_density is the mean over the rows, and higher is better. Numbers
and counts add rmse, crps and the coverage of the intervals; classes add brier and auc; and censored
times add concordance.

Example:
  arboleda score bikes next-year.csv";

/// Score a fit's predictions on a table that has the response, as CSV
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    /// A CSV, TSV, Parquet or Arrow file with the fit's predictors and its response
    data: PathBuf,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let (fit, table) = (self.folder.open()?, Table::read(&self.data)?);
        let scores = fit.score(&table)?;
        if let left_out @ 1.. = table.rows() - scores.rows {
            note(format_args!(
                "note: {left_out} of {} rows have no response or no weight, and are left out",
                table.rows()
            ));
        }
        outcome::note_transform(fit.graph());
        write(&scores)
    }
}

pub fn write(scores: &Scores) -> Result<()> {
    let mut csv = Csv::new(&["metric", "value", "se"])?;
    for metric in &scores.metrics {
        csv.row(&[&metric.name, &metric.value, &metric.se])?;
    }
    Ok(csv.finish()?)
}
