//! `arboleda score`: how well a fit predicts rows whose response is known.

use super::{Answer, Asked, Question, outcome};
use anyhow::Result;
use arboleda::Scores;
use std::path::PathBuf;

const HELP: &str = "\
The CSV has metric, value and se. log_density is the mean over the rows, and higher is better. Numbers
and counts add rmse, crps and the coverage of the intervals; classes add brier and auc; and censored
times add concordance.

Example:
  arboleda score bikes next-year.csv";

/// Score a fit's predictions on a table that has the response, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Score {
    /// A CSV, TSV, Parquet or Arrow file with the fit's predictors and its response
    #[serde(skip)]
    data: PathBuf,
}

impl Question for Score {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let (fit, table) = (asked.fit, asked.table(&self.data)?);
        let scores = fit.score(&table)?;
        if let left_out @ 1.. = table.rows() - scores.rows {
            out.tell(format_args!(
                "note: {left_out} of {} rows have no response or no weight, and are left out",
                table.rows()
            ));
        }
        outcome::note_transform(out, fit.graph());
        write(&scores, out)
    }
}

pub(super) fn write(scores: &Scores, out: &mut dyn Answer) -> Result<()> {
    out.header(&["metric", "value", "se"])?;
    for metric in &scores.metrics {
        out.line(&[&metric.name, &metric.value, &metric.se])?;
    }
    Ok(())
}
