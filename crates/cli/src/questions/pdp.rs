//! `arboleda pdp`: the partial dependence on each column, or on a pair.

use super::explaining::{ByOutput, Curves, Subject, grid_value};
use super::{Answer, Asked, Question};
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
#[derive(clap::Args, serde::Deserialize)]
#[serde(deny_unknown_fields)]
#[command(after_help = HELP)]
pub struct Pdp {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    curves: Curves,
    /// Set two columns together; the picture is a heat map
    #[arg(long)]
    pair: bool,
}

impl Question for Pdp {
    fn answer(&self, asked: &Asked<'_>, out: &mut dyn Answer) -> Result<()> {
        let fit = asked.fit;
        let explainer = self.curves.explainer(&self.subject, fit, out)?;
        if !self.pair {
            let curves = explainer.partial_dependence()?;
            out.draw(&curves[..])?;
            return write_curves(fit, &curves, out);
        }
        let [first, second] = self.curves.columns(fit)[..] else {
            bail!("--pair needs exactly two columns; `arboleda interactions` suggests which");
        };
        let maps = explainer.pair_dependence(first, second)?;
        out.draw(&maps[..])?;
        write_maps(fit, &maps, out)
    }
}

fn write_curves(fit: &Fit, curves: &[Dependence], out: &mut dyn Answer) -> Result<()> {
    let header = ["variable", "value", "mean", "lower", "upper"];
    let mut sheet = ByOutput::new(out, &header, fit, curves.iter().map(|curve| &curve.output))?;
    for Dependence { output, grid, estimates, .. } in curves {
        for (index, at) in estimates.iter().enumerate() {
            sheet.row(&[&grid.column, &grid_value(fit, grid, index), at], output)?;
        }
    }
    Ok(())
}

fn write_maps(fit: &Fit, maps: &[PairDependence], out: &mut dyn Answer) -> Result<()> {
    let header = ["variable", "value", "variable2", "value2", "mean", "lower", "upper"];
    let mut sheet = ByOutput::new(out, &header, fit, maps.iter().map(|map| &map.output))?;
    for PairDependence { output, grids: [first, second], estimates, .. } in maps {
        for ((i, j), at) in estimates.indexed_iter() {
            let (x, y) = (grid_value(fit, first, i), grid_value(fit, second, j));
            sheet.row(&[&first.column, &x, &second.column, &y, at], output)?;
        }
    }
    Ok(())
}
