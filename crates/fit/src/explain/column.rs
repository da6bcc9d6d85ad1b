//! A column that a question names: its values, and those values as the user writes them.

use crate::{Fit, Result};
use arboleda_diagnostics::{Error, Grid, to_scale};
use arboleda_model::{Column, ColumnKind, Dim, Graph, Input};
use arboleda_table::{Notation, Table, format_date_in, parse_date};
use std::collections::BTreeMap;

/// A column of numbers with more values than this is split into quarters, unless they are whole.
const MAX_VALUES: usize = 20;
const MAX_WHOLE_VALUES: usize = 100;

pub(super) struct NamedColumn {
    /// With the value in each row.
    pub grid: Grid,
    notation: Notation,
}

impl Fit {
    /// A column of `graph`, which is this fit's on some rows, or else of the `table` that has those rows.
    /// As in a table, the case of letters does not matter.
    pub(super) fn column(
        &self,
        graph: &Graph,
        table: Option<&Table>,
        name: &str,
    ) -> Result<NamedColumn> {
        let has_values = |input: &&Input| matches!(graph.dims_of_input(input)[..], [rows] if rows.is_rows() && !input.values().is_empty());
        let inputs = || graph.inputs().iter().filter(has_values);
        let named = inputs().filter(|input| input.name().to_lowercase() == name.to_lowercase());
        let best = named
            .min_by_key(|input| (input.name() != name, input.kind() != ColumnKind::Categories));
        let (name, column, notation) = match (best, table) {
            (Some(input), _) => (
                input.name(),
                graph.column(input),
                self.notation(input.name()).cloned().unwrap_or_default(),
            ),
            (None, Some(table)) => {
                (name, table.column_as(name, table.kind(name)?)?, table.notation(name)?)
            }
            (None, None) => {
                let mut known = Vec::from_iter(inputs().map(Input::name).take(30));
                known.dedup();
                return Err(
                    Error::UnknownColumn { name: name.into(), known: known.join(", ") }.into()
                );
            }
        };
        let (kind, zone) = (column.kind(), notation.zone.clone());
        let (values, levels) = match column {
            Column::Numbers(values) | Column::Dates(values) => (values, Vec::new()),
            Column::Categories(all) => (
                all.codes.iter().map(|code| code.map_or(f64::NAN, f64::from)).collect(),
                all.levels,
            ),
            Column::Matrix(_) => unreachable!("a matrix has two axes"),
        };
        Ok(NamedColumn { grid: Grid { column: name.into(), kind, values, levels, zone }, notation })
    }
}

/// The weights of the rows of a graph's only or first set of them.
pub(super) fn row_weights(graph: &Graph, rows: usize) -> Option<Vec<f64>> {
    let is_own = |dim: &&Dim| dim.is_rows() && dim.size() == rows;
    graph.dims().iter().filter(is_own).find_map(|dim| graph.row_weights(dim))
}

impl NamedColumn {
    pub fn text(&self, value: f64) -> String {
        match self.grid.kind {
            _ if value.is_nan() => String::new(),
            ColumnKind::Categories => self.grid.levels[value as usize].clone(),
            ColumnKind::Dates => format_date_in(value, self.grid.zone.as_deref().unwrap_or("UTC")),
            _ => (value + 0.0).to_string(),
        }
    }

    /// The inverse of [`text`](Self::text). TRUE is 1, and a label that is a number may be spelled otherwise.
    pub fn value(&self, text: &str) -> Result<f64> {
        let Grid { column, kind, levels, .. } = &self.grid;
        let number = |text: &str| match text.trim().to_lowercase().parse::<bool>() {
            Ok(truth) => Some(f64::from(truth)),
            Err(_) => text.trim().parse().ok().filter(|number: &f64| number.is_finite()),
        };
        let (value, wanted) = match kind {
            ColumnKind::Categories => {
                let alike = || {
                    levels.iter().position(|level| {
                        number(text).is_some_and(|own| number(level) == Some(own))
                    })
                };
                let position = levels.iter().position(|level| level == text).or_else(alike);
                let known = || levels[..levels.len().min(30)].join(", ");
                let unknown = || Error::UnknownLevel {
                    column: column.clone(),
                    label: text.into(),
                    known: known(),
                };
                return Ok(position.ok_or_else(unknown)? as f64);
            }
            ColumnKind::Dates => {
                (parse_date(text.trim(), self.notation.clone()), "a date, such as 2024-01-31")
            }
            _ => (number(text), "a number"),
        };
        Ok(value.ok_or_else(|| {
            Error::Question(format!("{text:?} is no value of `{column}`, which takes {wanted}"))
        })?)
    }

    /// The values that are not missing, each once, in rising order.
    pub fn distinct(&self) -> Vec<f64> {
        let mut values =
            Vec::from_iter(self.grid.values.iter().copied().filter(|value| !value.is_nan()));
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }

    /// The three quartiles, as NumPy and R give them for rows that are repeated by their `weights`.
    /// Those of dates are dates that occur.
    pub fn quartiles(&self, weights: Option<&[f64]>) -> [f64; 3] {
        let weighted = self
            .grid
            .values
            .iter()
            .enumerate()
            .map(|(row, &value)| (value, weights.map_or(1.0, |all| all[row])));
        let mut rows = Vec::from_iter(weighted.filter(|(value, _)| !value.is_nan()));
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let whole: f64 = rows.iter().map(|row| row.1).sum();
        // Weights that add up to less than the rows are shares, and not counts.
        let (unit, mut total) = ((whole / rows.len() as f64).min(1.0), 0.0);
        for (_, weight) in &mut rows {
            total += *weight / unit;
            *weight = total;
        }
        let at = |rank: f64| {
            rows.get(rows.partition_point(|row| row.1 <= rank + 0.5))
                .or(rows.last())
                .map_or(f64::NAN, |row| row.0)
        };
        [0.25, 0.5, 0.75].map(|share| {
            let rank = share * (total - 1.0);
            let (low, high) = (at(rank.floor()), at(rank.ceil()));
            if self.grid.kind == ColumnKind::Dates {
                low
            } else {
                low + rank.fract() * (high - low)
            }
        })
    }

    /// Splits some `rows` by their values, or by quarters if those are many. Missing values come last.
    pub fn subgroups(&self, rows: &[usize], weights: Option<&[f64]>) -> Vec<(String, Vec<usize>)> {
        let distinct = self.distinct();
        let is_whole = self.grid.kind == ColumnKind::Numbers
            && distinct.iter().all(|value| value.fract() == 0.0);
        let is_few = distinct.len() <= if is_whole { MAX_WHOLE_VALUES } else { MAX_VALUES };
        let is_each = is_few || self.grid.kind == ColumnKind::Categories;
        let ends = if is_each { distinct } else { self.quartiles(weights).into() };
        let mut groups = BTreeMap::<usize, Vec<usize>>::new();
        for &row in rows {
            let value = self.grid.values[row];
            let group =
                if value.is_nan() { usize::MAX } else { ends.partition_point(|&end| end < value) };
            groups.entry(group).or_default().push(row);
        }
        let label = |group: usize, rows: &[usize]| {
            let end = |pick: fn(f64, f64) -> f64| {
                rows.iter().map(|&row| self.grid.values[row]).fold(f64::NAN, pick)
            };
            let short = |value: f64| match self.grid.kind {
                ColumnKind::Numbers if value.fract() != 0.0 => to_scale(value, ends[2] - ends[0]),
                _ => self.text(value),
            };
            match is_each || group == usize::MAX {
                true => self.text(end(f64::min)),
                false => format!("{} to {}", short(end(f64::min)), short(end(f64::max))),
            }
        };
        groups.into_iter().map(|(group, rows)| (label(group, &rows), rows)).collect()
    }
}
