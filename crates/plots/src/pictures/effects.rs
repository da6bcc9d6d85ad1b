//! What the predictors do: partial dependence, ICE curves and the heat map of a pair.

use ndarray::Array2;
use plotters::style::Color;

use super::spread;
use crate::draw::{Axis, Kind, Mark, Page, Panel, Span, color, is_drawable};
use crate::error::{check_length, check_limit};
use crate::grid::Placement;
use crate::{Error, Figure, Grid, Interval};

const MAX_CURVES: usize = 100;
const MAX_CELLS: usize = 65_536;

/// The partial dependence of one output on one predictor.
#[derive(Debug, Clone)]
pub struct Dependence {
    /// The name of the output. Panels of one output share their scale.
    pub output: String,
    /// The predictor's values.
    pub grid: Grid,
    /// The mean and the HDI at each of them.
    pub estimates: Vec<Interval>,
    /// The predictor's training values, or none for no rug.
    pub rug: Vec<f64>,
}

/// The ICE curves of one output over one predictor.
#[derive(Debug, Clone)]
pub struct Ice {
    /// The name of the output. Panels of one output share their scale.
    pub output: String,
    /// The predictor's values.
    pub grid: Grid,
    /// A row for each curve and a column for each value. Up to 100 rows are drawn, evenly spread;
    /// the mean curve is that of all of them.
    pub curves: Array2<f64>,
    /// Whether to shift each curve to zero at the first value of the grid.
    pub centred: bool,
}

/// The partial dependence of one output on a pair of predictors.
#[derive(Debug, Clone)]
pub struct HeatMap {
    /// The name of the output.
    pub output: String,
    /// The predictor that runs across.
    pub x: Grid,
    /// The predictor that runs up.
    pub y: Grid,
    /// The mean at `[index into x, index into y]`.
    pub means: Array2<f64>,
}

/// A panel for each predictor: a curve with its band, or points with intervals for levels.
/// Several outputs are drawn as a column of panels each.
pub fn partial_dependence(panels: &[Dependence]) -> Result<Figure, Error> {
    let effects = panels.iter().map(
        |Dependence {
             output,
             grid,
             estimates,
             rug,
         }| {
            check_length("estimates", estimates.len(), grid.len())?;
            let place = grid.place(rug, 2)?;
            let ends = |k: usize| (estimates[k].lower, estimates[k].upper);
            let mut marks = place.spread(ends, color::PALE_BLUE, 5.0, "94% HDI");
            marks.extend(place.estimate(|k| estimates[k].mean, color::BLUE, "posterior mean"));
            if !place.is_discrete() {
                marks.push(Mark::rug(
                    rug.iter().copied().filter(|value| !value.is_nan()),
                ));
            }
            Ok(Effect {
                output: output.clone(),
                place,
                marks,
            })
        },
    );
    let has_rug = panels.iter().any(|panel| !panel.rug.is_empty());
    arrange(
        "Partial dependence",
        effects.collect::<Result<_, Error>>()?,
        has_rug,
    )
}

/// A panel for each predictor, with a curve for each row and their mean. Several outputs are
/// drawn as a column of panels each.
pub fn ice(panels: &[Ice]) -> Result<Figure, Error> {
    let effects = panels.iter().map(
        |Ice {
             output,
             grid,
             curves,
             centred,
         }| {
            check_length("values in a curve", curves.ncols(), grid.len())?;
            let place = grid.place(&[], 2)?;
            let rows = curves.nrows();
            let value = |row: usize, k: usize| {
                curves[[row, k]] - if *centred { curves[[row, 0]] } else { 0.0 }
            };
            let mean = |k: usize| (0..rows).map(|row| value(row, k)).sum::<f64>() / rows as f64;
            let faint = color::BLUE.mix(if rows > 20 { 0.25 } else { 0.6 });
            let mut marks = Vec::new();
            for row in spread(rows, MAX_CURVES) {
                marks.push(place.line(|k| value(row, k), faint, 0.8).key("one row"));
                marks.push(place.dots(|k| value(row, k), faint, 1.5));
            }
            marks.push(place.line(mean, color::RED, 2.4).key("mean of the rows"));
            marks.push(place.dots(mean, color::RED, 3.5));
            let output = if *centred {
                format!("change in {output}")
            } else {
                output.clone()
            };
            Ok(Effect {
                output,
                place,
                marks,
            })
        },
    );
    arrange(
        "Individual conditional expectation",
        effects.collect::<Result<_, Error>>()?,
        false,
    )
}

/// A heat map with its colour bar for each of `maps`, one below the other.
pub fn heat_map(maps: &[HeatMap]) -> Result<Figure, Error> {
    const TITLE: &str = "Partial dependence on a pair";
    const SIZE: (f64, f64) = (460.0, 360.0);
    let mut panels = Vec::new();
    for HeatMap {
        output,
        x,
        y,
        means,
    } in maps
    {
        check_length("rows of means", means.nrows(), x.len())?;
        check_length("columns of means", means.ncols(), y.len())?;
        check_limit("cells", means.len(), MAX_CELLS)?;
        let span = Span::of(means.iter().copied());
        if span.is_empty() {
            return Err(Error::Empty(TITLE.into()));
        }
        let span = span.widened();
        let (x, y) = (x.place(&[], 7)?, y.place(&[], 7)?);
        let (rows, mut cells) = (y.cells(), Vec::new());
        for (i, left, right) in x.cells() {
            for &(j, bottom, top) in rows.iter().filter(|&&(j, ..)| is_drawable(means[[i, j]])) {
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
        panels.push(Panel::color_bar(Axis::numbers(output), span, size.1));
    }
    Page::rows(TITLE, 2, panels).draw()
}

/// The marks of one panel, before its size and scale are known.
struct Effect {
    output: String,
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
        match groups
            .iter_mut()
            .find(|group| group[0].output == effect.output)
        {
            Some(group) => group.push(effect),
            None => groups.push(vec![effect]),
        }
    }
    let on_one_scale = |group: Vec<Effect>| {
        let marks = group.iter().flat_map(|effect| &effect.marks);
        let scale = Span::of(marks.flat_map(|mark| &mark.points).map(|point| point.1));
        let panels = group.into_iter().map(
            |Effect {
                 output,
                 place,
                 marks,
             }| {
                let is_crowded = place.is_crowded(size.0);
                let y = Axis::numbers(output)
                    .covering(scale.ends())
                    .above_rug(has_rug);
                let panel = Panel::new(place.axis, y, size, marks);
                if is_crowded {
                    panel.transposed()
                } else {
                    panel
                }
            },
        );
        panels.collect()
    };
    let mut groups: Vec<Vec<Panel>> = groups.into_iter().map(on_one_scale).collect();
    match groups.len() {
        1 => Page::rows(title, columns, groups.remove(0)).draw(),
        _ => Page::columns(title, groups).draw(),
    }
}
