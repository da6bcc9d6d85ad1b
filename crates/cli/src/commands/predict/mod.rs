//! `arboleda predict`: a fit's mean and intervals for new rows.

mod lines;

use super::outcome;
use crate::output::{Cell, Csv, Plot, note, probability};
use crate::saved::Folder;
use anyhow::{Result, ensure};
use arboleda::table::Chunks;
use arboleda::{Findings, Fit, Quantity, Table, Total};
use indicatif::{ProgressBar, ProgressFinish};
use lines::Lines;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// The rows that are held at once.
const CHUNK_ROWS: usize = 8192;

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
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    folder: Folder,
    /// A CSV, TSV, Parquet or Arrow file with the fit's predictors, in any order
    data: PathBuf,
    /// Copy these columns of the table, such as an id, after row
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    keep: Vec<String>,
    /// Give the total over the rows instead, with intervals that allow for their shared errors
    #[arg(long, conflicts_with_all = ["keep", "quantiles", "times"])]
    total: bool,
    /// Give a total for each value of this column
    #[arg(long, value_name = "COLUMN", requires = "total")]
    by: Option<String>,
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
    #[command(flatten)]
    plot: Plot,
    /// The column that the picture runs along [default: the first of dates, or the first predictor]
    #[arg(long, value_name = "COLUMN", requires = "plot", conflicts_with = "times")]
    along: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.folder.open()?;
        let lines = match &self.times[..] {
            [] => Lines::estimates(&fit, self.variable.as_deref(), &self.quantiles)?,
            times => Lines::Survival(self.response(&fit)?, times),
        };
        let mut chunks = Table::chunks(&self.data, CHUNK_ROWS)?;
        self.check_rows(&fit, &mut chunks)?;
        outcome::note_transform(fit.graph());
        if let Lines::Estimates(Quantity::Mean(response), _) = lines {
            outcome::note_quantile(fit.graph(), fit.graph().variable(response)?);
            outcome::note_censoring(fit.graph());
        }
        if self.out.is_some() || self.plot.file().is_some() || self.total {
            self.use_whole(&fit, &chunks.whole()?)?;
        }
        if self.total {
            return Ok(());
        }

        chunks.rewind()?;
        // On a terminal, the lines themselves show the progress.
        let bar = match io::stdout().is_terminal() {
            true => ProgressBar::hidden(),
            false => ProgressBar::new(chunks.rows() as u64).with_finish(ProgressFinish::AndClear),
        };
        let own = [&["row".into()], &lines.header()[..]].concat();
        let free =
            |name: &String| if own.contains(name) { format!("{name}_kept") } else { name.clone() };
        let header = [&own[..1], &Vec::from_iter(self.keep.iter().map(free)), &own[1..]].concat();
        let mut csv = Csv::new(&Vec::from_iter(header.iter().map(String::as_str)))?;
        for table in chunks {
            let table = table?;
            let kept = self
                .keep
                .iter()
                .map(|name| table.categories(name))
                .collect::<Result<Vec<_>, _>>()?;
            lines.write(&fit, &table, &kept, &mut csv)?;
            bar.inc(table.rows() as u64);
        }
        Ok(csv.finish()?)
    }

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
    fn check_rows(&self, fit: &Fit, chunks: &mut Chunks) -> Result<()> {
        let mut findings = Findings::new(fit);
        for table in chunks {
            let table = table?;
            findings.add(&fit.predict(&table)?);
            self.keep.iter().try_for_each(|name| table.categories(name).map(drop))?;
        }
        findings.notes().iter().for_each(|finding| note(format_args!("note: {finding}")));
        Ok(())
    }

    /// Does what needs all rows at once.
    fn use_whole(&self, fit: &Fit, table: &Table) -> Result<()> {
        let prediction = fit.predict(table)?;
        if let Some(folder) = &self.out {
            prediction.save(folder)?;
            note(format_args!(
                "Saved every draw in {}",
                folder.join("predictions.arrow").display()
            ));
        }
        match (self.plot.file(), &self.times[..]) {
            (None, _) => {}
            (_, []) => self.plot.draw(&fit.forecast(&prediction, self.along.as_deref())?)?,
            (_, times) => self.plot.draw(&prediction.survival(self.response(fit)?, times)?)?,
        }
        if !self.total {
            return Ok(());
        }
        let by = self.by.as_ref().map(|name| table.categories(name)).transpose()?;
        let totals = prediction.totals(self.response(fit)?, by.as_ref())?;
        let class = totals.iter().any(|total| total.class.is_some()).then_some("class");
        let estimates = ["mean", "lower", "upper", "response_lower", "response_upper"];
        let mut csv =
            Csv::new(&[self.by.as_deref().as_slice(), class.as_slice(), &estimates].concat())?;
        for Total { group, class, expected, response, .. } in &totals {
            let labels =
                by.as_ref().map(|_| group).into_iter().chain(class).map(|label| label as &dyn Cell);
            csv.row(&Vec::from_iter(labels.chain([
                expected as &dyn Cell,
                &response.lower,
                &response.upper,
            ])))?;
        }
        Ok(csv.finish()?)
    }
}
