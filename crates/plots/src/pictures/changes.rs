//! Estimates around no change: effects, the effects of groups, and Shapley values.

use arboleda_diagnostics::{Band, Breakdown, Effect, Effects, GroupEffects, Shapley};

use super::{hdi_key, spread};
use crate::draw::{Axis, Kind, Mark, Page, Panel, color};
use crate::error::check_length;
use crate::{Error, Figure, Plot};

/// More estimates than this are sorted, and drawn as a curve without labels.
const MAX_LISTED: usize = 60;
const MAX_SORTED: usize = 500;
/// Shapley values are listed for up to this many rows, and for this many columns.
const MAX_ROWS: usize = 6;
const MAX_COLUMNS: usize = 20;

/// Some estimates with their intervals, beside a line at `neutral`.
struct Estimates<'a> {
    /// One for each, or none.
    labels: Vec<String>,
    bands: Vec<Band>,
    /// What one of them is of.
    unit: &'a str,
    neutral: f64,
    probability: f64,
}

impl Estimates<'_> {
    fn panel(self, values: Axis) -> Panel {
        let Self { labels, mut bands, unit, neutral, probability } = self;
        let (values, key) = (values.covering([neutral]), hdi_key(probability));
        let is_listed = (1..=MAX_LISTED).contains(&labels.len());
        if !is_listed {
            bands.sort_by(|a, b| a.mean.total_cmp(&b.mean));
        }
        let first = f64::from(!is_listed);
        let shown = || spread(bands.len(), MAX_SORTED).map(|at| (first + at as f64, bands[at]));
        let width = if bands.len() > MAX_LISTED { 1.5 } else { 3.0 };
        let marks = [
            Mark::whiskers(
                shown().map(|(x, at)| (x, (at.lower, at.upper))),
                color::MID_BLUE,
                width,
            )
            .key(key),
            Mark::horizontal(neutral, color::GREY),
            Mark::dots(shown().map(|(x, at)| (x, at.mean)), color::BLUE, width + 0.3)
                .key("posterior mean"),
        ];
        match is_listed {
            true => Panel::list(labels, values, marks),
            false => Panel::new(
                Axis::new(format!("{unit}, in order of the estimate"), Kind::Whole),
                values,
                Panel::LARGE,
                marks,
            ),
        }
    }
}

/// A panel for each output, with a line for each change and subgroup.
impl Plot for Effects {
    fn plot(&self) -> Result<Figure, Error> {
        let mut labels = Vec::new();
        for Effect { label, .. } in &self.effects {
            labels.extend((!labels.contains(&label)).then_some(label));
        }
        let has_one_change = self.effects.iter().all(|effect| effect.to == self.effects[0].to);
        let change = |effect: &Effect| format!("{} → {}", effect.from, effect.to);
        let name = |effect: &Effect| {
            let group = match (&self.breakdown, effect.group.as_str()) {
                (Breakdown::None, _) => return change(effect),
                (Breakdown::Row, row) => format!("row {row}"),
                (Breakdown::Column(column), "") => format!("{column} missing"),
                (Breakdown::Column(column), group) => format!("{column} {group}"),
            };
            if has_one_change { group } else { format!("{group}: {}", change(effect)) }
        };
        let (kind, neutral) =
            if self.is_ratio { ("ratio of", 1.0) } else { ("difference in", 0.0) };
        let unit = if let Breakdown::Column(column) = &self.breakdown { column } else { "rows" };
        let panel = |label: &String| {
            let own = self.effects.iter().filter(|effect| effect.label == *label);
            let (labels, bands) = own.map(|effect| (name(effect), effect.estimate)).unzip();
            let estimates =
                Estimates { labels, bands, unit, neutral, probability: self.probability };
            estimates.panel(Axis::numbers(format!("{kind} {label}")))
        };
        let only =
            self.effects.first().filter(|_| has_one_change && self.breakdown != Breakdown::None);
        let title = format!(
            "Effect of {}{}",
            self.column,
            only.map(|only| format!(": {}", change(only))).unwrap_or_default()
        );
        Page::rows(title, 1, labels.into_iter().map(panel)).draw()
    }
}

impl Plot for GroupEffects {
    fn plot(&self) -> Result<Figure, Error> {
        let Self { label, groups, effects, probability } = self.clone();
        if !groups.is_empty() {
            check_length("groups", groups.len(), effects.len())?;
        }
        let estimates =
            Estimates { labels: groups, bands: effects, unit: "groups", neutral: 0.0, probability };
        Page::single("Differences between groups", estimates.panel(Axis::numbers(label))).draw()
    }
}

/// Up to six rows each get a panel of their largest values. Of more rows, each column has a dot for
/// each row's mean.
impl Plot for [Shapley] {
    fn plot(&self) -> Result<Figure, Error> {
        let mut panels = Vec::new();
        for Shapley { label, rows, columns, values, probability, .. } in self {
            check_length("Shapley values", values.len(), rows.len() * columns.len())?;
            let axis = || Axis::numbers(format!("added to {label}"));
            let largest = |size: &dyn Fn(usize) -> f64| {
                let mut order = Vec::from_iter(0..columns.len());
                order.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
                order.truncate(MAX_COLUMNS);
                (Vec::from_iter(order.iter().map(|&column| columns[column].clone())), order)
            };
            if rows.len() > MAX_ROWS {
                let (labels, order) =
                    largest(&|column| values.column(column).iter().map(|at| at.mean.abs()).sum());
                // The golden ratio scatters the rows evenly across a line.
                let aside = |row: usize| 0.6 * ((row as f64 * 0.618_034).fract() - 0.5);
                let dots = order.iter().zip(0..).flat_map(|(&column, line)| {
                    spread(rows.len(), MAX_SORTED)
                        .map(move |row| (f64::from(line) + aside(row), values[[row, column]].mean))
                });
                let marks = [
                    Mark::horizontal(0.0, color::GREY),
                    Mark::scatter(dots, color::BLUE).key("one row's posterior mean"),
                ];
                panels.push(Panel::list(labels, axis(), marks));
                continue;
            }
            for (row, own) in rows.iter().zip(values.rows()) {
                let (labels, order) = largest(&|column| own[column].mean.abs());
                let bands = order.iter().map(|&column| own[column]).collect();
                let estimates = Estimates {
                    labels,
                    bands,
                    unit: "columns",
                    neutral: 0.0,
                    probability: *probability,
                };
                panels.push(estimates.panel(axis()).titled(format!("Row {}", row + 1)));
            }
        }
        Page::rows("Shapley values", if panels.len() > 2 { 2 } else { 1 }, panels).draw()
    }
}
