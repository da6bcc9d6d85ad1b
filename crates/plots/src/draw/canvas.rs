//! Marks and text, drawn with plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::mark::Shape;
use super::{Mark, Point, color, text};
use crate::Error;

/// Plotters rounds to whole units, so it is given this many to the pixel.
const UNITS: f64 = 10.0;

pub fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

pub fn stroke(color: RGBAColor, width: f64) -> ShapeStyle {
    color.stroke_width(units(width) as u32)
}

/// A rectangle of the page, in pixels from its top left corner.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

pub struct Canvas<'a>(pub DrawingArea<SVGBackend<'a>, Shift>);

impl Canvas<'_> {
    /// The SVG of what `paint` draws on a white page.
    pub fn record(
        size: (f64, f64),
        paint: impl FnOnce(&Canvas) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let (width, height) = (size.0.ceil(), size.1.ceil());
        let inner = (units(width) as u32, units(height) as u32);
        let mut svg = String::new();
        {
            let canvas = Canvas(SVGBackend::with_string(&mut svg, inner).into_drawing_area());
            canvas.0.fill(&WHITE).map_err(Error::render)?;
            paint(&canvas)?;
            canvas.0.present().map_err(Error::render)?;
        }
        // The view box keeps the fine units, and the outer size goes back to pixels.
        let in_units = format!(r#"width="{}" height="{}""#, inner.0, inner.1);
        let in_pixels = format!(r#"width="{width}" height="{height}" stroke-linejoin="round""#);
        Ok(svg.replacen(&in_units, &in_pixels, 1))
    }

    /// Writes a line of text with its middle at the height of `at`, or reading upwards if `upright`.
    pub fn write(
        &self,
        line: &str,
        at: Point,
        size: f64,
        anchor: HPos,
        upright: bool,
    ) -> Result<(), Error> {
        let turn = if upright { FontTransform::Rotate270 } else { FontTransform::None };
        // The SVG backend divides font sizes by 1.24.
        let font = (text::FAMILY, size * UNITS * 1.24).into_font().transform(turn);
        let style = font.color(&color::INK).pos(Pos::new(anchor, VPos::Center));
        self.0.draw_text(line, &style, (units(at.0), units(at.1))).map_err(Error::render)
    }

    /// Writes `lines` downwards from `at`, or rightwards if `upright`.
    pub fn write_lines(
        &self,
        lines: &[String],
        at: Point,
        size: f64,
        anchor: HPos,
        upright: bool,
    ) -> Result<(), Error> {
        lines.iter().enumerate().try_for_each(|(index, line)| {
            let offset = (index as f64 + 0.5) * size * text::LEADING;
            let at = if upright { (at.0 + offset, at.1) } else { (at.0, at.1 + offset) };
            self.write(line, at, size, anchor, upright)
        })
    }

    /// Draws `mark` inside `bounds`; `place` takes its points to pixels.
    pub fn draw(
        &self,
        mark: &Mark,
        bounds: Bounds,
        place: impl Fn(Point) -> Point,
    ) -> Result<(), Error> {
        let at = |&(x, y): &Point| (units(x), units(y));
        let path = |points: &[Point], width| {
            let points: Vec<_> = points.iter().map(at).collect();
            self.0.draw(&PathElement::new(points, stroke(mark.color, width)))
        };
        let points: Vec<Point> = mark.points.iter().map(|&point| place(point)).collect();
        let fill = mark.color.filled();
        let drawn = match &mark.shape {
            Shape::Line(width) => (points.split(|(x, y)| x.is_nan() || y.is_nan()))
                .filter(|run| run.len() > 1)
                .try_for_each(|run| path(run, *width)),
            Shape::Segments(width) => points.chunks(2).try_for_each(|ends| path(ends, *width)),
            Shape::Area => {
                self.0.draw(&Polygon::new(points.iter().map(at).collect::<Vec<_>>(), fill))
            }
            Shape::Boxes => points.chunks(2).try_for_each(|corners| {
                // Boxes grow to whole pixels, since a shared pixel would show as a seam.
                let [(x0, y0), (x1, y1)] = [corners[0], corners[1]];
                let first = (x0.min(x1).floor(), y0.min(y1).floor());
                let last = (x0.max(x1).ceil(), y0.max(y1).ceil());
                self.0.draw(&Rectangle::new([at(&first), at(&last)], fill))
            }),
            Shape::Dots(radius) => (points.iter())
                .try_for_each(|point| self.0.draw(&Circle::new(at(point), units(*radius), fill))),
            Shape::Rule => {
                let (x, y) = points[0];
                let (from, to) = if x.is_nan() {
                    (bounds.left, bounds.right)
                } else {
                    (bounds.top, bounds.bottom)
                };
                let point = |along: f64| if x.is_nan() { (along, y) } else { (x, along) };
                let mut dashes = (from as u32..to as u32).step_by(9).map(f64::from);
                dashes.try_for_each(|start| path(&[point(start), point(to.min(start + 5.0))], 1.3))
            }
            Shape::Rug => {
                let mut columns: Vec<f64> =
                    points.iter().map(|(x, _)| (2.0 * x).round() / 2.0).collect();
                columns.sort_by(f64::total_cmp);
                columns.dedup();
                (columns.into_iter())
                    .try_for_each(|x| path(&[(x, bounds.bottom), (x, bounds.bottom - 7.0)], 0.6))
            }
            Shape::Label(line, anchor) => {
                return self.write(line, points[0], text::SMALL, *anchor, false);
            }
        };
        drawn.map_err(Error::render)
    }

    /// Draws a sample of `mark` that fills `bounds`, for the legend.
    pub fn draw_sample(&self, mark: &Mark, bounds: Bounds) -> Result<(), Error> {
        let Bounds { left, top, right, bottom } = bounds;
        let (center, middle) = ((left + right) / 2.0, (top + bottom) / 2.0);
        let color = RGBAColor { 3: mark.color.3.max(0.6), ..mark.color };
        let sample = match mark.shape {
            Shape::Line(width) | Shape::Segments(width) => {
                Mark::line([(left, middle), (right, middle)], color, width.max(1.5))
            }
            Shape::Area | Shape::Boxes => Mark::boxes([[(left, top), (right, bottom)]], mark.color),
            Shape::Dots(radius) => Mark::dots([(center, middle)], color, radius.max(2.5)),
            Shape::Rule => Mark::horizontal(middle, color),
            Shape::Rug | Shape::Label(..) => return Ok(()),
        };
        self.draw(&sample, bounds, |point| point)
    }
}
