//! A panel measured for the page: its ticks, its wrapped titles and the margins that they need.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Bounds, Canvas, stroke, units};
use super::text::{self, LEADING, NORMAL, SMALL};
use super::ticks::{Tick, ticks};
use super::{Axis, Kind, Panel, Span, color, is_drawable};
use crate::Error;

/// From an axis to its tick labels, and from those to its title.
const GAP: f64 = 7.0;
const LINE: f64 = SMALL * LEADING;

/// An axis with its span, ticks and title settled.
#[derive(Clone)]
struct Ruler {
    /// From left to right, or from bottom to top; for levels on y, `low` is the larger.
    span: Span,
    ticks: Vec<Tick>,
    title: Vec<String>,
    /// Whether the labels run across the axis, as they always do on y.
    crosswise: bool,
}

impl Ruler {
    fn new(axis: &Axis, marks: Span, length: f64, is_vertical: bool) -> Self {
        let span = axis.span(marks);
        let title = text::wrap(&axis.title, NORMAL, length);
        let mut ruler = Self { span, ticks: Vec::new(), title, crosswise: is_vertical };
        let is_clear = |a: &Tick, b: &Tick, space: f64| {
            let extent = |label: &str| {
                if is_vertical { LINE } else { text::width(label, SMALL) }
            };
            (span.share(b.0) - span.share(a.0)) * length
                >= (extent(&a.1) + extent(&b.1)) / 2.0 + space
        };
        if let Kind::Levels(labels) = &axis.kind {
            let room = if is_vertical { 280.0 } else { 160.0 };
            ruler.ticks = ticks(&axis.kind, span, (length / LINE) as usize);
            for (_, label) in &mut ruler.ticks {
                *label = text::shorten(label, SMALL, room);
            }
            let slot = length / ruler.ticks.len().min(labels.len()) as f64;
            ruler.crosswise |= ruler.widest() + 6.0 > slot;
            if is_vertical {
                ruler.span = Span { low: span.high, high: span.low };
            }
            return ruler;
        }
        for most in (1..=(length / 55.0).clamp(6.0, 9.0) as usize).rev() {
            ruler.ticks = ticks(&axis.kind, span, most);
            if ruler.ticks.windows(2).all(|pair| is_clear(&pair[0], &pair[1], 8.0)) {
                break;
            }
        }
        if let Some(at) = axis.missing {
            let missing = (at, "missing".to_string());
            let in_gap = |tick: &Tick| span.share(at) - span.share(tick.0) < 0.13;
            ruler.ticks.retain(|tick| !in_gap(tick) && is_clear(tick, &missing, 5.0));
            ruler.ticks.push(missing);
        }
        ruler
    }

    fn widest(&self) -> f64 {
        (self.ticks.iter()).fold(0.0, |widest, (_, label)| text::width(label, SMALL).max(widest))
    }

    /// The distance from the axis to its title.
    fn label_depth(&self) -> f64 {
        match (self.ticks.is_empty(), self.crosswise) {
            (true, _) => GAP,
            (false, true) => self.widest() + 2.0 * GAP,
            (false, false) => LINE + 1.5 * GAP,
        }
    }

    fn depth(&self) -> f64 {
        self.label_depth() + text::height(&self.title, NORMAL)
    }

    /// How far flat labels stick out before and after an axis of this length.
    fn overhang(&self, length: f64) -> (f64, f64) {
        self.ticks.iter().fold((0.0, 0.0), |(before, after), (at, label)| {
            let half = if self.crosswise { LINE } else { text::width(label, SMALL) } / 2.0;
            let at = self.span.share(*at) * length;
            ((half - at).max(before), (at + half - length).max(after))
        })
    }
}

impl Ranged for Ruler {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        first + (self.span.share(*value) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_major = !hint.weight().allow_light_points();
        self.ticks.iter().map(|&(at, _)| at).filter(|_| is_major).collect()
    }

    fn range(&self) -> Range<f64> {
        self.span.low..self.span.high
    }
}

pub struct Frame<'a> {
    pub panel: &'a Panel,
    /// The room needed on each side of the axes.
    pub margins: Bounds,
    title: Vec<String>,
    x: Ruler,
    y: Ruler,
}

impl<'a> Frame<'a> {
    pub fn new(panel: &'a Panel) -> Self {
        let ((width, height), (across, up)) = (panel.size, panel.extent());
        let x = Ruler::new(&panel.x, across, width, false);
        let y = Ruler::new(&panel.y, up, height, true);
        let title = text::wrap(&panel.title, NORMAL, width);
        let (before, after) = x.overhang(width);
        let margins = Bounds {
            left: y.depth().max(before).ceil(),
            top: (text::height(&title, NORMAL) + GAP).ceil(),
            right: after.ceil(),
            bottom: x.depth().ceil(),
        };
        Self { panel, margins, title, x, y }
    }

    /// Draws the panel with the top left corner of its axes at `(left, top)`.
    pub fn draw(&self, canvas: &Canvas, left: f64, top: f64) -> Result<(), Error> {
        let (width, height) = self.panel.size;
        let (right, bottom) = (left + width, top + height);
        let bounds = Bounds { left, top, right, bottom };
        let share = |ruler: &Ruler, at| {
            if is_drawable(at) { ruler.span.share(at) } else { f64::NAN }
        };
        let place =
            |(x, y)| (left + share(&self.x, x) * width, bottom - share(&self.y, y) * height);

        if self.panel.y.kind != Kind::Hidden {
            self.draw_axes(canvas, bounds)?;
        }
        for mark in self.panel.marks.iter().filter(|mark| mark.is_visible()) {
            canvas.draw(mark, bounds, place)?;
        }
        for (at, label) in &self.x.ticks {
            let (anchor, drop) = if self.x.crosswise {
                (HPos::Right, GAP)
            } else {
                (HPos::Center, GAP + LINE / 2.0 - 1.0)
            };
            canvas.write(
                label,
                (place((*at, 0.0)).0, bottom + drop),
                SMALL,
                anchor,
                self.x.crosswise,
            )?;
        }
        for (at, label) in &self.y.ticks {
            canvas.write(label, (left - GAP, place((0.0, *at)).1), SMALL, HPos::Right, false)?;
        }
        let (center, middle) = (left + width / 2.0, top + height / 2.0);
        let titles = [
            (&self.title, (center, top - self.margins.top), false),
            (&self.x.title, (center, bottom + self.x.label_depth()), false),
            (&self.y.title, (left - self.y.depth(), middle), true),
        ];
        (titles.into_iter()).try_for_each(|(lines, at, upright)| {
            canvas.write_lines(lines, at, NORMAL, HPos::Center, upright)
        })
    }

    /// Draws the grid, the axes and the tick marks. The labels are left out: plotters cannot
    /// anchor a turned one at its end.
    fn draw_axes(&self, canvas: &Canvas, bounds: Bounds) -> Result<(), Error> {
        let corner = (units(bounds.left - GAP), units(bounds.top));
        let size = (units(self.panel.size.0 + GAP), units(self.panel.size.1 + GAP));
        let area = canvas.0.clone().shrink(corner, size);
        let mut chart = ChartBuilder::on(&area)
            .set_left_and_bottom_label_area_size(units(GAP))
            .build_cartesian_2d(self.x.clone(), self.y.clone())
            .map_err(Error::render)?;
        (chart.configure_mesh())
            .bold_line_style(stroke(color::FAINT, 0.8))
            .axis_style(stroke(color::GREY, 0.8))
            .set_all_tick_mark_size(units(3.5))
            .label_style(&TRANSPARENT)
            .draw()
            .map_err(Error::render)
    }
}
