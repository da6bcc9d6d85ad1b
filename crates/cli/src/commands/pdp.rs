//! `arboleda pdp`: the partial dependence on each column, or on a pair.

use super::explaining::{ByOutput, Curves, Subject, Value};
use crate::output::Plot;
use anyhow::{Result, bail};
use arboleda::Fit;
use arboleda::diagnostics::{Dependence, PairDependence};

const HELP: &str = "\
The CSV has variable, value, mean, lower and upper (the interval) of the expected response; a
model with several outputs adds output. An empty value stands for a missing one.

Examples:
  arboleda pdp bikes --plot pdp.png
  arboleda pdp bikes temperature --at 0.2,0.5,0.8
  arboleda pdp sales date --at 2024-01-31,2024-06-30
  arboleda pdp bikes hour weekday --pair --plot pair.png";

/// The average prediction as a column is set to each of its values, as CSV
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Arguments {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    curves: Curves,
    /// Set two columns together; the picture is a heat map
    #[arg(long)]
    pair: bool,
    #[command(flatten)]
    plot: Plot,
}

impl Arguments {
    pub fn run(self) -> Result<()> {
        let fit = self.subject.load()?;
        let explainer = self.curves.explainer(&self.subject, &fit)?;
        if !self.pair {
            let curves = explainer.partial_dependence()?;
            self.plot.draw(&curves[..])?;
            return write_curves(&fit, &curves);
        }
        let [first, second] = self.curves.columns(&fit)[..] else {
            bail!("--pair needs exactly two columns; `arboleda interactions` suggests which");
        };
        let maps = explainer.pair_dependence(first, second)?;
        self.plot.draw(&maps[..])?;
        write_maps(&fit, &maps)
    }
}

fn write_curves(fit: &Fit, curves: &[Dependence]) -> Result<()> {
    let header = ["variable", "value", "mean", "lower", "upper"];
    let mut csv = ByOutput::new(&header, fit, curves.iter().map(|curve| &curve.output))?;
    for Dependence { output, grid, estimates, .. } in curves {
        for (index, at) in estimates.iter().enumerate() {
            csv.row(&[&grid.column, &Value(fit, grid, index), at], output)?;
        }
    }
    csv.finish()
}

fn write_maps(fit: &Fit, maps: &[PairDependence]) -> Result<()> {
    let header = ["variable", "value", "variable2", "value2", "mean", "lower", "upper"];
    let mut csv = ByOutput::new(&header, fit, maps.iter().map(|map| &map.output))?;
    for PairDependence { output, grids: [first, second], estimates, .. } in maps {
        for ((i, j), at) in estimates.indexed_iter() {
            let (x, y) = (Value(fit, first, i), Value(fit, second, j));
            csv.row(&[&first.column, &x, &second.column, &y, at], output)?;
        }
    }
    csv.finish()
}
