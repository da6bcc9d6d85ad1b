//! `arboleda predict`: a fit's mean and intervals for new rows.

use crate::output::{Csv, note};
use anyhow::{Result, bail};
use arboleda::model::{Dim, Family, Graph, Role};
use arboleda::ndarray::{ArrayD, ArrayView2};
use arboleda::table::Chunks;
use arboleda::{Band, Fit, Table};
use indicatif::{ProgressBar, ProgressFinish};
use std::io::{self, IsTerminal};
use std::path::PathBuf;

/// The rows that are held at once.
const CHUNK_ROWS: usize = 8192;
/// The most unseen groups that a note names.
const GROUPS_NAMED: usize = 5;

const HELP: &str = "\
The CSV has row, mean, lower and upper (the 94% interval of mu), then response_lower and
response_upper (that of a new observation). A categorical fit has a line for each row and class.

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
    /// The variable to predict, such as a parameter that has a formula of its own
    #[arg(long, value_name = "NAME", default_value = "mu")]
    variable: String,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = Fit::load(&self.fit)?;
        let columns = Columns::new(fit.graph(), &self.variable)?;
        if fit.is_prior() {
            note("note: this fit has draws from the prior, which has not seen the data");
        }

        let mut chunks = Table::chunks(&self.data, CHUNK_ROWS)?;
        check_rows(&fit, &mut chunks)?;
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
    let (inputs, rows) = (fit.graph().inputs(), chunks.rows());
    let mut findings = vec![Findings::default(); inputs.len()];
    for table in chunks {
        let prediction = fit.predict(&table?)?;
        let graph = prediction.graph();
        for ((findings, fitted), new) in findings.iter_mut().zip(inputs).zip(graph.inputs()) {
            findings.missing += new.values().iter().filter(|value| value.is_nan()).count();
            if let Some(known) = fit.graph().levels(fitted)
                && let Some(labels) = graph.levels(new).and_then(Dim::labels)
            {
                let unseen = new.values().iter().filter(|&&code| code >= known.size() as f64);
                unseen.for_each(|&code| findings.count_unseen(&labels[code as usize]));
            }
        }
    }
    for (input, findings) in inputs.iter().zip(findings).filter(|(input, _)| !input.is_observed()) {
        findings.report(input.name(), rows);
    }
    Ok(())
}

/// What is allowed in a column of new rows, but may not be what the user meant.
#[derive(Clone, Default)]
struct Findings {
    missing: usize,
    /// The rows whose group the fit has not seen.
    unseen: usize,
    /// The first of those groups: one more than are named, to tell whether there are more.
    groups: Vec<String>,
}

impl Findings {
    fn count_unseen(&mut self, group: &str) {
        self.unseen += 1;
        if self.groups.len() <= GROUPS_NAMED && !self.groups.iter().any(|seen| seen == group) {
            self.groups.push(group.into());
        }
    }

    fn report(&self, column: &str, rows: usize) {
        if self.missing > 0 {
            note(format_args!("note: `{column}` is missing in {} of {rows} rows", self.missing));
        }
        if self.unseen > 0 {
            let named: Vec<_> =
                self.groups.iter().take(GROUPS_NAMED).map(|group| format!("{group:?}")).collect();
            let more = if self.groups.len() > GROUPS_NAMED { ", ..." } else { "" };
            note(format_args!(
                "note: in {} of {rows} rows `{column}` is a group that the fit has not seen, whose \
                 effect is drawn from the distribution of groups: {}{more}",
                self.unseen,
                named.join(", ")
            ));
        }
    }
}

/// What the CSV says of each row.
struct Columns<'f> {
    variable: &'f str,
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
    fn new(graph: &'f Graph, name: &'f str) -> Result<Self> {
        let variable = graph.variable(name)?;
        let is_per_row = |dims: &[&Dim]| matches!(dims, [dim] if dim.is_rows());
        let mut observed = graph.variables().iter().filter(|v| v.role() == Role::Observed);
        let only = observed.next().filter(|_| observed.next().is_none());
        let response = only.filter(|response| {
            response.family() != Some(Family::Categorical) && is_per_row(&graph.dims_of(response))
        });
        // Without predictors a variable is the same in all rows, and has no axis for them.
        let beside = match graph.dims_of(variable)[..] {
            [outputs, rows] if rows.is_rows() || rows.size() == 1 => {
                let positions = || (0..outputs.size()).map(|output| output.to_string()).collect();
                Beside::Classes(outputs.labels().map_or_else(positions, <[String]>::to_vec))
            }
            ref dims if dims.is_empty() || is_per_row(dims) => {
                response.map_or(Beside::Nothing, |response| Beside::Response(response.name()))
            }
            _ => bail!("`{name}` does not have a value for each row, so it cannot be predicted"),
        };
        Ok(Self { variable: name, beside })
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
                let [bands] = prediction.bands([self.variable])?;
                for (row, band) in rows.zip(by_row(&bands, 1, table)) {
                    csv.row(&[&row, &band.mean, &band.lower, &band.upper])?;
                }
            }
            Beside::Response(response) => {
                let [bands, responses] = prediction.bands([self.variable, response])?;
                for ((row, band), new) in rows.zip(by_row(&bands, 1, table)).zip(responses) {
                    csv.row(&[&row, &band.mean, &band.lower, &band.upper, &new.lower, &new.upper])?;
                }
            }
            Beside::Classes(classes) => {
                let [bands] = prediction.bands([self.variable])?;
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

fn by_row<'b>(bands: &'b ArrayD<Band>, outputs: usize, table: &Table) -> ArrayView2<'b, Band> {
    bands.broadcast((outputs, table.rows())).expect("other shapes are refused")
}
