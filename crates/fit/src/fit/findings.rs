//! What is allowed in new rows, but may not be what the user meant.

use super::{Fit, Prediction};
use arboleda_model::{BartVariable, ColumnKind, Dim, Graph, Input, Variable};
use arboleda_table::format_date_in;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// The most unseen groups that a note names.
const GROUPS_NAMED: usize = 5;
/// The most columns outside their range that a note names.
const COLUMNS_NAMED: usize = 20;

/// Counts the new rows that a fit knows little about: those with a missing value, an unseen group,
/// or a tree's predictor outside the range that it had in training.
///
/// ```no_run
/// # use {arboleda_fit::{Findings, Fit}, arboleda_table::Table};
/// let fit = Fit::load("out/bikes")?;
/// let mut findings = Findings::new(&fit);
/// for rows in Table::chunks("tomorrow.csv", 10_000)? {
///     findings.add(&fit.predict(&rows?)?);
/// }
/// findings.notes().iter().for_each(|note| eprintln!("{note}"));
/// # Ok::<(), arboleda_fit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Findings<'f> {
    fitted: &'f Graph,
    rows: usize,
    rows_outside: usize,
    /// One for each input of the graph.
    columns: Vec<ColumnFindings<'f>>,
}

#[derive(Clone, Debug)]
struct ColumnFindings<'f> {
    fitted: &'f Input,
    zone: Option<String>,
    /// That of the training rows, if trees split on the column's order.
    range: Option<RangeInclusive<f64>>,
    outside: usize,
    missing: usize,
    /// The rows whose group the fit has not seen.
    unseen: usize,
    /// The first of those groups: one more than are named, to tell whether there are more.
    groups: Vec<String>,
}

impl<'f> Findings<'f> {
    /// Starts with no rows.
    pub fn new(fit: &'f Fit) -> Self {
        let fitted = fit.graph();
        let barts = fitted.variables().iter().filter_map(Variable::bart);
        let in_trees: HashSet<_> = barts
            .flat_map(BartVariable::predictors)
            .map(|predictor| predictor.input(fitted))
            .map(std::ptr::from_ref)
            .collect();
        let column = |input: &'f Input| {
            let is_ordered = input.kind() != ColumnKind::Categories
                && in_trees.contains(&std::ptr::from_ref(input));
            let end =
                |pick: fn(f64, f64) -> f64| input.values().iter().copied().fold(f64::NAN, pick);
            let range = is_ordered.then(|| end(f64::min)..=end(f64::max));
            ColumnFindings {
                fitted: input,
                zone: fit.time_zone(input.name()),
                range,
                outside: 0,
                missing: 0,
                unseen: 0,
                groups: Vec::new(),
            }
        };
        Self {
            fitted,
            rows: 0,
            rows_outside: 0,
            columns: fitted.inputs().iter().map(column).collect(),
        }
    }

    /// Counts in the rows of a prediction, which must be of the same fit.
    pub fn add(&mut self, prediction: &Prediction) {
        let (graph, mut rows, mut outside) = (prediction.graph(), 0, HashSet::new());
        for (column, new) in self.columns.iter_mut().zip(graph.inputs()) {
            let axis = graph.dims_of_input(new)[0];
            if new.is_observed() || !(axis.is_rows() && axis.is_changed()) {
                continue;
            }
            rows = rows.max(axis.size());
            let known = self.fitted.levels(column.fitted).map_or(usize::MAX, Dim::size);
            let labels = graph.levels(new).and_then(Dim::labels);
            for (row, &value) in new.values().iter().enumerate() {
                if value.is_nan() {
                    column.missing += 1;
                } else if column
                    .range
                    .as_ref()
                    .is_some_and(|range| value < *range.start() || value > *range.end())
                {
                    column.outside += 1;
                    outside.insert(row);
                } else if let Some(labels) = labels.filter(|_| value as usize >= known) {
                    column.count_unseen(&labels[value as usize]);
                }
            }
        }
        self.rows += rows;
        self.rows_outside += outside.len();
    }

    /// The number of rows in which some predictor of the trees is outside its training range.
    pub fn rows_outside(&self) -> usize {
        self.rows_outside
    }

    /// Those predictors, each with its own number of rows.
    pub fn columns_outside(&self) -> impl Iterator<Item = (&str, usize)> {
        let outside = self.columns.iter().filter(|column| column.outside > 0);
        outside.map(|column| (column.fitted.name(), column.outside))
    }

    /// A sentence for each finding.
    pub fn notes(&self) -> Vec<String> {
        let (rows, mut notes) = (self.rows, Vec::new());
        let mut outside: Vec<_> = self.columns.iter().filter(|column| column.outside > 0).collect();
        outside.sort_by_key(|column| std::cmp::Reverse(column.outside));
        if !outside.is_empty() {
            notes.push(format!(
                "{} of {rows} rows lie outside the training range, where trees stay at their last value: {}",
                self.rows_outside,
                first_few(outside.iter().filter_map(|column| column.describe_outside()), COLUMNS_NAMED)
            ));
        }
        for ColumnFindings { fitted, missing, unseen, groups, .. } in &self.columns {
            let column = fitted.name();
            if *missing > 0 {
                notes.push(format!("`{column}` is missing in {missing} of {rows} rows"));
            }
            if *unseen > 0 {
                notes.push(format!(
                    "in {unseen} of {rows} rows `{column}` is a group that the fit has not seen, whose \
                     effect is drawn from the distribution of groups: {}",
                    first_few(groups.iter().map(|group| format!("{group:?}")), GROUPS_NAMED)
                ));
            }
        }
        notes
    }
}

impl ColumnFindings<'_> {
    fn count_unseen(&mut self, group: &str) {
        self.unseen += 1;
        if self.groups.len() <= GROUPS_NAMED && !self.groups.iter().any(|seen| seen == group) {
            self.groups.push(group.into());
        }
    }

    fn describe_outside(&self) -> Option<String> {
        let range = self.range.as_ref()?;
        let [least, most] = [*range.start(), *range.end()].map(|end| match self.fitted.kind() {
            ColumnKind::Dates => format_date_in(end, self.zone.as_deref().unwrap_or("UTC")),
            _ => end.to_string(),
        });
        Some(format!(
            "`{}` in {} (fitted from {least} to {most})",
            self.fitted.name(),
            self.outside
        ))
    }
}

fn first_few(mut items: impl Iterator<Item = String>, most: usize) -> String {
    let mut named: Vec<_> = items.by_ref().take(most).collect();
    named.extend(items.next().map(|_| "...".into()));
    named.join(", ")
}
