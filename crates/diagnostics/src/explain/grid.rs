//! The values that a column is set to.

use std::collections::HashSet;

use arboleda_model::{ColumnKind, Dim, Graph, Input};

use super::outputs::{Targets, predictors_of};
use super::{Chosen, Explainer, all_barts, distinct};
use crate::Error;

/// A column of whole numbers gets all its values up to this many.
const MAX_WHOLE_VALUES: usize = 50;
/// Groups with more levels are left out by default, since each level takes a pass over the rows.
const MAX_GROUPS: usize = 50;
const MAX_POINTS: usize = 1000;

/// The values that a column is set to.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// The name of the column.
    pub column: String,
    /// Whether it holds numbers, dates or categories.
    pub kind: ColumnKind,
    /// Numbers, days since 1970, or positions in `levels`. NaN is a missing value, and comes last
    /// unless the grid is the user's own.
    pub values: Vec<f64>,
    /// The labels of a category, and otherwise none.
    pub levels: Vec<String>,
    /// The time zone in which to show dates, if they have one.
    pub zone: Option<String>,
}

impl Chosen {
    /// Coded like [`Grid::values`], for a column that has these `levels` or none.
    fn values(&self, column: &str, levels: &[String]) -> Result<Vec<f64>, Error> {
        let refuse = |problem| Err(Error::Grid { column: column.into(), problem });
        let position = |label: &String| match levels.iter().position(|level| level == label) {
            Some(position) => Ok(position as f64),
            None => Err(Error::UnknownLevel {
                column: column.into(),
                label: label.clone(),
                known: listed(levels.iter().map(String::as_str).collect()),
            }),
        };
        let values: Vec<f64> = match (self, levels) {
            (Self::Numbers(values), []) => values.clone(),
            (Self::Numbers(_), _) => return refuse("is a category, which takes labels"),
            (Self::Labels(_), []) => return refuse("is not a category, so it takes no labels"),
            (Self::Labels(labels), _) => labels.iter().map(position).collect::<Result<_, _>>()?,
        };
        match values.iter().any(|value| value.is_infinite()) {
            true => refuse("cannot be infinite"),
            false if values.is_empty() => refuse("needs at least one value"),
            false => Ok(values),
        }
    }
}

/// A grid, and how to set a graph to it.
pub(super) struct Setting {
    pub grid: Grid,
    /// The values for each input of the column's name, by its position in the graph.
    pub inputs: Vec<(usize, Vec<f64>)>,
}

impl Setting {
    fn new(explainer: &Explainer<'_>, column: &str, own: Option<&Chosen>) -> Result<Self, Error> {
        let Explainer { fitted: graph, points, tail, .. } = *explainer;
        let named: Vec<(usize, &Input)> =
            columns(graph).filter(|(_, input)| input.name() == column).collect();
        // A column that enters both as a category and as a number is set to its levels.
        let lead = named.iter().find(|(_, input)| graph.levels(input).is_some());
        let Some(&(lead_id, lead)) = lead.or(named.first()) else {
            return Err(unknown_column(graph, column));
        };
        let levels = graph.levels(lead).and_then(Dim::labels).unwrap_or_default();
        let mut values = match own {
            Some(own) => own.values(column, levels)?,
            None if levels.is_empty() => typical_values(lead.values(), points, tail),
            None => (0..levels.len()).map(|level| level as f64).collect(),
        };
        if own.is_none() && lead.values().iter().any(|value| value.is_nan()) {
            values.push(f64::NAN);
        }
        let row_with = |value: f64| {
            let is_it = |other: &f64| *other == value || (other.is_nan() && value.is_nan());
            lead.values().iter().position(is_it)
        };
        if named.len() > 1 {
            values.retain(|&value| row_with(value).is_some());
        }
        let inputs = named.iter().map(|&(id, input)| {
            let in_same_row =
                |&value: &f64| row_with(value).and_then(|row| input.values().get(row).copied());
            if id == lead_id {
                (id, values.clone())
            } else {
                (id, values.iter().map(|value| in_same_row(value).unwrap_or(f64::NAN)).collect())
            }
        });
        let (inputs, levels) = (inputs.collect(), levels.to_vec());
        let zone =
            explainer.zones.get(column).filter(|_| lead.kind() == ColumnKind::Dates).cloned();
        Ok(Self {
            grid: Grid { column: column.into(), kind: lead.kind(), values, levels, zone },
            inputs,
        })
    }
}

impl Grid {
    /// The column's values in the rows of `graph`, coded like [`values`](Self::values).
    pub(super) fn data<'g>(&self, graph: &'g Graph) -> &'g [f64] {
        let mut inputs = graph.inputs().iter().filter(|input| !input.is_observed());
        let input = inputs.find(|input| input.name() == self.column && input.kind() == self.kind);
        input.map_or(&[], Input::values)
    }
}

/// The inputs that can be set to one value, with their positions.
fn columns(graph: &Graph) -> impl Iterator<Item = (usize, &Input)> {
    let inputs = graph.inputs().iter().enumerate().zip(graph.needed_inputs());
    inputs.filter_map(|(input, needed)| {
        (needed && input.1.kind() != ColumnKind::Matrix).then_some(input)
    })
}

fn unknown_column(graph: &Graph, name: &str) -> Error {
    let per_row = columns(graph).filter(|(_, input)| graph.dims_of_input(input)[0].is_rows());
    let known = listed(distinct(per_row.map(|(_, input)| input.name())));
    Error::UnknownColumn { name: name.into(), known }
}

fn listed(mut names: Vec<&str>) -> String {
    const LISTED: usize = 30;
    if names.len() > LISTED {
        names.truncate(LISTED);
        names.push("...");
    }
    names.join(", ")
}

/// All distinct values if they are few, and otherwise those at evenly spaced quantiles.
fn typical_values(column: &[f64], points: usize, tail: f64) -> Vec<f64> {
    let mut sorted: Vec<f64> = column.iter().copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut values = sorted.clone();
    values.dedup();
    let are_whole = values.iter().all(|value| value.fract() == 0.0);
    if values.len() <= points || (are_whole && values.len() <= MAX_WHOLE_VALUES) {
        return values;
    }
    let quantile = |k: usize| {
        let share = tail + (1.0 - 2.0 * tail) * k as f64 / (points - 1) as f64;
        sorted[(share * (sorted.len() - 1) as f64).round() as usize]
    };
    let mut quantiles: Vec<f64> = (0..points).map(quantile).collect();
    quantiles.dedup();
    // Where one value fills most rows, the quantiles of the rows would miss the others.
    if 2 * quantiles.len() <= points {
        return typical_values(&values, points, tail);
    }
    quantiles
}

impl Explainer<'_> {
    /// The grids of the columns that were asked for, or of all predictors of the `targets`.
    pub(super) fn settings(&self, targets: &Targets) -> Result<Vec<Setting>, Error> {
        let columns = if self.columns.is_empty() {
            self.predictors_in(targets)
        } else {
            self.columns.clone()
        };
        columns.iter().map(|column| self.setting(targets, column)).collect()
    }

    /// The columns that are explained unless others are named.
    pub fn predictors(&self) -> Result<Vec<String>, Error> {
        Ok(self.predictors_in(&self.targets()?))
    }

    fn predictors_in(&self, targets: &Targets) -> Vec<String> {
        let graph = &targets.graph;
        let in_trees: HashSet<_> =
            all_barts(graph).flat_map(|bart| predictors_of(graph, bart)).collect();
        let is_shown = |input: &&Input| {
            in_trees.contains(input.name())
                || graph.levels(input).is_none_or(|levels| levels.size() <= MAX_GROUPS)
        };
        let predictors = graph.predictors_of(targets.variables()).into_iter().filter(is_shown);
        distinct(predictors.map(Input::name)).into_iter().map(String::from).collect()
    }

    pub(super) fn setting(&self, targets: &Targets, column: &str) -> Result<Setting, Error> {
        if !(2..=MAX_POINTS).contains(&self.points) {
            return Err(Error::OutOfRange {
                setting: "the number of grid points",
                value: self.points as f64,
                allowed: "from 2 to 1000",
            });
        }
        let is_column = |name: &str| columns(self.graph).any(|(_, input)| input.name() == name);
        if let Some((name, _)) = self.grids.iter().find(|(name, _)| !is_column(name)) {
            return Err(unknown_column(self.graph, name));
        }
        let own = self.grids.iter().find(|(name, _)| name == column);
        let setting = Setting::new(self, column, own.map(|(_, values)| values))?;
        if !targets.responses.iter().any(|response| targets.uses(response, column)) {
            let names: Vec<&str> =
                targets.responses.iter().map(|response| &*response.name).collect();
            return Err(Error::ColumnNotUsed {
                column: column.into(),
                variables: names.join("` or `"),
            });
        }
        Ok(setting)
    }
}

#[cfg(test)]
mod tests {
    use super::typical_values;

    #[test]
    fn whole_numbers_keep_every_value_up_to_fifty() {
        let column = |values: u32| (0..1001).map(|row| f64::from(row % values)).collect::<Vec<_>>();
        assert_eq!(typical_values(&column(50), 5, 0.01).len(), 50);
        assert_eq!(typical_values(&column(51), 5, 0.01).len(), 5);
        assert_eq!(typical_values(&column(1001), 3, 0.01), [10.0, 500.0, 990.0]);
    }

    #[test]
    fn a_column_of_mostly_zeros_still_shows_its_other_values() {
        let column: Vec<f64> =
            (0..10_000).map(|row| f64::from(row - 9900).max(0.0) / 7.0).collect();
        assert_eq!(typical_values(&column, 20, 0.01).len(), 20);
    }
}
