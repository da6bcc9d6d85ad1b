//! `arboleda predict`: a fit's mean and intervals for new rows.

use super::outcome;
use crate::output::{Csv, note};
use crate::saved;
use anyhow::{Result, bail};
use arboleda::model::{Dim, Family, Graph, Variable};
use arboleda::ndarray::{ArrayD, ArrayView2};
use arboleda::table::Chunks;
use arboleda::{Band, Findings, Fit, Quantity, Table};
use indicatif::{ProgressBar, ProgressFinish};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// The rows that are held at once.
const CHUNK_ROWS: usize = 8192;

const HELP: &str = "\
The CSV has row, mean, lower and upper (the expected response and its 94% interval), then
response_lower and response_upper (the interval of a new observation). A categorical or ordinal fit
has a line for each row and class. An asymmetric Laplace fit gives its quantile.

Examples:
  arboleda predict bikes tomorrow.csv > forecast.csv
  arboleda predict bikes tomorrow.csv --out bikes     also every draw, for ArviZ";

/// Predict the rows of a table, as CSV
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    /// The folder of a fit
    #[arg(value_name = "DIR")]
    fit: PathBuf,
    /// A CSV, TSV, Parquet or Arrow file with the fit's predictors, in any order
    data: PathBuf,
    /// Also write every draw to predictions.arrow in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Predict this variable, such as mu or sigma [default: the expected response]
    #[arg(long, value_name = "NAME")]
    variable: Option<String>,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = saved::open(&self.fit)?;
        let columns = Columns::new(fit.graph(), self.variable.as_deref())?;

        let mut chunks = Table::chunks(&self.data, CHUNK_ROWS)?;
        check_rows(&fit, &mut chunks)?;
        outcome::note_transform(fit.graph());
        if let Quantity::Mean(response) = columns.quantity {
            outcome::note_quantile(fit.graph(), fit.graph().variable(response)?);
        }
        if let Some(folder) = &self.out {
            fit.predict(&chunks.whole()?)?.save(folder)?;
            note(format_args!(
                "Saved every draw in {}",
                folder.join("predictions.arrow").display()
            ));
        }

        chunks.rewind()?;
        // On a terminal, the lines themselves show the progress.
        let bar = match io::stdout().is_terminal() {
            true => ProgressBar::hidden(),
            false => ProgressBar::new(chunks.rows() as u64).with_finish(ProgressFinish::AndClear),
        };
        let mut csv = Csv::new(columns.header())?;
        for table in chunks {
            let table = table?;
            columns.write(&fit, &table, &mut csv)?;
            bar.inc(table.rows() as u64);
        }
        Ok(csv.finish()?)
    }
}

/// Finds a fault in any row before the long work starts, and before any line is written.
fn check_rows(fit: &Fit, chunks: &mut Chunks) -> Result<()> {
    let mut findings = Findings::new(fit);
    for table in chunks {
        findings.add(&fit.predict(&table?)?);
    }
    findings.notes().iter().for_each(|finding| note(format_args!("note: {finding}")));
    Ok(())
}

/// What the CSV says of each row.
struct Columns<'f> {
    quantity: Quantity<'f>,
    beside: Beside<'f>,
}

enum Beside<'f> {
    Nothing,
    /// The interval of this observed variable.
    Response(&'f str),
    /// The variable has a value for each of these.
    Classes(Vec<String>),
}

impl<'f> Columns<'f> {
    fn new(graph: &'f Graph, name: Option<&'f str>) -> Result<Self> {
        let observed: Vec<_> = outcome::observed(graph).collect();
        let is_observed = |name| observed.iter().any(|variable| variable.name() == name);
        let quantity = match name {
            Some(name) if is_observed(name) => Quantity::Mean(name),
            Some(name) => Quantity::Value(name),
            None => default_quantity(graph, &observed)?,
        };
        let response = match (quantity, &observed[..]) {
            (Quantity::Mean(name), _) => Some(graph.variable(name)?),
            (_, &[only]) => Some(only),
            _ => None,
        };
        let is_per_row = |dims: &[&Dim]| matches!(dims, [dim] if dim.is_rows());
        let response = response.filter(|response| {
            !response.family().is_some_and(Family::has_classes)
                && is_per_row(&graph.dims_of(response))
        });
        // Without predictors a variable is the same in all rows, and has no axis for them.
        let beside = match quantity.dims(graph)?[..] {
            [outputs, rows] if rows.is_rows() || rows.size() == 1 => {
                let positions = || (0..outputs.size()).map(|output| output.to_string()).collect();
                Beside::Classes(outputs.labels().map_or_else(positions, <[String]>::to_vec))
            }
            ref dims if dims.is_empty() || is_per_row(dims) => {
                response.map_or(Beside::Nothing, |response| Beside::Response(response.name()))
            }
            _ => bail!(
                "`{}` does not have a value for each row, so it cannot be predicted",
                quantity.variable()
            ),
        };
        Ok(Self { quantity, beside })
    }

    fn header(&self) -> &'static [&'static str] {
        match self.beside {
            Beside::Nothing => &["row", "mean", "lower", "upper"],
            Beside::Response(_) => {
                &["row", "mean", "lower", "upper", "response_lower", "response_upper"]
            }
            Beside::Classes(_) => &["row", "class", "mean", "lower", "upper"],
        }
    }

    fn write(&self, fit: &Fit, table: &Table, csv: &mut Csv) -> Result<()> {
        let (prediction, rows) = (fit.predict(table)?, table.row_numbers());
        match &self.beside {
            Beside::Nothing => {
                let [bands] = prediction.bands_of([self.quantity])?;
                for (row, band) in rows.zip(by_row(&bands, 1, table)) {
                    csv.row(&[&row, &band.mean, &band.lower, &band.upper])?;
                }
            }
            Beside::Response(response) => {
                let [bands, responses] =
                    prediction.bands_of([self.quantity, Quantity::Value(response)])?;
                for ((row, band), new) in rows.zip(by_row(&bands, 1, table)).zip(responses) {
                    csv.row(&[&row, &band.mean, &band.lower, &band.upper, &new.lower, &new.upper])?;
                }
            }
            Beside::Classes(classes) => {
                let [bands] = prediction.bands_of([self.quantity])?;
                for (row, bands) in rows.zip(by_row(&bands, classes.len(), table).columns()) {
                    for (class, band) in classes.iter().zip(bands) {
                        csv.row(&[&row, class, &band.mean, &band.lower, &band.upper])?;
                    }
                }
            }
        }
        Ok(())
    }
}

/// The expected value of the only observed variable or, among several, of the one that `mu` feeds.
fn default_quantity<'f>(graph: &'f Graph, observed: &[&'f Variable]) -> Result<Quantity<'f>> {
    if let [only] = observed {
        return Ok(Quantity::Mean(only.name()));
    }
    let Ok(mu) = graph.variable("mu") else {
        bail!(
            "the model has {} observed variables, so --variable must say what to predict",
            observed.len()
        );
    };
    if let [response] = graph.observed_from(mu)[..] {
        note(format_args!(
            "note: of several responses, this is `{}`; --variable takes another",
            response.name()
        ));
        return Ok(Quantity::Mean(response.name()));
    }
    note("note: the model has no single response, so these are values of `mu`");
    Ok(Quantity::Value("mu"))
}

fn by_row<'b>(bands: &'b ArrayD<Band>, outputs: usize, table: &Table) -> ArrayView2<'b, Band> {
    bands.broadcast((outputs, table.rows())).expect("other shapes are refused")
}
