//! `arboleda effect`: how much the response changes with one column.

use super::answer::Cell;
use super::explaining::ByOutput;
use super::{Answer, Asked, Question, outcome};
use anyhow::Result;
use arboleda::Contrast;
use arboleda::diagnostics::{self, Breakdown};
use std::path::PathBuf;

const HELP: &str = "\
The column is set to each of two values in every row, and the average expected responses are compared.
By default a category or a 0/1 column goes from its reference to each other level, and a number from
its first quartile to its third.

The CSV has variable, from, to, mean, lower, upper and probability_positive, which for a ratio is the
probability that it is above 1. --by and --each-row put a column first. Classes and --times add output.

Examples:
  arboleda effect trial treated --interval 0.95
  arboleda effect trial treated --where treated=1             on the treated
  arboleda effect trial treated --by sex --plot effect.png
  arboleda effect claims age --from 25 --to 45 --rate --ratio
  arboleda effect survival arm --times 365,1825";

/// The difference or the ratio that a column makes to the response, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Effect {
    /// The column to change
    column: String,
    /// The number, date or label to start from
    #[arg(long, value_name = "A", allow_hyphen_values = true)]
    from: Option<String>,
    /// The one to go to
    #[arg(long, value_name = "B", allow_hyphen_values = true)]
    to: Option<String>,
    /// Divide the two averages, rather than subtract them
    #[arg(long)]
    ratio: bool,
    /// Compare rates: the expected total over the total exposure of an offset
    #[arg(long, conflicts_with = "times")]
    rate: bool,
    /// Compare the survival at each of these times, and the restricted mean up to it
    #[arg(long, alias = "time", value_name = "T,...", value_delimiter = ',')]
    times: Vec<f64>,
    /// Give an effect for each value of this column, or for each quarter if it has many
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    /// Give an effect for each row
    #[arg(long, conflicts_with = "by")]
    each_row: bool,
    /// Keep only the rows that have this value; may be repeated
    #[arg(long = "where", value_name = "COLUMN=VALUE", value_parser = condition)]
    conditions: Vec<(String, String)>,
    /// Take the rows of this table, whose other columns may then serve --by and --where
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    data: Option<PathBuf>,
    /// Give the effect on this variable, such as sigma [default: the expected response]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["times", "rate"])]
    variable: Option<String>,
    /// Use at most this many draws, evenly spaced [default: all]
    #[arg(long, value_name = "N")]
    draws: Option<usize>,
}

fn condition(text: &str) -> Result<(String, String), &'static str> {
    let (column, value) = text.split_once('=').ok_or("it must be like treated=1")?;
    Ok((column.trim().into(), value.trim().into()))
}

impl Question for Effect {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let found = fit.effect(&self.contrast(asked)?)?;
        outcome::note_transform(out, fit.graph());
        if self.variable.is_none() && self.times.is_empty() {
            outcome::observed(fit.graph())
                .for_each(|response| outcome::note_quantile(out, fit.graph(), response));
            outcome::note_censoring(out, fit.graph());
        }
        out.draw(&found)?;

        let first = match &found.breakdown {
            Breakdown::None => None,
            Breakdown::Column(column) => Some(column.as_str()),
            Breakdown::Row => Some("row"),
        };
        let header = ["variable", "from", "to", "mean", "lower", "upper", "probability_positive"];
        let header = [first.as_slice(), &header].concat();
        let mut sheet =
            ByOutput::of_outputs(out, &header, found.effects.iter().map(|effect| &effect.output))?;
        for diagnostics::Effect {
            output, group, from, to, estimate, probability_positive, ..
        } in &found.effects
        {
            let cells: [&dyn Cell; _] =
                [group, &found.column, from, to, estimate, probability_positive];
            sheet.row(&cells[usize::from(first.is_none())..], output)?;
        }
        Ok(())
    }
}

impl Effect {
    fn contrast(&self, asked: &Asked<'_>) -> Result<Contrast> {
        let mut contrast = Contrast::new(&self.column).times(&*self.times);
        contrast = self.from.iter().fold(contrast, Contrast::from);
        contrast = self.to.iter().fold(contrast, Contrast::to);
        contrast = self.by.iter().fold(contrast, Contrast::by);
        contrast = self.variable.iter().fold(contrast, Contrast::on);
        contrast = self.draws.into_iter().fold(contrast, Contrast::draws);
        contrast =
            self.conditions.iter().fold(contrast, |all, (column, value)| all.among(column, value));
        contrast = asked.any_table(self.data.as_deref())?.iter().fold(contrast, Contrast::data);
        let switches: [(bool, fn(_) -> _); _] = [
            (self.ratio, Contrast::ratio),
            (self.rate, Contrast::rate),
            (self.each_row, Contrast::each_row),
        ];
        Ok(switches
            .into_iter()
            .filter(|(is_on, _)| *is_on)
            .fold(contrast, |all, (_, switch)| switch(all)))
    }
}
