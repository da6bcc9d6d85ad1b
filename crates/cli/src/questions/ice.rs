//! `arboleda ice`: how single rows would change with each column.

use super::answer::Cell;
use super::explaining::{ByOutput, Curves, Subject, grid_value};
use super::{Answer, Asked, Question};
use anyhow::Result;
use arboleda::diagnostics::{self, Band, Interval, Rows};
use std::num::NonZeroUsize;

const HELP: &str = "\
The CSV has variable, row, value and mean (the expected response). --interval adds lower and upper,
and a model with several outputs adds output. Rows count from 1, among those that were fitted. The
picture draws up to 100 of them, and the intervals of up to 10.

Examples:
  arboleda ice bikes hour --plot ice.png
  arboleda ice bikes temperature --rows 3,14,159 --centred --interval 0.9";

/// The prediction for single rows as a column is set to each of its values, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Ice {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    curves: Curves,
    /// Take these rows
    #[arg(long, value_name = "ROW,...", value_delimiter = ',', conflicts_with = "sample")]
    rows: Vec<NonZeroUsize>,
    /// Take at most this many rows, at random but always the same
    #[arg(long, value_name = "N", default_value_t = 1000)]
    sample: usize,
    /// Shift each curve to start at zero
    #[arg(long, alias = "centered")]
    centred: bool,
}

impl Question for Ice {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let rows = match &self.rows[..] {
            [] => Rows::Sample(self.sample),
            chosen => Rows::Chosen(chosen.iter().map(|row| row.get() - 1).collect()),
        };
        let explainer = self.curves.explainer(&self.subject, fit, out)?;
        let results = match (asked.wants_intervals, self.centred) {
            (true, centred) => explainer.ice_with_intervals(rows, centred)?,
            (false, true) => {
                explainer.ice(rows)?.into_iter().map(diagnostics::Ice::centred).collect()
            }
            (false, false) => explainer.ice(rows)?,
        };
        out.draw(&results[..])?;
        let has_more_rows =
            fit.graph().dims().iter().any(|dim| dim.is_rows() && dim.size() > self.sample);
        if self.rows.is_empty() && has_more_rows {
            out.tell(format_args!(
                "note: these are {} of the rows; --sample takes more",
                self.sample
            ));
        }

        let header = ["variable", "row", "value", "mean", "lower", "upper"];
        let header = &header[..if asked.wants_intervals { 6 } else { 4 }];
        let mut sheet = ByOutput::new(out, header, fit, results.iter().map(|ice| &ice.output))?;
        for diagnostics::Ice { output, grid, rows, curves, intervals, .. } in &results {
            for ((curve, index), &mean) in curves.indexed_iter() {
                let interval = intervals.as_ref().map(|all| all[[curve, index]]);
                let band = interval.map(|Interval { lower, upper }| Band { mean, lower, upper });
                let estimate = band.as_ref().map_or(&mean as &dyn Cell, |band| band);
                sheet.row(
                    &[&grid.column, &(rows[curve] + 1), &grid_value(fit, grid, index), estimate],
                    output,
                )?;
            }
        }
        Ok(())
    }
}
