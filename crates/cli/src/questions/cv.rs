//! `arboleda cv`: the scores of rows that refits have not seen.

use super::{Answer, Asked, Question, outcome, score};
use anyhow::{Result, anyhow};
use arboleda::{Error, Folds, diagnostics};
use std::path::PathBuf;

const HELP: &str = "\
The model is sampled again for each fold, with the settings of the fit, so this takes about that many
times as long. The CSV is that of `arboleda score`, over all held-out rows. The same rows always give
the same folds.

Examples:
  arboleda cv bikes
  arboleda cv pupils --group school             how well it predicts new schools
  arboleda cv sales --time date                 a backtest: each period from those before it";

/// Score a model by cross-validation, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Cv {
    /// The number of refits
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// Keep the rows that share a value of this column in one fold
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// Predict forward in this column of dates or numbers
    #[arg(long, value_name = "COLUMN", conflicts_with = "group")]
    time: Option<String>,
    /// Take the rows from this table, to split by a column that the model does not use
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    data: Option<PathBuf>,
}

impl Question for Cv {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let folds = self.group.iter().fold(Folds::new(self.folds), Folds::by_group);
        let folds = self.time.iter().fold(folds, Folds::forward_in);
        let folds = asked.any_table(self.data.as_deref())?.iter().fold(folds, Folds::data);
        let found = (asked.cross_validate)(&folds).map_err(|error| match error.downcast_ref() {
            Some(Error::Diagnostics(diagnostics::Error::UnknownColumn { .. })) => {
                anyhow!("{error}. A fit holds only those, so give its table with --data")
            }
            _ => error,
        })?;
        if !found.doubtful.is_empty() {
            let folds = Vec::from_iter(found.doubtful.iter().map(usize::to_string)).join(", ");
            out.tell(format_args!(
                "warning: the draws of fold(s) {folds} are not precise enough for predictions; extend the fit, and try again"
            ));
        }
        outcome::note_transform(out, fit.graph());
        score::write(&found.scores, out)
    }
}
