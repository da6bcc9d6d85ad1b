//! What the predictors do: partial dependence, ICE curves, fitted curves and the heat map of a pair.

use arboleda_diagnostics::{Dependence, FittedCurve, Ice, PairDependence};
use plotters::style::Color;

use super::{hdi_key, spread};
use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color, is_drawable};
use crate::error::{check_length, check_limit};
use crate::placement::Placement;
use crate::{Error, Figure, Plot};

const MAX_CURVES: usize = 100;
const MAX_BANDS: usize = 10;
const MAX_CELLS: usize = 65_536;

/// A panel for each predictor: a curve with its band, or points with intervals for levels.
/// Several outputs are drawn as a column of panels each.
impl Plot for [Dependence] {
    fn plot(&self) -> Result<Figure, Error> {
        let effect = |Dependence { label, grid, estimates, rug, probability, .. }: &Dependence| {
            check_length("estimates", estimates.len(), grid.values.len())?;
            let place = Placement::new(grid, rug, 2)?;
            let ends = |k: usize| (estimates[k].lower, estimates[k].upper);
            let mut marks = place.spread(ends, color::PALE_BLUE, 5.0, &hdi_key(*probability));
            marks.extend(place.estimate(|k| estimates[k].mean, color::BLUE, "posterior mean"));
            marks.extend(place.rug(rug));
            Ok(Effect { label: label.clone(), place, marks })
        };
        let effects = self.iter().map(effect).collect::<Result<_, Error>>()?;
        arrange("Partial dependence", effects, self.iter().any(|panel| !panel.rug.is_empty()))
    }
}

/// The posterior mean with its two bands, under the data.
impl Plot for [FittedCurve] {
    fn plot(&self) -> Result<Figure, Error> {
        let effect = |FittedCurve { curve, data }: &FittedCurve| {
            let Dependence { label, grid, estimates, inner, rug, probability, .. } = curve;
            check_length("estimates", estimates.len(), grid.values.len())?;
            check_length("50% intervals", inner.len(), grid.values.len())?;
            let seen: Vec<f64> = data.iter().map(|&(x, _)| x).chain(rug.iter().copied()).collect();
            let place = Placement::new(grid, &seen, 2)?;

            let outer = |k: usize| (estimates[k].lower, estimates[k].upper);
            let mut marks = place.spread(outer, color::PALE_BLUE, 8.0, &hdi_key(*probability));
            let inner = |k: usize| (inner[k].lower, inner[k].upper);
            marks.extend(place.spread(inner, color::MID_BLUE, 8.0, "50% HDI"));
            // Beside a level, the data does not hide its intervals.
            let aside = if place.is_discrete() { 0.15 } else { 0.0 };
            let points = data.iter().map(|&(x, y)| (place.locate(x) + aside, y));
            marks.push(Mark::scatter(points, color::INK).key("observed"));
            marks.extend(place.estimate(|k| estimates[k].mean, color::BLUE, "posterior mean"));
            marks.extend(place.rug(rug));
            Ok(Effect { label: label.clone(), place, marks })
        };
        let effects = self.iter().map(effect).collect::<Result<_, Error>>()?;
        arrange("Fitted curve", effects, self.iter().any(|panel| !panel.curve.rug.is_empty()))
    }
}

/// A panel for each predictor, with the curves of up to 100 rows and the mean of all. Several
/// outputs are drawn as a column of panels each.
impl Plot for [Ice] {
    fn plot(&self) -> Result<Figure, Error> {
        let effect = |ice @ Ice { label, grid, curves, .. }: &Ice| {
            check_length("values in a curve", curves.ncols(), grid.values.len())?;
            let place = Placement::new(grid, &[], 2)?;
            let faint = color::BLUE.mix(if curves.nrows() > 20 { 0.25 } else { 0.6 });
            let mut marks = Vec::new();
            // More bands than this would hide each other.
            if let Some(intervals) = ice.intervals.as_ref().filter(|_| curves.nrows() <= MAX_BANDS)
            {
                check_length("intervals", intervals.len(), curves.len())?;
                for row in intervals.rows() {
                    let ends = |k: usize| (row[k].lower, row[k].upper);
                    marks.extend(place.spread(
                        ends,
                        color::MID_BLUE.mix(0.25),
                        5.0,
                        &hdi_key(ice.probability),
                    ));
                }
            }
            for row in spread(curves.nrows(), MAX_CURVES) {
                marks.push(place.line(|k| curves[[row, k]], faint, 0.8).key("one row"));
                marks.push(place.dots(|k| curves[[row, k]], faint, 1.5));
            }
            let mean = ice.mean();
            marks.push(place.line(|k| mean[k], color::RED, 2.4).key("mean of the rows"));
            marks.push(place.dots(|k| mean[k], color::RED, 3.5));
            let label = if ice.is_centred { format!("change in {label}") } else { label.clone() };
            Ok(Effect { label, place, marks })
        };
        let effects = self.iter().map(effect).collect::<Result<_, Error>>()?;
        arrange("Individual conditional expectation", effects, false)
    }
}

/// A heat map of the posterior mean for each output, with the first column running across.
impl Plot for [PairDependence] {
    fn plot(&self) -> Result<Figure, Error> {
        const TITLE: &str = "Partial dependence on a pair";
        const SIZE: (f64, f64) = (460.0, 360.0);
        let mut panels = Vec::new();
        for PairDependence { label, grids: [x, y], estimates, .. } in self {
            check_length("rows of estimates", estimates.nrows(), x.values.len())?;
            check_length("columns of estimates", estimates.ncols(), y.values.len())?;
            check_limit("cells", estimates.len(), MAX_CELLS)?;
            let means = estimates.map(|band| band.mean);
            let span = Span::of(means.iter().copied());
            if span.is_empty() {
                return Err(Error::Empty(TITLE.into()));
            }
            let span = span.widened();
            let (x, y) = (Placement::new(x, &[], 7)?, Placement::new(y, &[], 7)?);
            let (rows, mut cells) = (y.cells(), Vec::new());
            for (i, left, right) in x.cells() {
                for &(j, bottom, top) in rows.iter().filter(|&&(j, ..)| is_drawable(means[[i, j]]))
                {
                    let shade = color::ramp(span.share(means[[i, j]]));
                    cells.push(Mark::boxes([[(left, bottom), (right, top)]], shade));
                }
            }
            let room = |axis: &Axis, least: f64| match &axis.kind {
                Kind::Levels(labels) => least.max(15.0 * labels.len().min(60) as f64),
                _ => least,
            };
            let size = (room(&x.axis, SIZE.0), room(&y.axis, SIZE.1));
            panels.push(Panel::new(x.axis.tight(), y.axis.tight(), size, cells));
            panels.push(Panel::color_bar(Axis::numbers(label), span, size.1));
        }
        Page::rows(TITLE, 2, panels).draw()
    }
}

/// The marks of one panel, before its size and scale are known.
struct Effect {
    label: String,
    place: Placement,
    marks: Vec<Mark>,
}

/// Lays out the effects by output. A shared scale keeps a weak effect from looking strong.
fn arrange(title: &str, effects: Vec<Effect>, has_rug: bool) -> Result<Figure, Error> {
    let (size, columns) = match effects.len() {
        1 => (Panel::LARGE, 1),
        2 | 4 => (Panel::MEDIUM, 2),
        ..=15 => (Panel::SMALL, 3),
        _ => (Panel::SMALL, 4),
    };
    let mut groups: Vec<Vec<Effect>> = Vec::new();
    for effect in effects {
        match groups.iter_mut().find(|group| group[0].label == effect.label) {
            Some(group) => group.push(effect),
            None => groups.push(vec![effect]),
        }
    }
    let on_one_scale = |group: Vec<Effect>| {
        let marks = group.iter().flat_map(|effect| &effect.marks);
        let scale = Span::of(marks.flat_map(|mark| &mark.points).map(|point| point.1));
        let panels = group.into_iter().map(|Effect { label, place, marks }| {
            let y = Axis::numbers(label).covering(scale.ends()).above_rug(has_rug);
            place.panel(y, size, marks)
        });
        panels.collect()
    };
    let mut groups: Vec<Vec<Panel>> = groups.into_iter().map(on_one_scale).collect();
    match groups.len() {
        1 => Page::rows(title, columns, groups.remove(0)).draw(),
        _ => Page::columns(title, groups).draw(),
    }
}
