//! The fitted curve over one predictor, with its bands and the data.

use crate::draw::{Axis, Mark, Page, Panel, color};
use crate::error::check_length;
use crate::{Error, Figure, Grid, Interval};

/// A fit over one predictor.
#[derive(Debug, Clone)]
pub struct FittedCurve {
    /// The name of the response.
    pub response: String,
    /// The predictor's values.
    pub grid: Grid,
    /// The mean and the 94% HDI at each of them.
    pub estimates: Vec<Interval>,
    /// The lower and upper end of the 50% HDI at each of them.
    pub inner: Vec<(f64, f64)>,
    /// The predictor and the response of each observation; may be empty.
    pub data: Vec<(f64, f64)>,
    /// Values of the predictor to mark along its axis; may be empty.
    pub rug: Vec<f64>,
}

/// The posterior mean with its 50% and 94% bands, under the data.
pub fn fitted_curve(curve: &FittedCurve) -> Result<Figure, Error> {
    let FittedCurve {
        response,
        grid,
        estimates,
        inner,
        data,
        rug,
    } = curve;
    check_length("estimates", estimates.len(), grid.len())?;
    check_length("50% intervals", inner.len(), grid.len())?;
    let seen: Vec<f64> = data
        .iter()
        .map(|&(x, _)| x)
        .chain(rug.iter().copied())
        .collect();
    let place = grid.place(&seen, 2)?;

    let outer = |k: usize| (estimates[k].lower, estimates[k].upper);
    let mut marks = place.spread(outer, color::PALE_BLUE, 8.0, "94% HDI");
    marks.extend(place.spread(|k| inner[k], color::MID_BLUE, 8.0, "50% HDI"));
    // Beside a level, the data does not hide its intervals.
    let aside = if place.is_discrete() { 0.15 } else { 0.0 };
    let points = data.iter().map(|&(x, y)| (place.locate(x) + aside, y));
    marks.push(Mark::scatter(points, color::INK).key("observed"));
    marks.extend(place.estimate(|k| estimates[k].mean, color::BLUE, "posterior mean"));
    if !place.is_discrete() {
        marks.push(Mark::rug(rug.iter().map(|&x| place.locate(x))));
    }
    let is_crowded = place.is_crowded(Panel::LARGE.0);
    let y = Axis::numbers(response).above_rug(!rug.is_empty());
    let panel = Panel::new(place.axis, y, Panel::LARGE, marks);
    Page::single(
        "Fitted curve",
        if is_crowded {
            panel.transposed()
        } else {
            panel
        },
    )
    .draw()
}
