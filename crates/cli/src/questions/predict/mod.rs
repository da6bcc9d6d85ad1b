//! `arboleda predict`: a fit's mean and intervals for new rows.

mod lines;
mod source;

use super::answer::Cell;
use super::{Answer, Asked, Question, outcome};
use crate::output::probability;
use anyhow::{Result, ensure};
use arboleda::{Findings, Fit, Quantity, Table, Total};
use lines::{Lines, Spread};
use source::Source;
use std::path::PathBuf;

const HELP: &str = "\
The CSV has row, mean, lower and upper (the expected response and its interval), then
response_lower and response_upper (the interval of a new observation). A categorical or ordinal fit
has a line for each row and class. An asymmetric Laplace fit gives its quantile.

Examples:
  arboleda predict bikes tomorrow.csv --keep date --plot forecast.png > forecast.csv
  arboleda predict bikes tomorrow.csv --total --by weekday
  arboleda predict survival patients.csv --times 365,730
  arboleda predict bikes tomorrow.csv --out bikes     also every draw, for ArviZ";

/// Predict the rows of a table, as CSV
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Predict {
    /// A CSV, TSV, Parquet or Arrow file with the fit's predictors, in any order
    #[serde(skip)]
    data: PathBuf,
    /// Copy these columns of the table, such as an id, after row
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Give the total over the rows instead, with intervals that allow for their shared errors
    #[arg(long, conflicts_with_all = ["keep", "sd", "quantiles", "times"])]
    total: bool,
    /// Give a total for each value of this column
    #[arg(long, value_name = "COLUMN", requires = "total")]
    by: Option<String>,
    /// Add the standard deviation of a new observation, as response_sd
    #[arg(long, conflicts_with = "times")]
    sd: bool,
    /// Add these quantiles of a new observation, as columns such as q0.9
    #[arg(long, value_name = "P,...", value_delimiter = ',', value_parser = probability)]
    quantiles: Vec<f64>,
    /// Give the probability of lasting beyond each of these times instead, a line for each
    #[arg(
        long,
        alias = "time",
        value_name = "T,...",
        value_delimiter = ',',
        conflicts_with = "quantiles"
    )]
    times: Vec<f64>,
    /// Also write every draw to predictions.arrow in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Predict this variable, such as mu or sigma [default: the expected response]
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
    /// The column that the picture runs along [default: the first of dates, or the first predictor]
    #[arg(long, value_name = "COLUMN", requires = "plot", conflicts_with = "times")]
    along: Option<String>,
}

impl Question for Predict {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let (fit, spread) = (asked.fit, Spread { sd: self.sd, quantiles: &self.quantiles });
        let lines = match &self.times[..] {
            [] => Lines::estimates(fit, self.variable.as_deref(), spread, out)?,
            times => Lines::Survival(self.response(fit)?, times),
        };
        let mut source = Source::new(asked.table.clone(), &self.data)?;
        self.check_rows(fit, &mut source, out)?;
        outcome::note_transform(out, fit.graph());
        if let Lines::Estimates(Quantity::Mean(response), _) = lines {
            outcome::note_quantile(out, fit.graph(), fit.graph().variable(response)?);
            outcome::note_censoring(out, fit.graph());
        }
        if self.out.is_some() || out.wants_figure() || self.total {
            self.use_whole(fit, &source.whole()?, out)?;
        }
        if self.total {
            return Ok(());
        }

        let own = [&["row".into()], &lines.header()[..]].concat();
        let free =
            |name: &String| if own.contains(name) { format!("{name}_kept") } else { name.clone() };
        let header = [&own[..1], &Vec::from_iter(self.keep.iter().map(free)), &own[1..]].concat();
        out.header(&Vec::from_iter(header.iter().map(String::as_str)))?;
        let (mut done, all) = (0, source.rows());
        source.for_each_part(|table| {
            let kept = self.keep.iter().map(|name| table.categories(name));
            lines.write(fit, &table, &kept.collect::<Result<Vec<_>, _>>()?, out)?;
            done += table.rows();
            out.progress(done, all);
            Ok(())
        })
    }
}

impl Predict {
    /// The observed variable that totals and survival are of.
    fn response<'f>(&'f self, fit: &'f Fit) -> Result<&'f str> {
        let Some(name) = &self.variable else { return Ok(fit.response()?.name()) };
        ensure!(
            outcome::observed(fit.graph()).any(|variable| variable.name() == name),
            "--total and --times are of an observed variable, and `{name}` is none"
        );
        Ok(name)
    }

    /// Finds a fault in any row before the long work starts, and before any line is written.
    fn check_rows(&self, fit: &Fit, source: &mut Source, out: &mut dyn Answer) -> Result<()> {
        let mut findings = Findings::new(fit);
        source.for_each_part(|table| {
            findings.add(&fit.predict(&table)?);
            Ok(self.keep.iter().try_for_each(|name| table.categories(name).map(drop))?)
        })?;
        findings.notes().iter().for_each(|finding| out.tell(format_args!("note: {finding}")));
        Ok(())
    }

    /// Does what needs all rows at once.
    fn use_whole(&self, fit: &Fit, table: &Table, out: &mut dyn Answer) -> Result<()> {
        let prediction = fit.predict(table)?;
        if let Some(folder) = &self.out {
            prediction.save(folder)?;
            out.tell(format_args!(
                "Saved every draw in {}",
                folder.join("predictions.arrow").display()
            ));
        }
        match (out.wants_figure(), &self.times[..]) {
            (false, _) => {}
            (_, []) => out.draw(&fit.forecast(&prediction, self.along.as_deref())?)?,
            (_, times) => out.draw(&prediction.survival(self.response(fit)?, times)?)?,
        }
        if !self.total {
            return Ok(());
        }
        let by = self.by.as_ref().map(|name| table.categories(name)).transpose()?;
        let totals = prediction.totals(self.response(fit)?, by.as_ref())?;
        let class = totals.iter().any(|total| total.class.is_some()).then_some("class");
        let estimates = ["mean", "lower", "upper", "response_lower", "response_upper"];
        out.header(&[self.by.as_deref().as_slice(), class.as_slice(), &estimates].concat())?;
        for Total { group, class, expected, response, .. } in &totals {
            let labels =
                by.as_ref().map(|_| group).into_iter().chain(class).map(|label| label as &dyn Cell);
            out.line(&Vec::from_iter(labels.chain([
                expected as &dyn Cell,
                &response.lower,
                &response.upper,
            ])))?;
        }
        Ok(())
    }
}
