//! The values of a predictor, and how estimates at those values are laid along an axis.

use plotters::style::RGBAColor;

use crate::Error;
use crate::draw::{Axis, Kind, Mark, Span, is_drawable, text, ticks};
use crate::error::check_limit;

const MAX_LEVELS: usize = 5000;

/// An estimate and its interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The estimate.
    pub mean: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

/// The values of a predictor at which something was computed, in any order.
#[derive(Debug, Clone)]
pub struct Grid {
    name: String,
    kind: Kind,
    values: Vec<f64>,
}

impl Grid {
    /// Numbers. NaN is drawn apart, as "missing". A binary column is drawn as two levels.
    pub fn numbers(name: impl Into<String>, values: impl Into<Vec<f64>>) -> Self {
        Self {
            name: name.into(),
            kind: Kind::Numbers,
            values: values.into(),
        }
    }

    /// Days since 1970-01-01, with the time of day as a fraction. NaN is drawn as "missing".
    pub fn dates(name: impl Into<String>, days: impl Into<Vec<f64>>) -> Self {
        Self {
            kind: Kind::Dates,
            ..Self::numbers(name, days)
        }
    }

    /// The levels of a category; give a missing level a label such as "missing". Data that goes
    /// with this grid holds indices into `labels`.
    pub fn levels(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let labels: Vec<String> = labels.into_iter().map(Into::into).collect();
        let values = (0..labels.len()).map(|level| level as f64).collect();
        Self {
            name: name.into(),
            kind: Kind::Levels(labels),
            values,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    /// Lays out the grid along with the `data` of the same column. Up to `few` distinct values
    /// become levels.
    pub(crate) fn place(&self, data: &[f64], few: usize) -> Result<Placement, Error> {
        let all = || self.values.iter().chain(data).copied();
        let mut axis = Axis::new(&self.name, self.kind.clone());
        let mut levels = Vec::new();
        if let Kind::Levels(labels) = &self.kind {
            check_limit("levels", labels.len(), MAX_LEVELS)?;
            levels.clone_from(&self.values);
        } else {
            let has_missing = self.values.iter().any(|value| value.is_nan());
            for value in all().filter(|&value| is_drawable(value)) {
                if levels.len() <= few && !levels.contains(&value) {
                    levels.push(value);
                }
            }
            if levels.len() <= few {
                levels.sort_by(f64::total_cmp);
                levels.extend(has_missing.then_some(f64::NAN));
                let label = |&value: &f64| ticks::value_label(&self.kind, value);
                axis.kind = Kind::Levels(levels.iter().map(label).collect());
            } else {
                levels.clear();
                let span = Span::of(all());
                axis.missing = has_missing.then(|| span.high + 0.22 * span.length());
                if self.kind == Kind::Numbers
                    && all().all(|value| value.is_nan() || value.fract() == 0.0)
                {
                    axis.kind = Kind::Whole;
                }
            }
        }
        let mut placement = Placement {
            axis,
            levels,
            along: Vec::new(),
            missing: Vec::new(),
        };
        let positions = self.values.iter().map(|&value| placement.locate(value));
        let mut positions: Vec<_> = positions
            .enumerate()
            .filter(|&(_, at)| is_drawable(at))
            .collect();
        positions.sort_by(|a, b| a.1.total_cmp(&b.1));
        (placement.missing, placement.along) = positions
            .into_iter()
            .partition(|&(index, _)| self.values[index].is_nan());
        Ok(placement)
    }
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
    pub fn is_discrete(&self) -> bool {
        !self.levels.is_empty()
    }

    /// The position of a value of the column, or NaN if it has none.
    pub fn locate(&self, value: f64) -> f64 {
        if self.is_discrete() {
            // Adding zero makes -0 equal to 0, and every NaN is the last level or none.
            let key = |value: f64| {
                if value.is_nan() {
                    f64::INFINITY
                } else {
                    value + 0.0
                }
            };
            let level = self
                .levels
                .binary_search_by(|&level| key(level).total_cmp(&key(value)));
            level.map_or(f64::NAN, |level| level as f64)
        } else if value.is_nan() {
            self.axis.missing.unwrap_or(f64::NAN)
        } else {
            value
        }
    }

    /// Whether the levels need more room than `width` to be written side by side.
    pub fn is_crowded(&self, width: f64) -> bool {
        let Kind::Levels(labels) = &self.axis.kind else {
            return false;
        };
        let slot = width / labels.len() as f64;
        labels
            .iter()
            .any(|label| text::width(label, text::SMALL) + 6.0 > slot)
    }

    /// The places that stand alone, with no line or band between them.
    fn apart(&self) -> impl Iterator<Item = &(usize, f64)> {
        let levels = if self.is_discrete() {
            &self.along[..]
        } else {
            &[]
        };
        levels.iter().chain(self.missing.first())
    }

    /// A line through the known values, levels too.
    pub fn line(&self, value: impl Fn(usize) -> f64, color: RGBAColor, width: f64) -> Mark {
        Mark::line(
            self.along.iter().map(|&(index, at)| (at, value(index))),
            color,
            width,
        )
    }

    /// A dot for each level and for "missing".
    pub fn dots(&self, value: impl Fn(usize) -> f64, color: RGBAColor, radius: f64) -> Mark {
        Mark::dots(
            self.apart().map(|&(index, at)| (at, value(index))),
            color,
            radius,
        )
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
            marks.insert(
                0,
                Mark::band(self.along.iter().map(section), color).key(key),
            );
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
