//! Predictions beside the data, and survival curves.

use arboleda_diagnostics::{Band, Forecast, SurvivalCurves, percentage};
use plotters::style::Color;

use super::{hdi_key, spread};
use crate::draw::{Axis, Mark, Page, Panel, color};
use crate::error::check_length;
use crate::placement::Placement;
use crate::{Error, Figure, Plot};

/// Up to this many survival curves get a colour, a key and a band.
const FEW_CURVES: usize = 7;
const MAX_CURVES: usize = 100;

/// A curve with bands where the rows form a series, and otherwise a dot with intervals for each row.
impl Plot for Forecast {
    fn plot(&self) -> Result<Figure, Error> {
        let Self { name, grid, expected, responses, data, probability } = self;
        check_length("expected values", expected.len(), grid.values.len())?;
        check_length("responses", responses.len(), grid.values.len())?;
        let place = Placement::new(grid, &Vec::from_iter(data.iter().map(|&(x, _)| x)), 2)?;
        let sorted = super::sorted(grid.values.iter().copied());
        let is_series =
            !place.is_discrete() && sorted.len() > 1 && sorted.is_sorted_by(|a, b| a < b);
        let (level, mut marks) = (percentage(*probability), Vec::new());
        let rows = || spread(expected.len(), 2000).map(|row| (row, place.locate(grid.values[row])));
        let layers = [
            (responses, color::PALE_BLUE, format!("{level} interval of a new observation")),
            (expected, color::MID_BLUE, format!("{level} interval of the expected value")),
        ];
        for (bands, color, key) in layers {
            let ends = |row: usize| (bands[row].lower, bands[row].upper);
            match is_series {
                true => marks.extend(place.spread(ends, color, 5.0, &key)),
                false => marks.push(
                    Mark::whiskers(rows().map(|(row, x)| (x, ends(row))), color, 2.5).key(key),
                ),
            }
        }
        marks.push(
            Mark::scatter(data.iter().map(|&(x, y)| (place.locate(x), y)), color::INK)
                .key("observed"),
        );
        match is_series {
            true => marks.extend(place.estimate(|row| expected[row].mean, color::BLUE, "expected")),
            false => marks.push(
                Mark::dots(rows().map(|(row, x)| (x, expected[row].mean)), color::BLUE, 2.0)
                    .key("expected"),
            ),
        }
        Page::single(
            "Predictions and the data",
            place.panel(Axis::numbers(name), (720.0, 320.0), marks),
        )
        .draw()
    }
}

/// The curves of up to 100 rows.
impl Plot for SurvivalCurves {
    fn plot(&self) -> Result<Figure, Error> {
        let Self { name, times, survival, probability } = self;
        check_length("times", times.len(), survival.ncols())?;
        let mut order = Vec::from_iter(0..times.len());
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let (mut bands, mut lines) = (Vec::new(), Vec::new());
        for row in spread(survival.nrows(), MAX_CURVES) {
            let points = || order.iter().map(|&at| (times[at], survival[[row, at]]));
            let means = || points().map(|(time, Band { mean, .. })| (time, mean));
            let (color, key) = match survival.nrows() <= FEW_CURVES {
                true => (color::series(row), format!("row {}", row + 1)),
                false => (color::BLUE.mix(0.3), "one row".into()),
            };
            if survival.nrows() <= FEW_CURVES {
                let ends = points().map(|(time, at)| (time, (at.lower, at.upper)));
                bands.push(Mark::band(ends, color.mix(0.15)).key(hdi_key(*probability)));
            }
            lines.extend([
                Mark::line(means(), color, 1.6).key(key),
                Mark::dots(means(), color, 1.6),
            ]);
        }
        let y = Axis::numbers("probability of lasting longer").covering([0.0, 1.0]);
        Page::single(
            "Survival",
            Panel::new(Axis::numbers(name), y, Panel::LARGE, bands.into_iter().chain(lines)),
        )
        .draw()
    }
}
