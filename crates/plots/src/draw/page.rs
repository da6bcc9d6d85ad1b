//! Panels in a grid, under one title and one legend.

use plotters::style::text_anchor::HPos;

use super::canvas::{Bounds, Canvas};
use super::frame::Frame;
use super::text::{self, LARGE, SMALL};
use super::{Mark, Panel, Point};
use crate::error::check_limit;
use crate::{Error, Figure};

const MAX_PANELS: usize = 400;
const BORDER: f64 = 14.0;
const GUTTER: f64 = 18.0;
/// The width of a sample in the legend, and the height of a line of the legend.
const SAMPLE: f64 = 22.0;
const LEGEND_LINE: f64 = 18.0;

pub struct Page {
    title: String,
    /// Each panel with its row and column.
    cells: Vec<(usize, usize, Panel)>,
}

impl Page {
    /// Fills rows of `columns` panels, one after the other.
    pub fn rows(
        title: impl Into<String>,
        columns: usize,
        panels: impl IntoIterator<Item = Panel>,
    ) -> Self {
        let cell = |(index, panel)| (index / columns, index % columns, panel);
        Self { title: title.into(), cells: panels.into_iter().enumerate().map(cell).collect() }
    }

    /// Stacks each group of panels in a column.
    pub fn columns(title: impl Into<String>, groups: Vec<Vec<Panel>>) -> Self {
        let cells = groups.into_iter().enumerate().flat_map(|(column, group)| {
            group.into_iter().enumerate().map(move |(row, panel)| (row, column, panel))
        });
        Self { title: title.into(), cells: cells.collect() }
    }

    pub fn single(title: impl Into<String>, panel: Panel) -> Self {
        Self::rows(title, 1, [panel])
    }

    fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.cells.iter().flat_map(|(_, _, panel)| &panel.marks)
    }

    pub fn draw(&self) -> Result<Figure, Error> {
        check_limit("panels", self.cells.len(), MAX_PANELS)?;
        if !self.marks().any(Mark::has_data) {
            return Err(Error::Empty(self.title.clone()));
        }
        let frames: Vec<_> = self.cells.iter().map(|(_, _, panel)| Frame::new(panel)).collect();
        let placed = || self.cells.iter().zip(&frames);
        let (lefts, width) = tracks(placed().map(|(&(_, column, _), frame)| {
            (column, frame.margins.left, frame.panel.size.0 + frame.margins.right)
        }));
        let (tops, height) = tracks(placed().map(|(&(row, _, _), frame)| {
            (row, frame.margins.top, frame.panel.size.1 + frame.margins.bottom)
        }));
        let title = text::wrap(&self.title, LARGE, width);
        let legend = self.legend(width);
        let legend_top = BORDER + text::height(&title, LARGE) + 5.0;
        let legend_height = legend.last().map_or(0.0, |(_, _, (_, y))| y + LEGEND_LINE + 3.0);
        let top = (legend_top + legend_height).ceil();

        let svg = Canvas::record((width + 2.0 * BORDER, top + height + BORDER), |canvas| {
            canvas.write_lines(&title, (BORDER, BORDER), LARGE, HPos::Left, false)?;
            for (mark, words, (x, y)) in &legend {
                let (left, middle) = (BORDER + x, legend_top + y + LEGEND_LINE / 2.0);
                let right = left + SAMPLE;
                canvas.draw_sample(
                    mark,
                    Bounds { left, right, top: middle - 5.0, bottom: middle + 5.0 },
                )?;
                canvas.write(words, (right + 5.0, middle), SMALL, HPos::Left, false)?;
            }
            placed().try_for_each(|(&(row, column, _), frame)| {
                frame.draw(canvas, BORDER + lefts[column], top + tops[row])
            })
        })?;
        Ok(Figure { svg })
    }

    /// The first mark with each key, its words, and its place in lines that are `width` long.
    fn legend(&self, width: f64) -> Vec<(&Mark, String, Point)> {
        let mut entries: Vec<(&Mark, String, Point)> = Vec::new();
        let (mut x, mut y) = (0.0, 0.0);
        for mark in self.marks().filter(|mark| mark.is_visible()) {
            let is_new = |_: &&String| entries.iter().all(|(other, ..)| other.key != mark.key);
            let Some(key) = mark.key.as_ref().filter(is_new) else {
                continue;
            };
            let words = text::shorten(key, SMALL, width - SAMPLE - 5.0);
            let length = SAMPLE + 5.0 + text::width(&words, SMALL);
            if x > 0.0 && x + length > width {
                (x, y) = (0.0, y + LEGEND_LINE);
            }
            entries.push((mark, words, (x, y)));
            x += length + GUTTER;
        }
        entries
    }
}

/// Lines up rows or columns. Each cell gives its track and the room that it needs before and after
/// the start of its axes; the result is where the axes of each track start, and the total length.
fn tracks(cells: impl Iterator<Item = (usize, f64, f64)>) -> (Vec<f64>, f64) {
    let mut needs: Vec<(f64, f64)> = Vec::new();
    for (track, before, after) in cells {
        needs.resize(needs.len().max(track + 1), (0.0, 0.0));
        needs[track] = (needs[track].0.max(before), needs[track].1.max(after));
    }
    let mut end = -GUTTER;
    let starts = needs.into_iter().map(|(before, after)| {
        end += GUTTER + before + after;
        end - after
    });
    (starts.collect(), end)
}
