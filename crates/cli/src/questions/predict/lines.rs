//! The lines that `predict` writes for each row.

use crate::questions::answer::Cell;
use crate::questions::{Answer, outcome};
use anyhow::{Result, bail};
use arboleda::model::{Dim, Family, Variable};
use arboleda::ndarray::{ArrayD, ArrayView2};
use arboleda::{Band, Categories, Fit, Quantity, Table};

/// What the table says of each row.
pub enum Lines<'f> {
    Estimates(Quantity<'f>, Beside<'f>),
    /// The survival of this observed variable at each time.
    Survival(&'f str, &'f [f64]),
}

pub enum Beside<'f> {
    Nothing,
    /// The interval of this observed variable, and more about it.
    Response(&'f str, Spread<'f>),
    /// The variable has a value for each of these.
    Classes(Vec<String>),
}

/// What else is asked about a new observation.
#[derive(Clone, Copy)]
pub struct Spread<'f> {
    pub sd: bool,
    pub quantiles: &'f [f64],
}

impl<'f> Lines<'f> {
    pub fn estimates(
        fit: &'f Fit,
        name: Option<&'f str>,
        spread: Spread<'f>,
        out: &mut dyn Answer,
    ) -> Result<Self> {
        let graph = fit.graph();
        let observed: Vec<_> = outcome::observed(graph).collect();
        let is_observed = |name| observed.iter().any(|variable| variable.name() == name);
        let quantity = match name {
            Some(name) if is_observed(name) => Quantity::Mean(name),
            Some(name) => Quantity::Value(name),
            None => default_quantity(fit, &observed, out)?,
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
            ref dims if dims.is_empty() || is_per_row(dims) => response
                .map_or(Beside::Nothing, |response| Beside::Response(response.name(), spread)),
            _ => bail!(
                "`{}` does not have a value for each row, so it cannot be predicted",
                quantity.variable()
            ),
        };
        if (spread.sd || !spread.quantiles.is_empty()) && !matches!(beside, Beside::Response(..)) {
            bail!("each of --sd and --quantiles needs a response with a number in each row");
        }
        Ok(Self::Estimates(quantity, beside))
    }

    /// That of the columns after `row` and the kept ones.
    pub fn header(&self) -> Vec<String> {
        let (before, after): (&[&str], &[&str]) = match self {
            Self::Survival(..) => (&["time"], &[]),
            Self::Estimates(_, Beside::Nothing) => (&[], &[]),
            Self::Estimates(_, Beside::Response(..)) => {
                (&[], &["response_lower", "response_upper"])
            }
            Self::Estimates(_, Beside::Classes(_)) => (&["class"], &[]),
        };
        let mut header = Vec::from_iter(
            [before, &["mean", "lower", "upper"], after].concat().into_iter().map(String::from),
        );
        if let Self::Estimates(_, Beside::Response(_, spread)) = self {
            header.extend(spread.sd.then(|| "response_sd".into()));
            header.extend(spread.quantiles.iter().map(|share| format!("q{share}")));
        }
        header
    }

    pub fn write(
        &self,
        fit: &Fit,
        table: &Table,
        kept: &[Categories],
        out: &mut dyn Answer,
    ) -> Result<()> {
        let (prediction, numbers) = (fit.predict(table)?, Vec::from_iter(table.row_numbers()));
        let mut line = |row: usize, cells: &[&dyn Cell]| {
            let label = |Categories { levels, codes }: &'_ Categories| {
                codes[row].map_or(String::new(), |code| levels[code as usize].clone())
            };
            let labels = Vec::from_iter(kept.iter().map(label));
            let start = std::iter::once(&numbers[row] as &dyn Cell)
                .chain(labels.iter().map(|label| label as _));
            out.line(&Vec::from_iter(start.chain(cells.iter().copied())))
        };
        match self {
            Self::Survival(response, times) => {
                for ((row, time), band) in
                    prediction.survival(response, times)?.survival.indexed_iter()
                {
                    line(row, &[&times[time], band])?;
                }
            }
            Self::Estimates(quantity, Beside::Nothing) => {
                let [bands] = prediction.bands_of([*quantity])?;
                by_row(&bands, 1, table)
                    .iter()
                    .enumerate()
                    .try_for_each(|(row, band)| line(row, &[band]))?;
            }
            Self::Estimates(
                quantity,
                Beside::Response(response, Spread { sd, quantiles: shares }),
            ) => {
                let ([bands, responses], spread) =
                    prediction.bands_with_spread(*quantity, response, (*sd, shares))?;
                for (row, (band, new)) in by_row(&bands, 1, table).iter().zip(responses).enumerate()
                {
                    let mut cells: Vec<&dyn Cell> = vec![band, &new.lower, &new.upper];
                    cells.extend(spread.sds.iter().map(|all| &all[row] as &dyn Cell));
                    cells.extend(spread.quantiles.row(row).into_iter().map(|at| at as &dyn Cell));
                    line(row, &cells)?;
                }
            }
            Self::Estimates(quantity, Beside::Classes(classes)) => {
                let [bands] = prediction.bands_of([*quantity])?;
                for ((row, class), band) in by_row(&bands, classes.len(), table).t().indexed_iter()
                {
                    line(row, &[&classes[class], band])?;
                }
            }
        }
        Ok(())
    }
}

/// The expected value of the fit's response, or else `mu`.
fn default_quantity<'f>(
    fit: &'f Fit,
    observed: &[&'f Variable],
    out: &mut dyn Answer,
) -> Result<Quantity<'f>> {
    match (fit.response(), observed.len()) {
        (Ok(only), 1) => Ok(Quantity::Mean(only.name())),
        (Ok(response), _) => {
            out.tell(format_args!(
                "note: of several responses, this is `{}`; --variable takes another",
                response.name()
            ));
            Ok(Quantity::Mean(response.name()))
        }
        (_, count) if fit.graph().variable("mu").is_err() => {
            bail!(
                "the model has {count} observed variables, so --variable must say what to predict"
            )
        }
        _ => {
            out.tell("note: the model has no single response, so these are values of `mu`");
            Ok(Quantity::Value("mu"))
        }
    }
}

fn by_row<'b>(bands: &'b ArrayD<Band>, outputs: usize, table: &Table) -> ArrayView2<'b, Band> {
    bands.broadcast((outputs, table.rows())).expect("other shapes are refused")
}
