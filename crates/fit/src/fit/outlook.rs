//! What a prediction says beyond each row's mean and interval: totals and survival curves.

use super::{Prediction, flat};
use crate::Result;
use crate::error::SizeLimit;
use arboleda_diagnostics::{Band, Error, SurvivalCurves};
use arboleda_model::{Categories, Dim, Family, Quantity};
use ndarray::{Array2, Array4, Axis, Slice};
use rayon::prelude::*;

const TOTALS: SizeLimit =
    SizeLimit { gibibytes: 4, what: "the draws of these totals", remedy: "use fewer groups" };

/// The sum of an observed variable over some rows. It is taken within each draw, so its interval
/// allows for the errors that the rows share.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Total {
    /// The label of the rows; empty for all rows, and for those whose label is missing.
    pub group: String,
    /// For a response of classes, the one whose rows are counted.
    pub class: Option<String>,
    /// The sum of the expected responses.
    pub expected: Band,
    /// The sum of new observations.
    pub response: Band,
}

impl Prediction {
    /// The axis of an observed variable, which must have a single value in each row.
    pub(crate) fn rows_of(&self, observed: &str) -> Result<&Dim> {
        match self.graph.dims_of(self.graph.variable(observed)?)[..] {
            [rows] if rows.is_rows() => Ok(rows),
            _ => {
                Err(Error::Question(format!("`{observed}` does not have one value in each row"))
                    .into())
            }
        }
    }

    pub(crate) fn rows_of_numbers(&self, observed: &str, task: &str) -> Result<usize> {
        if self.graph.variable(observed)?.family().is_some_and(Family::has_classes) {
            return Err(Error::Question(format!(
                "`{observed}` has classes, and {task} needs numbers"
            ))
            .into());
        }
        self.rows_of(observed).map(Dim::size)
    }

    /// The total of an observed variable over all rows, or over those of each label in `by`. Every
    /// row counts once. Of classes, it is the number of rows in each.
    pub fn totals(&self, observed: &str, by: Option<&Categories>) -> Result<Vec<Total>> {
        let (rows, quantities) =
            (self.rows_of(observed)?.size(), [Quantity::Mean(observed), Quantity::Value(observed)]);
        let dims = quantities[0].dims(&self.graph)?;
        let classes = (dims.len() > 1).then(|| super::labels(&dims[..1]));
        let mut groups = by.map_or(Vec::new(), |by| by.levels.clone());
        let codes = by.map_or(vec![None; rows], |by| by.codes.clone());
        if codes.len() != rows || codes.iter().flatten().any(|&code| code as usize >= groups.len())
        {
            return Err(Error::Question(format!(
                "the totals need a label for each of the {rows} rows"
            ))
            .into());
        }
        let unlabelled = groups.len();
        groups.extend(codes.contains(&None).then(String::new));
        let (draws, width) = (self.chains.draws.len(), classes.as_ref().map_or(1, Vec::len));
        TOTALS.check(draws, 2 * groups.len() * width)?;

        let mut sums = Array4::<f64>::zeros((groups.len(), width, 2, draws));
        self.for_each_chunk(&quantities, |chunk| {
            let (means, values) = (flat(&chunk.values[0]), flat(&chunk.values[1]));
            for (draw, (means, values)) in means.rows().into_iter().zip(values.rows()).enumerate() {
                for (at, (&value, code)) in
                    values.iter().zip(&codes[chunk.rows.clone()]).enumerate()
                {
                    let group = code.map_or(unlabelled, |code| code as usize);
                    (0..width).for_each(|class| {
                        sums[[group, class, 0, draw]] += means[class * values.len() + at]
                    });
                    let (class, added) =
                        if classes.is_some() { (value as usize, 1.0) } else { (0, value) };
                    sums[[group, class, 1, draw]] += added;
                }
            }
            Ok(())
        })?;
        let total = |at: usize| {
            let (group, class) = (at / width, at % width);
            let [expected, response] = [0, 1].map(|kind| {
                Band::of(
                    (0..draws).map(|draw| sums[[group, class, kind, draw]]).collect(),
                    self.interval,
                )
            });
            Total {
                group: groups[group].clone(),
                class: classes.as_ref().map(|all| all[class].clone()),
                expected,
                response,
            }
        };
        Ok(self.chains.install(|| (0..groups.len() * width).into_par_iter().map(total).collect()))
    }

    /// The probability that an observed variable outlasts each of these times, in each row.
    pub fn survival(&self, observed: &str, times: &[f64]) -> Result<SurvivalCurves> {
        let (rows, mut graph) = (self.rows_of(observed)?.size(), self.graph.clone());
        let names = times
            .iter()
            .map(|&time| graph.expose_survival(observed, time))
            .collect::<Result<Vec<_>, _>>()?;
        let quantities = Vec::from_iter(names.iter().map(|name| Quantity::Value(name)));
        let (exposed, unset) =
            (self.with_graph(graph), Band { mean: f64::NAN, lower: f64::NAN, upper: f64::NAN });
        let mut survival = Array2::from_elem((rows, times.len()), unset);
        exposed.for_each_chunk(&quantities, |chunk| {
            for (mut column, values) in survival.axis_iter_mut(Axis(1)).zip(&chunk.values) {
                // Without predictors, one band serves all rows.
                let bands =
                    self.chains.install(|| Band::of_each_holding(flat(values), self.interval));
                let own = if values.ndim() == 2 { 0..rows } else { chunk.rows.clone() };
                column.slice_axis_mut(Axis(0), Slice::from(own)).assign(&ndarray::aview1(&bands));
            }
            Ok(())
        })?;
        Ok(SurvivalCurves {
            name: observed.into(),
            times: times.to_vec(),
            survival,
            probability: self.interval,
        })
    }
}
