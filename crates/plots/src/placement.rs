//! How estimates at the values of a predictor are laid along an axis.

use arboleda_diagnostics::Grid;
use arboleda_model::ColumnKind;
use plotters::style::RGBAColor;

use crate::Error;
use crate::draw::{Axis, Kind, Mark, Panel, Span, is_drawable, ticks};
use crate::error::check_limit;

const MAX_LEVELS: usize = 5000;

/// Orders the values of a column: -0 equals 0, and missing values come last.
fn order(a: &f64, b: &f64) -> std::cmp::Ordering {
    let key = |value: f64| if value.is_nan() { f64::INFINITY } else { value + 0.0 };
    key(*a).total_cmp(&key(*b))
}

/// A grid on its axis. The closures of its methods take an index into the grid.
pub(crate) struct Placement {
    pub axis: Axis,
    /// The value of each level; empty on a continuous axis.
    levels: Vec<f64>,
    /// The index and position of each known value, from left to right.
    along: Vec<(usize, f64)>,
    /// The same for missing values.
    missing: Vec<(usize, f64)>,
}

impl Placement {
    /// Lays out a grid along with the `data` of the same column. Up to `few` distinct numbers
    /// become levels. NaN is drawn apart, as "missing".
    pub fn new(grid: &Grid, data: &[f64], few: usize) -> Result<Self, Error> {
        let all = || grid.values.iter().chain(data).copied();
        let has_missing = grid.values.iter().any(|value| value.is_nan());
        let is_category = grid.kind == ColumnKind::Categories;
        let kind = if grid.kind == ColumnKind::Dates {
            Kind::Dates(grid.zone.as_deref().unwrap_or("UTC").into())
        } else {
            Kind::Numbers
        };
        let zone = grid.zone.as_ref().map(|zone| format!(" ({zone})")).unwrap_or_default();
        let mut axis = Axis::new(format!("{}{zone}", grid.column), kind.clone());

        let mut levels: Vec<f64> = all().filter(|&value| is_drawable(value)).collect();
        levels.sort_unstable_by(order);
        levels.dedup();
        if is_category || levels.len() <= few {
            check_limit("levels", levels.len(), MAX_LEVELS)?;
            levels.extend(has_missing.then_some(f64::NAN));
            let label = |&value: &f64| match grid.levels.get(value as usize) {
                Some(label) if !value.is_nan() => label.clone(),
                _ => ticks::value_label(&kind, value),
            };
            axis.kind = Kind::Levels(levels.iter().map(label).collect());
        } else {
            let span = Span::of(all());
            axis.missing = has_missing.then(|| span.high + 0.22 * span.length());
            if kind == Kind::Numbers && levels.iter().all(|value| value.fract() == 0.0) {
                axis.kind = Kind::Whole;
            }
            levels.clear();
        }

        let mut placement = Self { axis, levels, along: Vec::new(), missing: Vec::new() };
        let positions = grid.values.iter().map(|&value| placement.locate(value));
        let mut positions: Vec<_> =
            positions.enumerate().filter(|&(_, at)| is_drawable(at)).collect();
        positions.sort_by(|a, b| a.1.total_cmp(&b.1));
        (placement.missing, placement.along) =
            positions.into_iter().partition(|&(index, _)| grid.values[index].is_nan());
        Ok(placement)
    }

    pub fn is_discrete(&self) -> bool {
        !self.levels.is_empty()
    }

    /// The position of a value of the column, or NaN if it has none.
    pub fn locate(&self, value: f64) -> f64 {
        if self.is_discrete() {
            let level = self.levels.binary_search_by(|level| order(level, &value));
            level.map_or(f64::NAN, |level| level as f64)
        } else if value.is_nan() {
            self.axis.missing.unwrap_or(f64::NAN)
        } else {
            value
        }
    }

    /// A panel with this axis running across, or down if its levels need the room.
    pub fn panel(self, values: Axis, size: (f64, f64), marks: Vec<Mark>) -> Panel {
        Panel::new(self.axis, values, size, marks).turned_if_crowded()
    }

    /// Marks where the `data` lie on a continuous axis.
    pub fn rug(&self, data: &[f64]) -> Option<Mark> {
        (!self.is_discrete())
            .then(|| Mark::rug(data.iter().copied().filter(|value| !value.is_nan())))
    }

    /// The places that stand alone, with no line or band between them.
    fn apart(&self) -> impl Iterator<Item = &(usize, f64)> {
        let levels = if self.is_discrete() { &self.along[..] } else { &[] };
        levels.iter().chain(self.missing.first())
    }

    /// A line through the known values, levels too.
    pub fn line(&self, value: impl Fn(usize) -> f64, color: RGBAColor, width: f64) -> Mark {
        Mark::line(self.along.iter().map(|&(index, at)| (at, value(index))), color, width)
    }

    /// A dot for each level and for "missing".
    pub fn dots(&self, value: impl Fn(usize) -> f64, color: RGBAColor, radius: f64) -> Mark {
        Mark::dots(self.apart().map(|&(index, at)| (at, value(index))), color, radius)
    }

    /// A curve over continuous values, and dots elsewhere.
    pub fn estimate(&self, value: impl Fn(usize) -> f64, color: RGBAColor, key: &str) -> Vec<Mark> {
        let dots = self.dots(&value, color, 3.5);
        if self.is_discrete() {
            vec![dots.key(key)]
        } else {
            vec![self.line(&value, color, 1.8).key(key), dots]
        }
    }

    /// A band over continuous values, and bars `width` wide elsewhere.
    pub fn spread(
        &self,
        ends: impl Fn(usize) -> (f64, f64),
        color: RGBAColor,
        width: f64,
        key: &str,
    ) -> Vec<Mark> {
        let section = |&(index, at): &(usize, f64)| (at, ends(index));
        let mut marks = vec![Mark::whiskers(self.apart().map(section), color, width).key(key)];
        if !self.is_discrete() {
            marks.insert(0, Mark::band(self.along.iter().map(section), color).key(key));
        }
        marks
    }

    /// The index of each value and the two edges of its cell in a heat map.
    pub fn cells(&self) -> Vec<(usize, f64, f64)> {
        let around = |half: f64| move |&(index, at): &(usize, f64)| (index, at - half, at + half);
        if self.is_discrete() {
            return self.apart().map(around(0.5)).collect();
        }
        // The outer cells mirror their inner halves, but keep clear of the cell for "missing".
        let reach = 0.07 * Span::of(self.along.iter().map(|&(_, at)| at)).length();
        let half_gap =
            |k: usize| Some((self.along.get(k)?.1 - self.along[k.checked_sub(1)?].1) / 2.0);
        let known = self.along.iter().enumerate().map(|(k, &(index, at))| {
            let side = |near: Option<f64>, far: Option<f64>| {
                near.unwrap_or(far.unwrap_or(reach).min(reach))
            };
            let (before, after) = (half_gap(k), half_gap(k + 1));
            (index, at - side(before, after), at + side(after, before))
        });
        known.chain(self.apart().map(around(reach))).collect()
    }
}
